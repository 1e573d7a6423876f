"""The small changes that can be made to a clause, each with how it would read in the source."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulewright.compiler.program import NOWHERE, YES, Clause, Node, On
from rulewright.compiler.summary import LITERALS
from rulewright.compiler.symbols import Symbols
from rulewright.syntax.tree import Span

Path = tuple[int, ...]
"""The way down to a node: 0 for the clause's own node or 1 and up for a guard, then its kids."""

_SIGNS = {
    "compare": {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    "arith": {"+": "-", "-": "+", "*": "/", "/": "*"},
    "pool": {"+": "-", "-": "+"},
    "shift": {"+": "-", "-": "+"},
}
_TRUTHS = ("and", "or", "not", "compare", "isa", "has", "like", "bears", "in", "any")
_WORDS_ONLY = ("note", "observe", "text", "quiet", "native")
_DROPPABLE = ("do", "assign", "cancel", "refuse", "requires", "describe")
_FIELD_LINES = ("set", "add", "setkey", "apply")
_TESTED_KID = {"requires": 0, "choose": 0, "for": 1, "each": 1, "any": 1, "first": 1}
_SQUARE = 5
"""Distances on a grid come in whole squares, so a foot more or less would change nothing."""


class Edit(NamedTuple):
    operator: str
    span: Span
    text: str
    """What would be written in place of `span`."""
    path: Path
    node: Node
    anchor: Span
    """The clause or statement that must run for the edit to matter."""


class Spot(NamedTuple):
    node: Node
    path: Path
    anchor: Span

    def kid(self, position: int) -> Spot:
        kid = self.node.kids[position]
        starts = self.node.op == "block" or (self.node.op in ("with", "row") and position)
        return Spot(kid, (*self.path, position), kid.span if starts else self.anchor)

    def edit(self, operator: str, text: str, node: Node, span: Span = NOWHERE) -> Edit:
        span = span if span[0] else self.node.span
        return Edit(operator, span, text, self.path, node, self.anchor)


def excerpt(lines: Sequence[str], span: Span) -> str:
    text = "\n".join([*lines[span[0] - 1 : span[2] - 1], lines[span[2] - 1][: span[3] - 1]])
    return text[span[1] - 1 :]


def only_talks(node: Node) -> bool:
    """Whether it does nothing but write in the trace, which no expectation can see."""
    if node.op == "block":
        return all(map(only_talks, node.kids))
    if node.op in ("if", "for", "on") and node.kids[1:]:
        return all(only_talks(kid) for kid in node.kids if kid.op == "block")
    return node.op in _WORDS_ONLY


class Editor:
    """Finds the edits in clauses of one file."""

    def __init__(self, symbols: Symbols, lines: Sequence[str]) -> None:
        self.symbols = symbols
        self.lines = lines
        self.is_data = False

    def of_clause(self, clause: Clause) -> list[Edit]:
        node = clause.node
        spot = Spot(node, (0,), node.span)
        self.is_data = clause.role in ("line", "formula", "row")
        edits = list(self.within(spot))
        if clause.role == "line":
            edits.append(spot.edit("drop", "", Node("end", span=node.span)))
        elif clause.role == "requires":
            edits.append(spot.edit("drop", "", Node("block", span=node.span)))
        elif not edits and clause.role == "formula" and node.op not in (*LITERALS, "text"):
            edits.append(spot.edit("drop", "", Node("zero", self.symbols.slots[clause.label].type)))
        elif not edits and node.op == "return" and node.kids[0].op != "text":
            zero = Node("zero", self.symbols.signatures[clause.declaration.key].result)
            edits.append(spot.edit("drop", "", node._replace(kids=(zero,))))
        return [edit for edit in edits if edit.span[0]]

    def of_guard(self, guard: Node, path: Path) -> list[Edit]:
        self.is_data = False
        return [e for e in self.within(Spot(guard, path, NOWHERE), tested=True) if e.span[0]]

    def follows_when(self, node: Node) -> bool:
        line, column = node.span[:2]
        return bool(line and re.search(r"\bwhen[\s(]*$", self.lines[line - 1][: column - 1]))

    def text(self, node: Node) -> str:
        return excerpt(self.lines, node.span)

    def within(self, spot: Spot, tested: bool = False, part: bool = False) -> Iterator[Edit]:
        """`tested` marks a condition, and `part` one side of a larger condition."""
        node = spot.node
        if only_talks(node):
            return
        if node.op == "on":
            yield from self.handler(spot)
            return
        if node.op == "row":
            yield from self.row_keys(spot.kid(0))
            yield from self.within(spot.kid(1))
            return
        if node.span[0]:
            if node.op != "const" and not part and (tested or self.is_truth(node)):
                yield self.negation(spot)
            yield from self.changes(spot)
        for i, kid in enumerate(node.kids):
            is_test = _TESTED_KID.get(node.op) == i or (node.op == "if" and kid.op != "block")
            yield from self.within(spot.kid(i), is_test, node.op in ("and", "or", "not"))
            if node.op == "describe" and i and kid.op in _FIELD_LINES:
                yield spot.kid(i).edit("drop", "", Node("end", span=kid.span))
            elif node.op == "block" and _can_drop(kid, alone=len(node.kids) == 1):
                yield spot.kid(i).edit("drop", "", Node("block"))

    def is_truth(self, node: Node) -> bool:
        if node.op in ("field", "keyed"):
            # The target of an assignment is no condition.
            after = self.lines[node.span[2] - 1][node.span[3] - 1 :]
            return self.symbols.slots[node.value].type == "truth" and not re.match(
                r"\s*=[^=]", after
            )
        if node.op == "call":
            return self.symbols.signatures[node.value].result == "truth"
        return node.op in _TRUTHS

    def negation(self, spot: Spot) -> Edit:
        text = self.text(spot.node)
        if spot.node.op == "not":
            return spot.edit("condition", re.sub(r"\bnot\s+", "", text, count=1), spot.node.kids[0])
        text = f"not ({text})" if " " in text else f"not {text}"
        return spot.edit("condition", text, Node("not", None, (spot.node,), spot.node.span))

    def changes(self, spot: Spot) -> Iterator[Edit]:
        node = spot.node
        if node.op in (*LITERALS, "entry"):
            for operator, text, value in self.other_values(node):
                yield spot.edit(operator, text, node._replace(value=value))
        elif node.op in ("and", "or"):
            for kept, dropped in zip(node.kids, node.kids[::-1], strict=True):
                if kept.span[0] and dropped.op != node.op:  # One part at a time.
                    yield spot.edit("condition", self.text(kept), kept)
        elif node.op == "extreme":
            other = "min" if node.value == "max" else "max"
            text = self.text(node).replace(node.value, other, 1)
            yield spot.edit("comparison", text, node._replace(value=other))
        elif node.op in _SIGNS and (sign := _SIGNS[node.op].get(node.value)):
            left = node.kids[0].span
            line, column = left[2:] if left[0] else node.span[:2]
            if (at := self.lines[line - 1].find(node.value, column - 1) + 1) > 0:
                operator = "comparison" if node.op == "compare" else "arithmetic"
                span = (line, at, line, at + len(node.value))
                yield spot.edit(operator, sign, node._replace(value=sign), span)

    def other_values(self, node: Node) -> Iterator[tuple[str, str, object]]:
        value = node.value
        if isinstance(value, bool):
            written = self.text(node)
            flag = f"not {written}" if value else written
            yield "truth", {"yes": "no", "no": "yes"}.get(written, flag), not value
        elif isinstance(value, int):
            after = self.lines[node.span[2] - 1][node.span[3] - 1 :]
            step = _SQUARE if re.match(r"\s*(ft|feet)\b", after) else 1
            plus = "+" if self.text(node).startswith("+") else ""
            for other in (value + step, value - step)[: 2 if value else 1]:
                yield "number", f"{other:{plus}}", other
        elif node.op == "dice" and (found := re.fullmatch(r"(\d*)d(\d+|%)(.*)", value, re.I)):
            count, sides, rest = found.groups()
            yield "dice", (more := f"{int(count or 1) + 1}d{sides}{rest}"), more
            if sides != "%":
                yield "dice", (larger := f"{count}d{int(sides) + 2}{rest}"), larger
        elif node.op == "member":
            for name in _neighbour(self.symbols.scales[value[0]].members, value[1]):
                yield "member", name, [value[0], name]
        elif node.op == "entry" and self.is_data:
            shapes, own = self.symbols.shapes, self.symbols.shapes[value]
            alike = (s for s in shapes.values() if s.parent == own.parent and s.sort == own.sort)
            for key in _neighbour([s.key for s in alike if "@" not in s.key or s is own], value):
                yield "entry", shapes[key].name, key

    def row_keys(self, spot: Spot) -> Iterator[Edit]:
        """A row's test is not written out, so only its keys can change."""
        if spot.node.op in ("and", "or", "compare", "like"):
            for i in range(len(spot.node.kids)):
                yield from self.row_keys(spot.kid(i))
        else:
            yield from self.within(spot)

    def handler(self, spot: Spot) -> Iterator[Edit]:
        on, guard = On(*spot.node.value), spot.kid(0)
        yield from self.other_stage(spot, on)
        for test in map(guard.kid, range(len(guard.node.kids))):
            node = test.node
            if self.follows_when(node):
                yield from self.within(test, tested=True)
            elif node.op == "call" and node.value == on.trigger:
                for i in range(len(node.kids)):
                    yield from self.within(test.kid(i))
            elif not (node.op == "like" and node.kids[0].value == on.role):
                yield test.edit("condition", "anything", YES)
        if spot.node.kids[1:]:
            yield from self.within(spot.kid(1))

    def other_stage(self, spot: Spot, on: On) -> Iterator[Edit]:
        """To the further end of the event: the very next stage seldom makes a difference."""
        stages, (line, column, *_) = self.symbols.stages(on.event), spot.node.span
        written = re.compile(rf"\bat\s+({on.stage})\b").search(self.lines[line - 1], column - 1)
        if on.stage and written and stages[1:]:
            other = stages[0 if stages.index(on.stage) * 2 >= len(stages) else -1]
            moved = spot.node._replace(value=list(on._replace(stage=other)))
            span = (line, written.start(1) + 1, line, written.end(1) + 1)
            yield spot.edit("stage", other, moved, span)


def _can_drop(statement: Node, alone: bool) -> bool:
    """One simple statement, and never a whole body of several."""
    if alone and any(node.op == "block" for node in statement.walk()):
        return False
    return statement.op in _DROPPABLE or (statement.op == "return" and not statement.kids)


def _neighbour(items: list[str], item: str) -> list[str]:
    at = items.index(item)
    return items[at + 1 : at + 2] or items[:at][-1:]
