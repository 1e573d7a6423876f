"""The layout pass: turns line ends and indentation into marks that the grammar can see."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from rulewright import limits
from rulewright.diagnostics import Diagnostic, Mistake, Place
from rulewright.syntax.characters import CONTROL, PASTED, stray

END, INDENT, DEDENT = "␤", "␎", "␏"

# A quote that is never closed takes all up to a comment, so that no line is searched twice.
_PIECE = re.compile(r'("(?:[^"\\]|\\.)*"|“(?:[^”"\\]|\\.)*[”"])|(#.*)|([^"“#]+|[^#]+)')
_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"|[][()"]')
JOINTS = ("else", "when", "where", "or", "and", "->", "[")
"""What a row can begin with to carry on the line before, the loosest first."""
_JOINT = re.compile(r"(else(?!\s+if\b|\s*:)|when|where|or|and)\s|->|\[")


@dataclass
class Row:
    """One physical line that holds code."""

    number: int
    indent: int
    column: int
    code: str
    doc: str

    def place(self, file: str, offset: int = 0) -> Place:
        return Place(file, self.number, self.column + offset)


@dataclass
class Chunk:
    """One top-level declaration with its marks, and the way back to lines and columns."""

    text: str = ""
    offsets: list[int] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> None:
        self.offsets.append(len(self.text))
        self.rows.append(row)
        self.text += row.code + " "

    def row_at(self, offset: int) -> tuple[Row, int]:
        i = max(bisect_right(self.offsets, offset) - 1, 0)
        return self.rows[i], min(offset - self.offsets[i], len(self.rows[i].code))


def split_comment(line: str) -> tuple[str, str]:
    """A line's code, with pasted punctuation made plain outside quotes, and its comment."""
    code = ""
    for quoted, comment, rest in _PIECE.findall(line):
        if comment:
            return code, comment
        code += f'"{quoted[1:-1]}"' if quoted else rest.translate(PASTED)
    return code, ""


def continues(before: str, code: str, deeper: bool) -> bool:
    """Whether a row carries on the one before. `deeper` is than the line that it would join."""
    return before[-1] == "," or (deeper and before[-1] != ":" and bool(_JOINT.match(code)))


def brackets_opened(code: str) -> int:
    return sum((sign in "([") - (sign in ")]") for sign in _BRACKET.findall(code))


def chunks(text: str, file: str, problems: list[Diagnostic]) -> Iterator[Chunk]:
    """Each well-formed top-level declaration. The others are reported and skipped."""
    if control := CONTROL.search(text):
        above = text[: control.start()].split("\n")
        problems.append(stray(control[0], Place(file, len(above), len(above[-1]) + 1)).diagnostic)
        text = CONTROL.sub(" ", text)
    groups: list[list[Row]] = []
    for row in _rows(text):
        if not groups or (row.indent == 0 and row.code[0] not in ")]"):
            groups.append([])
        groups[-1].append(row)
    for group in groups:
        try:
            yield _mark(group, file)
        except Mistake as mistake:
            problems.append(mistake.diagnostic)


def _rows(text: str) -> Iterator[Row]:
    doc: list[str] = []
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        code, comment = split_comment(line)
        stripped = code.strip()
        if stripped:
            margin = code[: len(code) - len(code.lstrip())]
            yield Row(number, len(margin.expandtabs(4)), len(margin) + 1, stripped, " ".join(doc))
            doc = []
        elif comment.startswith("##"):
            doc.append(comment[2:].strip())
        elif not comment:
            doc = []


def _mark(rows: list[Row], file: str) -> Chunk:
    if len(rows) > limits.SCENARIO_LINES:
        message = f"This has more than {limits.SCENARIO_LINES:,} lines."
        raise Mistake("limit", message, rows[0].place(file), "Split it.")
    if wordy := next((row for row in rows if len(row.doc) > limits.LINE_CHARACTERS), None):
        message = f"The description of this is over {limits.LINE_CHARACTERS:,} characters."
        raise Mistake("limit", message, wordy.place(file), "Shorten it.")
    chunk = Chunk()
    indents = [0]
    brackets: list[tuple[str, Place]] = []
    previous = None
    for row in rows:
        deeper = row.indent > indents[-1]
        if not (previous and (brackets or continues(previous.code, row.code, deeper))):
            chunk.text += (END if previous else "") + _shift(indents, row, previous, file)
        _track_brackets(row, brackets, file)
        chunk.add(row)
        previous = row
    if brackets:
        bracket, place = brackets[-1]
        raise Mistake("unclosed", f"This `{bracket}` is never closed.", place, "Close it.")
    chunk.text += END + DEDENT * (len(indents) - 1)
    return chunk


def _shift(indents: list[int], row: Row, previous: Row | None, file: str) -> str:
    if row.indent > indents[-1]:
        if previous is None or not previous.code.endswith(":"):
            raise Mistake(
                "indentation",
                "This line is indented, but the line before it opens no block.",
                row.place(file),
                "End the line before it with `:`, or line this one up with it.",
            )
        indents.append(row.indent)
        _limit_nesting(len(indents), row.place(file))
        return INDENT
    marks = ""
    while row.indent < indents[-1]:
        indents.pop()
        marks += DEDENT
    if row.indent != indents[-1]:
        raise Mistake(
            "indentation",
            "This line does not line up with any line above it.",
            row.place(file),
            "Indent it exactly as far as the other lines of its block.",
        )
    return marks


def _track_brackets(row: Row, brackets: list[tuple[str, Place]], file: str) -> None:
    if mark := re.search(f"[{END}{INDENT}{DEDENT}]", row.code):
        raise stray(mark.group(), row.place(file, mark.start()))
    for found in _BRACKET.finditer(row.code):
        sign, place = found.group(), row.place(file, found.start())
        if sign == '"':
            raise Mistake("unclosed", "This text is never closed.", place, 'End it with `"`.')
        if sign in "([":
            brackets.append((sign, place))
            _limit_nesting(len(brackets), place)
        elif sign in ")]" and (not brackets or brackets.pop()[0] + sign not in ("()", "[]")):
            raise Mistake(
                "unclosed", f"This `{sign}` closes nothing.", place, "Remove it, or open it first."
            )
    _limit_nesting(re.sub(r'"[^"]*"|\([^()]*\)', "", row.code).count(":"), row.place(file))


def _limit_nesting(depth: int, place: Place) -> None:
    if depth > limits.NESTING:
        raise Mistake(
            "limit",
            f"This is nested more than {limits.NESTING} deep.",
            place,
            "Move the inner part into a phrase.",
        )
