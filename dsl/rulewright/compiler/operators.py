"""Readings built with the language's own operators."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from rulewright.compiler import identity, phrases
from rulewright.compiler.program import Node
from rulewright.compiler.scope import Reading
from rulewright.compiler.symbols import LIST, element
from rulewright.syntax.tree import Term, Terms, find, span_of

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

ORDERINGS = ("<", "<=", ">", ">=")
COMPARISONS = (*ORDERINGS, "==", "!=")


def cuts(terms: Terms, *words: str) -> Iterator[tuple[Terms, Term, Terms]]:
    """Each way to split at one of `words`, rightmost first, so that operators group leftward."""
    for i in range(len(terms) - 2, 0, -1):
        if terms[i].text in words and terms[i].word:
            yield terms[:i], terms[i], terms[i + 1 :]


def _truth(op: str, value: object, terms: Terms, *kids: Node) -> Reading:
    return Reading("truth", Node(op, value, kids, span_of(terms)))


def choice(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`a if condition else b`"""
    for then, _, rest in reversed(list(cuts(terms, "if"))):
        for condition, _, otherwise in cuts(rest, "else"):
            if test := reader.fit(condition, "truth"):
                for a, b in product(reader.readings(then), reader.readings(otherwise)):
                    type_ = reader.symbols.common(a.type, b.type)
                    first, second = reader.fit(then, type_), reader.fit(otherwise, type_)
                    if first and second:
                        kids = (test.node, first.node, second.node)
                        yield Reading(type_, Node("choose", None, kids, span_of(terms)))


def logic(reader: Reader, terms: Terms) -> Iterator[Reading]:
    for word in ("or", "and"):
        for left, _, right in cuts(terms, word):
            if (b := reader.fit(right, "truth")) and (a := reader.fit(left, "truth")):
                unclear = find(left, "where") < len(left) and (word == "or" or _negates(a.node))
                yield (
                    unbounded(reader, terms)
                    if unclear
                    else _truth(word, None, terms, a.node, b.node)
                )
                return
    if terms[0].word == "not" and (inner := reader.fit(terms[1:], "truth")):
        yield _truth("not", None, terms, inner.node)
    if (plain := _affirmed(terms)) and (inner := reader.fit(plain, "truth")):
        yield _truth("not", None, terms, inner.node)


def _affirmed(terms: Terms) -> Terms:
    """Without the first `not` of an `is not` or `not in`. Trying each would double the search."""
    for i in range(1, len(terms) - 1):
        if terms[i].word == "not" and (terms[i - 1].word == "is" or terms[i + 1].word == "in"):
            return terms[:i] + terms[i + 1 :]
    return ()


def _negates(test: Node) -> bool:
    """Whether it ends with something other than a plain `any`, which an `and` cannot change."""
    return _negates(test.kids[-1]) if test.op in ("and", "or") else test.op != "any"


def unbounded(reader: Reader, terms: Terms) -> Reading:
    message = "It is not clear where this `where` ends."
    hint = "Put brackets round the search, or round its whole condition."
    where = terms[find(terms, "where")]
    return Reading(
        "truth", Node("mistake", reader.scope.mistake("ambiguous", message, where, hint))
    )


def comparison(reader: Reader, terms: Terms) -> Iterator[Reading]:
    symbols = reader.symbols
    for left, sign, right in cuts(terms, *COMPARISONS, "in", "is", "has"):
        if sign.text in ("is", "has"):
            yield from () if right[1:] else identity.named(reader, left, sign, right[0])
            continue
        if sign.text == "in" and left[-2:][0].word == "every":
            continue  # That `in` belongs to `every KIND in LIST`.
        for a in reader.readings(left):
            if sign.text == "in":
                lists = (b for b in reader.readings(right) if b.type.startswith(LIST))
                for b in lists:
                    if symbols.related(a.type, element(b.type)):
                        yield _truth("in", a.type in symbols.shapes, terms, a.node, b.node)
                continue
            for b in reader.readings(right):
                if sign.text in ORDERINGS and not _ordered(reader, a.type, b.type):
                    continue
                if symbols.alike(a.type, b.type):
                    yield _compared(sign.text, terms, a.node, b.node)


def _compared(sign: str, terms: Terms, a: Node, b: Node) -> Reading:
    """`weapon == longsword` holds for a copy of that entry, as `is` does."""
    if "entry" not in (a.op, b.op):
        return _truth("compare", sign, terms, a, b)
    same = _truth("like", "==", terms, *((a, b) if b.op == "entry" else (b, a)))
    return same if sign == "==" else _truth("not", None, terms, same.node)


def _ordered(reader: Reader, a: str, b: str) -> bool:
    scale = reader.symbols.scales.get(a)
    return a == b and (a == "number" or bool(scale and scale.ordered))


def equality(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`is` and `has` between two values, when no phrase gives them another meaning."""
    symbols = reader.symbols
    for left, sign, right in cuts(terms, "is", "has"):
        yield from identity.with_article(reader, left, sign, right)
        for a, b in product(reader.readings(left), reader.readings(right)):
            things = a.type in symbols.shapes and b.type in symbols.shapes
            if sign.text == "has":
                if things:
                    yield _truth("bears", None, terms, a.node, b.node)
            elif symbols.alike(a.type, b.type):
                yield _truth("like" if things else "compare", "==", terms, a.node, b.node)


def arithmetic(reader: Reader, terms: Terms) -> Iterator[Reading]:
    for signs in (("to",), ("+", "-"), ("*", "/")):
        for left, sign, right in cuts(terms, *signs):
            found = [
                reading
                for b in reader.readings(right)
                for a in reader.readings(left)
                if (reading := combine(reader, a, sign.text, b, terms))
            ]
            if found:
                yield from found
                return
            if sign.text == "/" and any(phrases.values(reader, terms)):
                return  # In `a * b / c rounded up`, the phrase takes the whole product.
    if terms[0].word in ("+", "-"):
        zero = Reading("number", Node("const", 0))
        for b in reader.readings(terms[1:]):
            if b.type == "number" and b.node.op == "const":
                value = -b.node.value if terms[0].word == "-" else b.node.value
                yield Reading("number", Node("const", value, (), span_of(terms)))
            elif reading := combine(reader, zero, terms[0].word, b, terms):
                yield reading


def combine(reader: Reader, a: Reading, sign: str, b: Reading, terms: Terms) -> Reading | None:
    """`a sign b`, if that means something for their types."""
    symbols = reader.symbols

    def result(type_: str, op: str, second: Node = b.node) -> Reading:
        return Reading(type_, Node(op, sign, (a.node, second), span_of(terms)))

    if a.type == b.type == "number":
        return result(LIST + "number", "range") if sign == "to" else result("number", "arith")
    if sign == "to":
        return None
    if {a.type, b.type} <= {"number", "dice"}:
        counts_dice = sign == "/" and b.type == "dice" and b.node.op == "call"  # `n / 2 d 6`
        return None if counts_dice else result("dice", "pool")
    if sign not in ("+", "-"):
        return None
    if _ordered(reader, a.type, a.type) and b.type == "number":
        # In `result against dc + 2`, the 2 is added to the number that the phrase ends with.
        ends_open = (
            a.node.op == "call" and terms[0].kind != "group" and reader.fit(terms[-3:-2], "number")
        )
        return None if ends_open else result(a.type, "shift")
    if _ordered(reader, a.type, b.type) and sign == "-":
        ranks = (
            Node("filled", None, (n, Node("zero", "number")), n.span) for n in (a.node, b.node)
        )
        return Reading("number", Node("arith", sign, tuple(ranks), span_of(terms)))
    if a.type.startswith(LIST):
        single = not b.type.startswith(LIST)
        other = LIST + symbols.kind_of(b.type) if single else b.type
        if symbols.related(a.type, other):
            items = Node("list", None, (b.node,), b.node.span) if single else b.node
            return result(symbols.common(a.type, other) if sign == "+" else a.type, "join", items)
    return None
