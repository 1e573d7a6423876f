"""Rows of a table: keys, ranges of keys, and the value that they give."""

from __future__ import annotations

from rulewright.compiler.program import YES, Node
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Scope
from rulewright.compiler.statements import alone, extent
from rulewright.compiler.symbols import Signature, Slot
from rulewright.syntax.tree import Line, Terms, find, span_of, spell, split


def row(scope: Scope, table: Signature, line: Line) -> tuple[str, Node]:
    """`5: x`, `1 to 4: x`, `17 or more: x`, `a or b: x`, `small, any: x` or `else: x`."""
    keys = split(line.terms, ",")
    if len(line.block) != 1 or (
        line.terms[1:] if line.head == "else" else len(keys) != len(table.slots)
    ):
        hint = f"Write `{', '.join(slot.name.upper() for slot in table.slots)}: VALUE`. "
        hint += "One key may be a range, `1 to 4`, or a choice, `1 or 2`."
        raise scope.mistake("bad-row", "This row cannot be read.", line.terms, hint)
    reader, test = alone(scope, line.block[0]), YES
    if line.head != "else":
        tests = (_matches(reader, slot, key) for slot, key in zip(table.slots, keys, strict=True))
        test = Node("and", None, tuple(tests), span_of(line.terms))
    value = reader.expect(line.block[0].terms, table.result, line.terms)
    return spell(line.terms), Node("row", None, (test, value), extent(line))


def _matches(reader: Reader, slot: Slot, terms: Terms) -> Node:
    span = span_of(terms)

    def compare(sign: str, key: Terms) -> Node:
        scale = reader.symbols.scales.get(slot.type)
        if sign != "==" and slot.type != "number" and not (scale and scale.ordered):
            message = f"`{slot.name}` has no order, so it has no ranges."
            raise reader.scope.mistake("wrong-type", message, terms, "List the keys with `or`.")
        op = "like" if slot.type in reader.symbols.shapes else "compare"
        return Node(op, sign, (Node("var", slot.name), reader.expect(key, slot.type, terms)), span)

    if [term.kind for term in terms] == ["number", "symbol", "number"] and terms[1].word == "-":
        message = "In a book this is a range, but here it would subtract."
        hint = f"Write `{terms[0].text} to {terms[2].text}`."
        raise reader.scope.mistake("bad-row", message, terms, hint)
    if spell(terms) == "any":
        return YES
    if spell(terms[-2:]) in ("or more", "or less"):
        return compare(">=" if terms[-1].word == "more" else "<=", terms[:-2])
    if (cut := find(terms, "to")) < len(terms):
        return Node(
            "and", None, (compare(">=", terms[:cut]), compare("<=", terms[cut + 1 :])), span
        )
    return Node("or", None, tuple(compare("==", key) for key in split(terms, "or") or [()]), span)
