"""Parses rule files with textX, one declaration at a time so that several errors are found."""

from __future__ import annotations

import re
import threading
from functools import cache
from pathlib import Path
from typing import Any

from rulewright import limits
from rulewright.diagnostics import Diagnostic, Mistake, Place
from rulewright.syntax import characters, layout
from rulewright.syntax.notation import DICE_TOKEN
from rulewright.syntax.tree import Line, Span, Term, Terms

_DICE = re.compile(DICE_TOKEN)
_HOLE = re.compile(r"\\.|\{([^{}]*)\}")
_PARSING = threading.RLock()  # A textX metamodel's parsers share their rule objects.


@cache
def metamodel() -> Any:
    """The textX metamodel. Building it takes a while, and a warm cache never needs it."""
    from textx import metamodel_from_file

    grammar = Path(__file__).with_name("grammar.tx")
    return metamodel_from_file(str(grammar), autokwd=True, auto_init_attributes=False)


def parse(text: str, file: str) -> tuple[list[Line], list[Diagnostic]]:
    """The declarations that parse, and a diagnostic for each one that does not."""
    lines: list[Line] = []
    problems: list[Diagnostic] = []
    for chunk in layout.chunks(text, file, problems):
        try:
            lines.append(parse_chunk(chunk, file))
        except Mistake as mistake:
            problems.append(mistake.diagnostic)
    return lines, problems


def parse_chunk(chunk: layout.Chunk, file: str) -> Line:
    return _Builder(chunk, file).build()


class _Builder:
    """Turns textX's model of one chunk into the syntax tree."""

    def __init__(self, chunk: layout.Chunk, file: str) -> None:
        self.chunk = chunk
        self.file = file

    def build(self) -> Line:
        from textx import TextXSyntaxError

        try:
            with _PARSING:
                model = metamodel().model_from_str(self.chunk.text)
        except TextXSyntaxError as error:
            raise self.unexpected(error.col - 1) from None
        except RecursionError:
            raise Mistake("limit", "This is nested too deep.", self.place(0), "Split it.") from None
        return self.line(model)

    def place(self, offset: int) -> Place:
        row, along = self.chunk.row_at(offset)
        return row.place(self.file, along)

    def unexpected(self, offset: int) -> Mistake:
        character = self.chunk.text[offset : offset + 1]
        if character in (layout.INDENT, layout.DEDENT, layout.END, ""):
            return Mistake(
                "syntax",
                "This line ends too soon.",
                self.place(offset),
                "Finish it. Only a line that ends with `:` is followed by an indented block.",
            )
        return characters.stray(character, self.place(offset))

    def span(self, start: int, end: int) -> Span:
        first, last = self.place(start), self.place(end - 1)
        return (first.line, first.column, last.line, last.column + 1)

    def line(self, model: Any) -> Line:
        start = model._tx_position
        terms = self.terms(model.terms)
        if model.keyword:
            keyword = Term("word", model.keyword, self.span(start, start + len(model.keyword)))
            ids = (Term("id", i.text, self.extent(i)) for i in model.ids)
            terms = (keyword, *ids, *terms)
        if not terms:
            raise Mistake(
                "syntax", "Nothing comes before this `:`.", self.place(start), "Remove it."
            )
        block = (self.line(model.inline),) if model.inline else map(self.line, model.block)
        row, along = self.chunk.row_at(start)
        return Line(terms, tuple(block), "" if along else row.doc, bool(model.colon))

    def extent(self, model: Any) -> Span:
        return self.span(model._tx_position, model._tx_position_end)

    def terms(self, models: list[Any]) -> Terms:
        """Terms, with each `.name` and each touching `[key]` joined to the term before it."""
        if len(models) > limits.LINE_TERMS:
            place = self.place(models[0]._tx_position)
            message = f"This line has more than {limits.LINE_TERMS} words."
            raise Mistake("limit", message, place, "Split it into several lines.")
        terms: list[Term] = []
        for term in map(self.term, models):
            if term.kind == "word" and len(terms) > 1 and terms[-1].word == ".":
                owner = terms[-2]
                terms[-2:] = [Term("field", term.text, owner.span[:2] + term.span[2:], (owner,))]
            elif term.kind == "list" and terms and _is_indexed_by(terms[-1], term):
                owner = terms[-1]
                terms[-1] = Term("index", "", owner.span[:2] + term.span[2:], (owner, term))
            else:
                terms.append(term)
        return tuple(terms)

    def term(self, model: Any) -> Term:
        span = self.extent(model)
        if type(model).__name__ == "Group":
            return Term("group" if model.open == "(" else "list", "", span, self.terms(model.terms))
        text: str = model.text
        if text[0] == '"':
            return self.text(text[1:-1], span)
        if _DICE.fullmatch(text):
            return Term("dice", text.lower(), span)
        if text.isdecimal():
            return Term("number", text, span)
        if (at := characters.out_of_place(text)) >= 0:
            raise characters.stray(text[at], self.place(model._tx_position + at))
        return Term("word" if text[0].isalnum() or text[0] == "_" else "symbol", text, span)

    def text(self, raw: str, span: Span) -> Term:
        pieces: list[Term] = []
        done = 0
        for hole in _HOLE.finditer(raw):
            if hole.group(1) is not None:
                pieces.append(Term("text", _unescape(raw[done : hole.start()]), span))
                pieces.append(self.hole(hole.group(1), span[0], span[1] + 1 + hole.start(1)))
                done = hole.end()
        if pieces:
            pieces.append(Term("text", _unescape(raw[done:]), span))
        return Term("text", _unescape(raw), span, tuple(pieces))

    def hole(self, code: str, line: int, column: int) -> Term:
        chunk = layout.Chunk()
        chunk.add(layout.Row(line, 0, column - 1, f"({code})", ""))
        chunk.text += layout.END
        return _Builder(chunk, self.file).build().terms[0]


def _is_indexed_by(owner: Term, key: Term) -> bool:
    return owner.kind != "symbol" and owner.span[2:] == key.span[:2]


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
