"""Links declarations into definitions, applying `extend`, `amend`, `replace` and `remove`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rulewright.compiler.bodies import clause_scope
from rulewright.compiler.headers import Header
from rulewright.compiler.program import Clause, Declaration, Definition, Node, On
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Scope
from rulewright.compiler.symbols import Symbols
from rulewright.diagnostics import Diagnostic, Mistake, did_you_mean

_OPEN_ONLY = ("kind", "event", "scale")
_NEEDED = (*_OPEN_ONLY, "phrase", "trigger", "table", "option")
_BY_LABEL = ("on", "requires", "row")


def link(
    declarations: Sequence[Declaration],
    headers: Mapping[tuple[str, int], Header],
    symbols: Symbols,
    problems: list[Diagnostic],
) -> dict[str, Definition]:
    """`headers` is by file and line. Changes apply base first, then in the order written."""
    definitions = {d.key: Definition([d]) for d in declarations if not d.verb}
    made: dict[str, list[_Change]] = {}
    for declaration in sorted(
        (d for d in declarations if d.verb), key=lambda d: symbols.layers[d.layer].rank
    ):
        if declaration.key not in definitions:
            continue
        change = _Change(declaration, headers[declaration.file, declaration.line], symbols)
        try:
            for earlier in made.setdefault(declaration.key, []):
                change.refuse_conflict(earlier)
            change.apply(definitions[declaration.key])
            made[declaration.key].append(change)
        except Mistake as mistake:
            problems.append(mistake.diagnostic)
    _drop_orphaned_actions(definitions, made, symbols)
    return definitions


def _drop_orphaned_actions(
    definitions: dict[str, Definition], made: dict[str, list[_Change]], symbols: Symbols
) -> None:
    """An action goes with the entry that granted it, unless the replacement declares it again."""
    for shape in symbols.shapes.values():
        for change in made.get(shape.granted_by, ()):
            kept = any(action.key == shape.key for action in change.header.actions)
            if (
                change.is_total
                and not change.header.condition
                and not kept
                and shape.key in definitions
            ):
                action = definitions[shape.key]
                if symbols.layers[shape.layer].rank < change.header.layer.rank:
                    action.removed = True
                    action.declarations.append(change.declaration)


class _Change:
    def __init__(self, declaration: Declaration, header: Header, symbols: Symbols) -> None:
        self.declaration = declaration
        self.header = header
        self.symbols = symbols
        self.is_total = declaration.verb in ("replace", "remove")

    def targets(self) -> set[tuple[str, str]]:
        if self.declaration.verb != "amend":
            return set()
        clauses = self.declaration.clauses
        return {("line" if c.role == "formula" else c.role, c.label) for c in clauses}

    def refuse_conflict(self, earlier: _Change) -> None:
        mine, theirs = self.declaration, earlier.declaration
        if mine.layer == theirs.layer:
            if self.header.condition or earlier.header.condition:
                return
            hint = "Keep one of them, or limit them with `when`."
        elif theirs.layer in self.header.layer.sees:
            return
        else:
            hint = (
                f"Say which wins: add `{theirs.pack}` to `extends` in the pack.toml of "
                f"`{mine.pack}`, or the reverse."
            )
        total = any(
            a.is_total and (b.is_total or b.targets() or a is self)
            for a, b in ((self, earlier), (earlier, self))
        )
        if total or self.targets() & earlier.targets():
            raise Mistake(
                "conflict",
                f"`{mine.key}` is changed twice, and nothing says which change wins.",
                self.header.place,
                hint,
                (f"`{theirs.pack}` changes it here", earlier.header.place),
            )

    def apply(self, definition: Definition) -> None:
        verb, kind = self.declaration.verb, self.declaration.kind
        if (verb == "remove" and kind in _NEEDED) or (verb == "replace" and kind in _OPEN_ONLY):
            hint = "Other rules rely on it. Use `amend` or `extend`" + (
                ", or `replace`." if kind not in _OPEN_ONLY else "."
            )
            raise self.header.mistake("misplaced", f"A whole {kind} cannot be {verb}d.", hint)
        if definition.removed and verb != "replace":
            message = f"`{self.declaration.key}` has been removed."
            related = ("removed here", definition.declarations[-1].place)
            raise Mistake("missing-target", message, self.header.place, "Use `replace`.", related)
        said = self.declaration.clauses or self.declaration.ids or self.header.line.block
        if verb == "amend" and not said:
            raise self.header.mistake("no-effect", "This amends nothing.", "Say what changes.")
        old = list(definition.clauses)
        if self.is_total:
            overrides = tuple(dict.fromkeys(c.declaration for c in old)) or (definition.original,)
            defaults = {slot for slot, _ in self.parameters()} if verb == "replace" else set()
            kept = [c for c in old if c.role == "formula" and c.label in defaults]
            new = self.unless([c for c in old if c not in kept]) + kept
            new += self.when(self.declaration.clauses, overrides) + self.refusal(definition)
            definition.removed = verb == "remove" and not self.header.condition
        elif verb == "amend":
            new = self.amended(old)
        else:
            new = old + self.when(self.declaration.clauses, ())
        definition.changed = tuple(new)
        definition.declarations.append(self.declaration)

    def parameters(self) -> list[tuple[str, bool]]:
        shape = self.symbols.shapes.get(self.declaration.key)
        return shape.parameters if shape else []

    def refusal(self, definition: Definition) -> list[Clause]:
        """An action that is removed for some is refused to them."""
        if self.declaration.verb != "remove" or self.declaration.kind != "action":
            return []
        reason = Node("const", f"{self.declaration.pack} removes {self.declaration.name}")
        node = Node(
            "requires", None, (Node("const", False), reason), self.header.line.terms[0].span
        )
        return self.when([Clause("requires", "", node, self.declaration)], (definition.original,))

    def amended(self, clauses: list[Clause]) -> list[Clause]:
        groups: dict[tuple[str, str], list[Clause]] = {}
        for clause in self.declaration.clauses:
            groups.setdefault((clause.role, clause.label), []).append(clause)
        for (role, label), new in groups.items():
            roles = ("line", "formula") if role in ("line", "formula") else (role,)
            old = [c for c in clauses if c.role in roles and c.label == label]
            if role in _BY_LABEL and not old:
                raise self.missing(new[0], clauses)
            if new[0].node.op == "add":  # An amended list starts afresh.
                new[0] = replace(new[0], node=new[0].node._replace(op="set"))
            overrides = tuple(dict.fromkeys(c.declaration for c in old))
            new = self.when([c for c in new if c.node.op != "removed"], overrides)
            if new and new[0].node.op == "setkey":
                old = []
            at = clauses.index(old[0]) if old and role in _BY_LABEL else len(clauses)
            before, after = (
                [c for c in part if c not in old] for part in (clauses[:at], clauses[at:])
            )
            clauses = before + self.unless(old) + new + after
        return clauses

    def missing(self, clause: Clause, clauses: list[Clause]) -> Mistake:
        labels = [c.label for c in clauses if c.role == clause.role]
        listed = "; ".join(f"`{label}`" for label in dict.fromkeys(labels)) or "none"
        return Mistake(
            "missing-target",
            f"`{self.declaration.key}` has no `{clause.role}` line `{clause.label}` to amend.",
            clause.place,
            did_you_mean(clause.label, labels, f"It has: {listed}.") + " To add one, use `extend`.",
            *[("the original is here", c.place) for c in clauses if c.role == clause.role][:1],
        )

    def when(self, clauses: Sequence[Clause], overrides: tuple[Declaration, ...]) -> list[Clause]:
        return [replace(c, guards=c.guards + self.guard(c), overrides=overrides) for c in clauses]

    def unless(self, clauses: Sequence[Clause]) -> list[Clause]:
        """What is overridden stays in force wherever the change's condition does not hold."""
        if not self.header.condition:
            return []
        return [replace(c, guards=(*c.guards, Node("not", None, self.guard(c)))) for c in clauses]

    def guard(self, clause: Clause) -> tuple[Node, ...]:
        header = self.header
        if not header.condition:
            return ()
        scope = clause_scope(Scope(self.symbols, header.layer, header.file, []), header.key)
        if clause.node.op == "on":
            scope = scope.enter(On(*clause.node.value).event)
        return (Reader(scope).expect(header.condition, "truth", header.line.terms),)
