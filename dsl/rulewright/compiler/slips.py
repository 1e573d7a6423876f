"""Habits from English and from other languages, recognised so that each gets its own advice."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from rulewright.compiler.headers import VERBS
from rulewright.diagnostics import Diagnostic, Mistake
from rulewright.syntax.tree import Term, Terms, spell

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

FOREIGN = {
    "true": "Write `yes`.",
    "false": "Write `no`.",
    "none": "Write `nothing`.",
    "null": "Write `nothing`.",
    "then": "Write `:` in its place.",
    "while": "Write `for x in LIST:` or `repeat N times:`.",
    "print": 'Write `note "text"`.',
}
_ORDERS = ("<", "<=", ">", ">=")
_SIGNS = (*_ORDERS, "==", "!=", "+", "-", "*", "/", "and", "or")
_DECLARED = re.compile(r"(\w+) +(\w+)")


def in_expression(reader: Reader, terms: Terms) -> Iterator[Mistake]:
    """For terms that have no reading."""
    mistake = reader.scope.mistake
    if terms[-1].word in _SIGNS:
        message = f"Nothing follows this `{terms[-1].text}`."
        hint = "Finish the line. To go on to the next one, put the whole in parentheses."
        yield mistake("missing", message, terms[-1], hint)
    for a, b, c in zip(terms, terms[1:], terms[2:], strict=False):
        if (a.kind, b.word, c.kind) == ("number", ".", "number"):
            hint = "Multiply and then divide, as in `x * 3 / 2`. Each `/` rounds down."
            yield mistake("wrong-type", "Numbers are whole.", (a, b, c), hint)
        if b.word == "=":
            hint = "To compare, write `==`."
            yield mistake("misplaced", "`=` changes a value, and cannot do so here.", b, hint)
        if a.word in _ORDERS and c.word in _ORDERS:
            hint = f"Make two, as in `... {spell([a, b])} and {spell([b, c])} ...`."
            yield mistake("wrong-type", "Comparisons cannot be chained.", terms, hint)
        if b.word == "'s" and not reader.readings((a, b, c)) and _has_field(reader, a, c.word):
            message = f"Nothing reads as `{spell([a, b, c])}`."
            yield mistake("no-phrase", message, (a, b, c), f"Write `{spell([a])}.{c.text}`.")
    for a, b in pairwise(terms):
        joined = Term("index", "", a.span[:2] + b.span[2:], (a, b))
        if b.kind == "list" and reader.readings((joined,)):
            message = "A space comes between this name and its key."
            yield mistake("no-phrase", message, (a, b), f"Write `{spell([joined])}`.")


def _has_field(reader: Reader, owner: Term, name: str) -> bool:
    return any(reader.scope.field(found.type, name) for found in reader.readings((owner,)))


def without_echoes(
    found: Sequence[Diagnostic], unparsed: Sequence[Diagnostic], sources: Mapping[str, str]
) -> list[Diagnostic]:
    """A declaration with a syntax error is skipped. Its name is not then reported at each use."""
    lost = set()
    for problem in unparsed:
        above = sources[problem.place.file].split("\n")[: problem.place.line]
        head = next((line for line in reversed(above) if line[:1].isalpha()), "")
        if (declared := _DECLARED.match(head)) and declared.group(1) not in ("use", *VERBS):
            lost.add(declared.group(2))

    def echoes(each: Diagnostic) -> bool:
        named = re.search(r"(\w+)`", each.message)
        unknown = each.code.startswith("unknown-") or each.code == "missing-target"
        return unknown and named is not None and named.group(1) in lost

    return [each for each in found if not echoes(each)]
