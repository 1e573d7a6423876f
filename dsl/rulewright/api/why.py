"""Where a value comes from: its formula, its base and its modifiers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from rulewright.api import words
from rulewright.api.lines import Lines
from rulewright.compiler.program import Clause, Node
from rulewright.compiler.summary import LITERALS
from rulewright.compiler.symbols import Field
from rulewright.runtime import natives
from rulewright.runtime.game import Game
from rulewright.runtime.trace import Tracer, show
from rulewright.runtime.values import RuleError, Thing, attribute
from rulewright.syntax.tree import Span

_TALLY = "event tally"
_DEEPEST = 3
_BINDERS = ("any", "each", "first", "sort")


@dataclass(frozen=True)
class Modifier:
    amount: int
    type: str
    origin: str
    counts: bool
    """False if it lost to another that it does not stack with."""


@dataclass(frozen=True)
class Explanation:
    """`str()` of it is the text that `why` prints."""

    label: str
    value: Any
    base: Any = None
    """Before modifiers and adjustments, if there were any."""
    formula: str = ""
    """Empty for a value that was simply set."""
    pack: str = ""
    """Where the formula comes from."""
    inputs: tuple[Explanation, ...] = ()
    modifiers: tuple[Modifier, ...] = ()
    adjustments: tuple[str, ...] = ()
    """What rules did to it besides adding modifiers, each with the rule's name."""

    def __str__(self) -> str:
        lines = [] if self.base is None else [f"base {self.base}"]
        lines += [f"from `{self.formula}`  [{self.pack}]"] if self.formula else []
        lines += [line for each in self.inputs for line in str(each).split("\n")]
        for m in self.modifiers:
            said = " ".join(filter(None, [f"{m.amount:+}", m.type]))
            lines.append(f"{said}  [{m.origin}]" + ("" if m.counts else "  does not stack"))
        lines += self.adjustments
        return "\n  ".join([f"{self.label} = {as_text(self.value)}", *lines])


def as_text(value: Any) -> str:
    """Plain data in the table's terms."""
    if isinstance(value, list):
        return ", ".join(map(as_text, value)) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "nothing" if value is None else str(value)


class Explainer:
    """It names things in the game as it works, so run it inside `Game.suppose`."""

    def __init__(self, lines: Lines, game: Game) -> None:
        self.lines = lines
        self.game = game

    def explain(self, label: str, node: Node, depth: int = 0) -> Explanation:
        game = self.game
        found = Explanation(label, words.plain(game, self.lines.evaluate(game, node)))
        if node.op not in ("field", "keyed"):
            return found if depth else replace(found, inputs=self.inputs(label, node, 0))
        owner, *key = (self.lines.evaluate(game, kid) for kid in node.kids)
        if owner is None or depth > _DEEPEST:
            return found
        field = self.lines.symbols.slots[node.value]
        found = self.with_formula(found, owner, field, key, depth)
        if field.modified:
            return self.with_adjustments(found, owner, field, key)
        is_total = field.name == "total" and _TALLY in owner.rules.lineage
        return replace(found, modifiers=self.modifiers(owner)) if is_total else found

    def named(self, value: Any) -> Node:
        name = f" {len(self.game.table.names)}"
        natives.name(self.game, name, value)
        return Node("name", name)

    def with_formula(
        self, found: Explanation, owner: Thing, field: Field, key: list[Any], depth: int
    ) -> Explanation:
        stored = vars(owner).get(attribute(field.slot), {} if key else self)
        if key[0] in stored if key else stored is not self:
            return found
        bound = {"1" if owner.rules.is_event else "self": self.named(owner)}
        bound |= {field.key[0]: self.named(key[0])} if field.key else {}
        bound.setdefault("self", self.named(owner.grantor))
        for clause in reversed(owner.rules.clauses("formula")):
            if clause.label == field.slot and self.holds(clause, bound):
                if clause.node.op in LITERALS:
                    break
                source = self.lines.program.sources[clause.declaration.file]
                inputs = self.inputs(source, _filled(clause.node, bound), depth)
                formula, pack = _excerpt(source, _extent(clause.node)), clause.declaration.pack
                return replace(found, formula=formula, pack=pack, inputs=inputs)
        return found

    def holds(self, clause: Clause, bound: dict[str, Node]) -> bool:
        return all(self.lines.evaluate(self.game, _filled(g, bound)) for g in clause.guards)

    def inputs(self, source: str, node: Node, depth: int) -> tuple[Explanation, ...]:
        parts = {_excerpt(source, _extent(part)): part for part in self.operands(node)}
        found = []
        for label, part in parts.items():
            try:
                found += [self.explain(label, part, depth + 1)] if label else []
            except RuleError:
                continue  # The formula never got as far as this part.
        return tuple(found)

    def operands(self, node: Node) -> Iterator[Node]:
        """The fields and phrases that an expression is made of, on the branch that it took."""
        if node.op in ("field", "keyed", "call"):
            ops = {part.op for part in node.walk()}
            if "var" not in ops and not ops <= {"call", *LITERALS}:
                yield node
        elif node.op == "choose":
            taken = self.lines.evaluate(self.game, node.kids[0])
            yield from self.operands(node.kids[0])
            yield from self.operands(node.kids[1 if taken else 2])
        elif node.op not in _BINDERS:
            for kid in node.kids:
                yield from self.operands(kid)

    def with_adjustments(
        self, found: Explanation, owner: Thing, field: Field, key: list[Any]
    ) -> Explanation:
        game = self.game
        kept, history, tracer = (game.history, game.tracer), list[Thing](), Tracer(game, True)
        game.history, game.tracer = history, tracer
        try:
            game.read(owner, field.slot, *key)
        finally:
            game.history, game.tracer = kept
        if not history or history[-1].key != field.modified:
            return found
        steps = (step for step in tracer.steps if step.kind == "rule" and step.depth == 1)
        adjustments = tuple(f"{step.text}  [{step.rule}]" for step in steps)
        modifiers = self.modifiers(history[-1]) if _TALLY in history[-1].rules.lineage else ()
        base = words.plain(game, natives.unmodified(game, owner, attribute(field.slot), *key))
        if not (modifiers or adjustments or base != found.value):
            return found
        return replace(found, base=base, modifiers=modifiers, adjustments=adjustments)

    def modifiers(self, tally: Thing) -> tuple[Modifier, ...]:
        """The library's own phrase says which of them count."""
        natives.name(self.game, "tally_", tally)
        rows = '["{m.amount}", m.label, m.origin, "{m counts among tally_.modifiers}"]'
        node = self.lines.expression(f"{rows} for m in tally_.modifiers", {"tally_": _TALLY})
        return tuple(
            Modifier(int(amount), label.strip(), origin, counts == show(self.game, True))
            for amount, label, origin, counts in self.lines.evaluate(self.game, node)
        )


def _filled(node: Node, bound: dict[str, Node]) -> Node:
    if node.op == "var" and node.value in bound:
        return bound[node.value]._replace(span=node.span)
    return node._replace(kids=tuple(_filled(kid, bound) for kid in node.kids))


def _extent(node: Node) -> Span:
    spans = [part.span for part in node.walk() if part.span[0]] or [node.span]
    return (*min(span[:2] for span in spans), *max(span[2:] for span in spans))


def _excerpt(source: str, span: Span) -> str:
    lines = source.split("\n")[max(span[0] - 1, 0) : span[2]]
    if not lines:
        return ""
    lines[-1] = lines[-1][: span[3] - 1]
    lines[0] = lines[0][span[1] - 1 :]
    return " ".join(line.strip() for line in lines)
