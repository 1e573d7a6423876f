"""One layout for rule files. It works on tokens, and parses only the declarations it changes."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from rulewright.diagnostics import InputError, Mistake
from rulewright.syntax import layout
from rulewright.syntax.formatter_spacing import Token, spaced
from rulewright.syntax.parser import parse_chunk
from rulewright.syntax.tree import Line, Term, spell_line

WIDTH = 100
STEP = "    "


class _Aside(NamedTuple):
    """A line with no code: a comment, or a blank."""

    indent: int
    text: str


@dataclass
class _Row:
    above: list[_Aside]
    code: str
    comment: str


@dataclass
class _Logical:
    """A line and the rows that continue it."""

    level: int
    margins: list[int]
    """The indents, as written, of the blocks that were open just before it."""
    rows: list[_Row] = field(default_factory=list)


def format_text(text: str, file: str = "") -> str:
    """Lay out text that has no syntax errors. The result is checked to mean the same."""
    *lines, end = _logical_lines(text)
    out: list[str] = []
    previous, in_scale = None, False
    for i, line in enumerate(lines):
        opens = lines[i + 1 : i + 2] != [] and lines[i + 1].level > line.level
        out += _above(line, previous, opens)
        if not line.level:
            in_scale = "scale" in line.rows[0].code.split()[:2]
        out += _laid_out(line, 0 if in_scale and line.level else 1 + opens)
        previous = line
    out += _above(end, previous, False)
    result = "\n".join(out).strip("\n")
    result += "\n" if result else ""
    if result != text:
        _verify(text, result, file)
    return result


def _logical_lines(text: str) -> Iterator[_Logical]:
    """Ends with an empty one, which holds the comments at the end of the file."""
    margins, above = [0], list[_Aside]()
    line, depth = None, 0
    for raw in unicodedata.normalize("NFC", text).split("\n"):
        code, comment = layout.split_comment(raw)
        indent = len(code[: len(code) - len(code.lstrip())].expandtabs(4))
        code, comment = code.strip(), comment.rstrip()
        if not code:
            above.append(_Aside(indent, comment))
            continue
        continues = line and (depth or line.rows[-1].code[-1] == "," or layout.continues(code))
        if line is None or not continues or not (indent or code[0] in ")]"):
            if line:
                yield line
            before, margins = margins, [*(m for m in margins if m < indent), indent]
            line = _Logical(len(margins) - 1, before)
        line.rows.append(_Row(above, code, comment))
        above = []
        depth += layout.brackets_opened(code)
    if line:
        yield line
    yield _Logical(0, margins, [_Row(above, "", "")])


def _above(line: _Logical, previous: _Logical | None, opens: bool) -> list[str]:
    """The comments and blanks before a line. A blank after `##` detaches it, so it stays."""
    asides = line.rows[0].above
    tail: list[str] = []
    own = 0
    for i, aside in enumerate(asides):  # Comments that end the block before.
        level = sum(margin <= aside.indent for margin in line.margins) - 1
        if aside.text and (level <= line.level or aside.text.startswith("##")):
            break
        if aside.text:
            tail += [""] * (i > own) + [STEP * level + aside.text]
            own = i + 1
    lines = _comments(asides[own:], line.level)
    if previous is None:
        return lines
    if previous.level < line.level and lines[:1] == [""]:
        return lines[1:]
    short = not (previous.level or _described(previous))
    if not line.level and lines[:1] != [""] and (opens or lines or not short):
        lines.insert(0, "")
    return tail + lines


def _described(line: _Logical) -> bool:
    return any(aside.text.startswith("##") for aside in line.rows[0].above[-1:])


def _comments(asides: list[_Aside], level: int) -> list[str]:
    lines: list[str] = []
    for aside in asides:
        if aside.text or lines[-1:] != [""]:
            lines.append(aside.text and STEP * level + aside.text)
    return lines


def _laid_out(line: _Logical, steps: int) -> Iterator[str]:
    """Further rows hang by one step; two where a block follows, and none in a scale."""
    hang = line.level + steps
    for i, (row, tokens) in enumerate(
        zip(line.rows, spaced([row.code for row in line.rows]), strict=True)
    ):
        level = hang if i and row.code[0] not in ")]" else line.level
        if i and any(aside.text for aside in row.above):
            yield from _comments(row.above, hang)
        while not row.comment and (cut := _break(tokens, level)):
            yield STEP * level + _joined(tokens[:cut])
            tokens, level = tokens[cut:], hang
        yield STEP * level + _joined(tokens) + (row.comment and "  " + row.comment)


def _joined(tokens: list[Token]) -> str:
    return "".join(token.gap + token.text for token in tokens).lstrip()


def _break(tokens: list[Token], level: int) -> int:
    """Where to wrap a long row: after the last comma that fits, outside brackets. Or 0."""
    room = WIDTH - len(STEP) * level
    if len(_joined(tokens)) <= room:
        return 0
    cuts = [i + 1 for i, t in enumerate(tokens[:-1]) if t.text == "," and t.depth <= 0]
    return max((cut for cut in cuts if len(_joined(tokens[:cut])) <= room), default=0)


def meaning(line: Line) -> object:
    """All of a tree but its positions."""
    block = tuple(map(meaning, line.block))
    return tuple(map(_bare, line.terms)), spell_line(line), block, line.doc, line.colon


def _bare(term: Term) -> object:
    return term.kind, term.text, tuple(map(_bare, term.items))


def _verify(old: str, new: str, file: str) -> None:
    for a, b in zip_longest(layout.chunks(old, file, []), layout.chunks(new, file, [])):
        if not (a and b and _same(a, b, file)):
            raise InputError(
                f"{file}:{(a or b).rows[0].number}: laying this out would change its meaning, so "
                "the file is left as it is. Put spaces between its words and signs."
            )


def _same(a: layout.Chunk, b: layout.Chunk, file: str) -> bool:
    def docs(chunk: layout.Chunk) -> list[tuple[int, str]]:
        return [(at, row.doc) for at, row in zip(chunk.offsets, chunk.rows, strict=True) if row.doc]

    try:
        untouched = a.text == b.text and docs(a) == docs(b)
        return untouched or meaning(parse_chunk(a, file)) == meaning(parse_chunk(b, file))
    except Mistake:
        return False
