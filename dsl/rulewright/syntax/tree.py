"""The syntax tree: lines of terms. It is plain data, so it can be cached as JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rulewright.syntax.layout import DEDENT, END, INDENT

Span = tuple[int, int, int, int]
"""First line, first column, last line, and the column after the last character."""


class Term(NamedTuple):
    """A `word`, `symbol`, `number`, `dice`, `text`, `id`, `group`, `list`, `field` or `index`.

    `a.b` is a `field` with text `b` and the item `a`; `a[b]` is an `index` with the items `a` and
    `[b]`. A `text` with `{holes}` has items: its plain pieces, and a group for each hole.
    """

    kind: str
    text: str
    span: Span
    items: tuple[Term, ...] = ()

    @property
    def word(self) -> str:
        """The spelling of a word or symbol, and empty for any other term."""
        return self.text if self.kind in ("word", "symbol") else ""

    @property
    def stem(self) -> Term:
        """The `a` of `a[b]`. Any other term is its own stem."""
        return self.items[0] if self.kind == "index" else self


Terms = tuple[Term, ...]


class Line(NamedTuple):
    """Terms, then whatever follows a colon: the rest of the line, or an indented block."""

    terms: Terms
    block: tuple[Line, ...] = ()
    doc: str = ""
    colon: bool = False

    @property
    def head(self) -> str:
        return self.terms[0].word

    @property
    def last_line(self) -> int:
        return self.block[-1].last_line if self.block else self.terms[-1].span[2]

    def walk(self) -> Iterator[Line]:
        yield self
        for line in self.block:
            yield from line.walk()


def span_of(terms: Sequence[Term]) -> Span:
    return (*terms[0].span[:2], *terms[-1].span[2:])


def find(terms: Sequence[Term], word: str, start: int = 0) -> int:
    """The position of a word or symbol, or the length of `terms` if it is not there."""
    return next((i for i in range(start, len(terms)) if terms[i].word == word), len(terms))


def split(terms: Terms, *separators: str) -> list[Terms]:
    pieces: list[list[Term]] = [[]]
    for term in terms:
        if term.word in separators:
            pieces.append([])
        else:
            pieces[-1].append(term)
    return [tuple(piece) for piece in pieces if piece]


def spell(terms: Sequence[Term]) -> str:
    """Terms as text, in one canonical spacing."""
    out = ""
    tight = True
    for i, term in enumerate(terms):
        if not (tight or term.word in (",", ":", "'s", "%")):
            out += " "
        out += _spell_term(term)
        touches = i + 1 < len(terms) and terms[i + 1].span[:2] == term.span[2:]
        tight = term.word in ("+", "-") and touches and (i == 0 or out[-2] == " ")
        if tight and i and terms[i - 1].kind != "symbol" and terms[i - 1].span[2:] == term.span[:2]:
            tight = False
    return out


def _spell_term(term: Term) -> str:
    match term.kind:
        case "group":
            return f"({spell(term.items)})"
        case "list":
            return f"[{spell(term.items)}]"
        case "field":
            return f"{_spell_term(term.items[0])}.{term.text}"
        case "index":
            return _spell_term(term.items[0]) + _spell_term(term.items[1])
        case "text":
            return '"' + term.text.replace('"', '\\"') + '"'
    return term.text


def quoted(text: str) -> str:
    """Any text as a literal on one line, with no holes."""
    plain = "".join(c if c.isprintable() and c not in END + INDENT + DEDENT else " " for c in text)
    return '"' + re.sub(r'(["\\{}])', r"\\\1", plain) + '"'


def spell_line(line: Line) -> str:
    """A line and its block on one line, for traces and messages."""
    head = spell(line.terms)
    return f"{head}: {'; '.join(map(spell_line, line.block))}" if line.block else head


def pack_tree(lines: Sequence[Line]) -> list[Any]:
    """A tree as plain data. Scenario bodies stay encoded: only compiling them needs them."""
    return [
        (line._replace(block=()), json.dumps(line.block))
        if line.head in ("scenario", "probe")
        else (line, "")
        for line in lines
    ]


def line_from_data(data: Any) -> Line:
    terms, block, doc, colon = data
    return Line(tuple(map(_term_from_data, terms)), tuple(map(line_from_data, block)), doc, colon)


def _term_from_data(data: Any) -> Term:
    kind, text, span, items = data
    return Term(kind, text, tuple(span), tuple(map(_term_from_data, items)) if items else ())
