"""Second pass: the body of each declaration becomes its clauses."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import replace

from rulewright import limits
from rulewright.compiler import fields, scenarios, statements, summary, tables
from rulewright.compiler.headers import SORTS, Header, action_parts, read_field
from rulewright.compiler.heads import read_heads
from rulewright.compiler.program import Declaration, Node
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Scope
from rulewright.compiler.symbols import GAME, STDLIB, Field, Symbols, chosen
from rulewright.diagnostics import Diagnostic, Mistake, did_you_mean
from rulewright.syntax.tree import Line, Term, Terms, find, span_of, spell, split

_PREAMBLE = ("cites", "covers", "waive", "before", "after")
_FLAT = ("option", "trigger", "scale", "requirement", "supersede")
"""No line of these opens a block."""


def compile_declaration(
    header: Header, symbols: Symbols, problems: list[Diagnostic]
) -> Declaration:
    return _Body(header, Scope(symbols, header.layer, header.file, problems)).declaration()


def clause_scope(scope: Scope, key: str, role: str = "") -> Scope:
    """What the clauses of the declaration `key` can see."""
    symbols = scope.symbols
    if shape := symbols.shapes.get(key):
        if shape.granted_by and role != "line":
            scope = scope.enter(shape.granted_by)
        return scope.enter(key)
    if signature := symbols.signatures.get(key):
        scope = scope.enter(signature.context) if signature.context else scope
        for slot in signature.slots:
            scope = scope.bind(slot.name, chosen(slot.type))
        result = "" if signature.sort == "trigger" else chosen(signature.result)
        return replace(scope, returns=result)
    return scope.enter(GAME) if key.startswith("option ") else scope


class _Body:
    def __init__(self, header: Header, outer: Scope) -> None:
        self.header = header
        self.outer = outer
        self.scope = clause_scope(outer, header.key)
        self.clauses: list[tuple[str, str, Node]] = []
        self.ids: list[tuple[str, int]] = []
        self.order: dict[str, list[str]] = {"before": [], "after": []}
        self.waivers: list[tuple[str, str]] = []

    def declaration(self) -> Declaration:
        header = self.header
        lines = []
        for line in header.line.block:
            if line.head in _PREAMBLE and not line.colon and line.terms[1:]:
                self.guarded(self.preamble, line)
            elif (
                line.head == "remove"
                and header.verb == "amend"
                and line.terms[1:2]
                and line.terms[1].word in ("on", "requires")
            ):
                label = (
                    line.terms[-1].text
                    if line.terms[1].word == "requires"
                    else spell(line.terms[2:])
                )
                self.add(line.terms[1].word, label, Node("removed", None, (), span_of(line.terms)))
            else:
                lines.append(line)
        for line in lines if header.verb == "remove" or header.sort in _FLAT else ():
            self.guarded(
                statements.alone, self.scope, header.line if header.verb == "remove" else line
            )
        if header.verb != "remove":
            self.guarded(getattr(self, header.sort if header.sort in SORTS else "kind"), lines)
        return Declaration(
            verb=header.verb,
            key=header.key,
            kind=header.key.partition(" ")[0],
            name=header.name if header.sort not in ("phrase", "trigger") else spell(header.terms),
            pack=header.layer.pack,
            layer=header.layer.name,
            file=header.file,
            line=header.line.terms[0].span[0],
            last_line=header.line.last_line,
            doc=header.line.doc or (header.owner.line.doc if header.owner else ""),
            ids=tuple(self.ids),
            before=tuple(self.order["before"]),
            after=tuple(self.order["after"]),
            waivers=tuple(self.waivers),
            uses=summary.uses(self.clauses),
            encoded=json.dumps(self.clauses, separators=(",", ":")),
        )

    def guarded(self, step: Callable[..., object], *arguments: object) -> None:
        if len(self.scope.problems) > limits.ERRORS:
            return
        try:
            step(*arguments)
        except Mistake as mistake:
            self.scope.problems.append(mistake.diagnostic)

    def add(self, role: str, label: str, node: Node) -> None:
        self.clauses.append((role, label, node))

    def preamble(self, line: Line) -> None:
        scope, terms = self.scope, line.terms[1:]
        if line.head in ("cites", "covers"):
            wanted = "covers" if self.header.sort in ("scenario", "probe") else "cites"
            if line.head != wanted or any(term.kind != "id" for term in terms):
                hint = f"Write `{wanted} first.id, second.id`."
                raise scope.mistake("misplaced", "These ids cannot be read here.", line.terms, hint)
            self.ids += [(term.text, term.span[0]) for term in terms]
        elif line.head == "waive":
            if len(terms) < 2 or terms[-1].kind != "text" or not terms[-1].text.strip():
                hint = 'Write `waive never-used "why it does not apply"`.'
                raise scope.mistake("missing", "A waiver needs a code and a reason.", terms, hint)
            self.waivers.append(("".join(term.text for term in terms[:-1]), terms[-1].text))
        else:
            self.order[line.head] += [self.named_rule(piece) for piece in split(terms, ",")]

    def named_rule(self, terms: Terms) -> str:
        """`critical_damage`, or with its sort, `feat power_attack`."""
        symbols, name = self.scope.symbols, terms[-1].word
        meanings = symbols.named(name, self.header.layer.sees)
        found = sorted((m for m in meanings if m.sort in ("rule", "shape")), key=lambda m: m.sort)
        keys = [m.key for m in found if len(terms) == 1 or m.key.startswith(terms[0].word + " ")]
        if not keys or terms[2:]:
            hint = did_you_mean(name, symbols.meanings, "Name a rule or an entry.")
            raise self.scope.mistake(
                "unknown-name", f"There is no rule `{spell(terms)}`.", terms, hint
            )
        return keys[0]

    def on(self, line: Line) -> None:
        for node in statements.handlers(self.scope, line):
            self.add("on", spell(line.terms[1:]), node)

    def rule(self, lines: list[Line]) -> None:
        for line in lines:
            if line.head != "on":
                hint = "A rule holds `on EVENT:` lines, and `cites`, `before` or `after`."
                raise self.scope.mistake(
                    "misplaced", "This says nothing about when it applies.", line.terms, hint
                )
            self.guarded(self.on, line)

    def formula(self, field: Field | None, terms: Terms, near: Terms) -> None:
        if field and terms:
            scope = self.scope.bind(*field.key) if field.key else self.scope
            self.add("formula", field.slot, Reader(scope).expect(terms, field.type, near))

    def defaults(self, owner: str) -> None:
        for line in fields.field_lines(self.header) if self.header.adds else ():
            field = self.scope.field(owner, line.name.text)
            self.guarded(self.formula, field, line.formula, (line.name,))

    def describe(self, line: Line) -> None:
        """`name = formula`, or field lines."""
        terms, key = line.terms, self.header.key
        if terms[1:] and terms[1].word == "=":
            name = terms[0].stem
            if not (field := self.scope.field(key, name.word)):
                names = (each.name for each in self.scope.symbols.fields(key))
                hint = did_you_mean(name.text, names, f"Declare it: `{name.text}: TYPE = ...`.")
                raise self.scope.mistake(
                    "unknown-field", f"There is no field `{name.text}`.", name, hint
                )
            statements.alone(self.scope, line)
            if not terms[2:]:
                raise self.scope.mistake("missing", "The formula is missing.", terms, "Add it.")
            self.formula(field, terms[2:], terms)
            return
        for node in statements.field_lines(clause_scope(self.outer, key, "line"), line, key):
            self.add("line", str(node.value), node)

    def header_lines(self, terms: Terms) -> None:
        """The comma-separated field lines and formulas after a name."""
        run: list[Term] = []
        comma = next((term for term in terms if term.word == ","), None)
        for piece in split(terms, ","):
            if piece[1:] and piece[1].word == "=":
                self.guarded(self.describe, Line(piece))
            elif piece[0].word != "is" or self.header.sort != "action":
                run += [comma, *piece] if run and comma else piece
        if run:
            self.guarded(self.describe, Line(tuple(run)))

    def kind(self, lines: list[Line]) -> None:
        header = self.header
        self.defaults(header.key)
        if header.sort not in SORTS:
            self.header_lines(header.terms[2:])
        for line in lines:
            if read_field(line, header.sort == "event"):
                self.guarded(self.require_adding, line)
            elif line.head == "on" and header.sort != "event":
                self.guarded(self.on, line)
            elif not fields.is_structure(line, header) and (
                line.head != "action" or header.sort == "event"
            ):
                self.guarded(self.describe, line)

    event = kind

    def require_adding(self, line: Line) -> None:
        statements.alone(self.scope, line.block[0])
        if not self.header.adds:
            hint = (
                "To change a field, write `name value` or `name = formula`. To add one, `extend`."
            )
            raise self.scope.mistake("misplaced", "`amend` declares no fields.", line.terms, hint)

    def action(self, lines: list[Line]) -> None:
        self.defaults(self.header.key)
        self.header_lines(action_parts(self.header)[1])
        steps: list[Line] = []
        for line in lines:
            if line.head == "on":
                self.guarded(self.on, line)
            elif line.head == "requires" and not steps:
                self.guarded(self.prerequisite, line)
            elif read_field(line, False):
                self.guarded(self.require_adding, line)
            else:
                steps.append(line)
        if steps:
            self.add("body", "", statements.block(self.scope, steps))

    def prerequisite(self, line: Line) -> None:
        last = line.terms[-1]
        label = last.text if last.kind == "text" else spell(line.terms[1:])
        self.add("requires", label, statements.requires(self.scope, line))

    def option(self, lines: list[Line]) -> None:
        field = self.scope.field(GAME, self.header.name)
        if len(lines) != 1:
            hint = "Write `option flanking: truth = no`, or `amend option flanking: yes`."
            raise self.header.mistake("missing", "An option has one value.", hint)
        if self.header.verb == "amend":
            self.formula(field, lines[0].terms, lines[0].terms)
        elif find(lines[0].terms, "=") == len(lines[0].terms):
            raise self.header.mistake("missing", "An option needs a default.", "Add `= value`.")
        self.defaults(GAME)

    def phrase(self, lines: list[Line]) -> None:
        scope = self.scope
        if not lines and self.header.verb == "amend":
            return
        if lines and spell(lines[0].terms) == "quiet":
            self.add("flag", "quiet", Node("quiet"))
            lines = lines[1:]
        if not lines:
            raise self.header.mistake(
                "missing", "This phrase has no meaning.", "Add `:` and a body."
            )
        first = lines[0]
        if first.head == "native" and self.header.layer.pack == STDLIB:
            node = Node("native", first.terms[1].text, (), span_of(first.terms))
        elif scope.returns and len(lines) == 1 and first.head not in statements.KEYWORDS:
            value = statements.alone(scope, first).expect(first.terms, scope.returns, first.terms)
            node = Node("return", None, (value,), span_of(first.terms))
        else:
            known = len(scope.problems)
            node = statements.block(scope, lines)
            if scope.returns and len(scope.problems) == known and not _always_returns(node):
                message = "This phrase can end without giving its value."
                raise self.header.mistake("missing", message, "End it with `return value`.")
        self.add("body", "", node)

    def trigger(self, lines: list[Line]) -> None:
        heads = read_heads(self.scope, lines[0].terms, lines[0].terms, False) if lines else []
        event = self.scope.symbols.signatures[self.header.key].result
        if len(lines) != 1 or len(heads) != 1 or heads[0].on.event != event:
            hint = "Write it like `trigger crit: damage at building when damage.critical`."
            raise self.header.mistake(
                "bad-declaration", "A trigger has one head, on one event.", hint
            )
        node = Node("on", list(heads[0].on), (heads[0].guard,), span_of(lines[0].terms))
        self.add("body", "", node)

    def table(self, lines: list[Line]) -> None:
        signature = self.scope.symbols.signatures[self.header.key]
        for line in lines:
            self.guarded(lambda row: self.add("row", *tables.row(self.scope, signature, row)), line)

    def scenario(self, lines: list[Line]) -> None:
        for label, node in scenarios.cases(self.scope, lines):
            self.add("case", label, node)

    probe = scenario

    def scale(self, _lines: list[Line]) -> None:
        if self.header.verb not in ("", "extend"):
            raise self.header.mistake("misplaced", "A scale can only grow.", "Use `extend scale`.")

    def requirement(self, lines: list[Line]) -> None:
        terms = lines[0].terms if len(lines) == 1 else self.header.terms
        marks = {"corrected": "corrected", "not a rule": "not-a-rule", "duplicates": "duplicate"}
        mark = marks.get(spell(terms[:-1]))
        if (
            not mark
            or terms[-1].kind != ("id" if mark == "duplicate" else "text")
            or not terms[-1].text.strip()
        ):
            hint = 'Write `corrected "how"`, `not a rule "why"` or `duplicates other.id`.'
            raise self.scope.mistake("bad-declaration", "This mark cannot be read.", terms, hint)
        self.add("mark", mark, Node("const", terms[-1].text, (), span_of(terms)))

    def supersede(self, lines: list[Line]) -> None:
        terms = lines[0].terms if len(lines) == 1 else ()
        if len(terms) != 1 or terms[0].kind != "text" or not terms[0].text.strip():
            hint = 'Write `supersede "its title": "why it no longer holds"`.'
            raise self.header.mistake("missing", "This needs its reason.", hint)
        self.add("mark", "superseded", Node("const", terms[0].text, (), terms[0].span))


def _always_returns(node: Node) -> bool:
    if node.op == "block":
        return any(map(_always_returns, node.kids))
    if node.op == "if":
        branches = (*node.kids[1::2], node.kids[-1])
        return len(node.kids) % 2 == 1 and all(map(_always_returns, branches))
    return node.op in ("return", "refuse")
