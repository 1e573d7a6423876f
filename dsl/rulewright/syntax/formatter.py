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
_OPENERS = ("on", "if", "else", "for", "repeat", "try", "phrase", "trigger", "expect")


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
    result = _formatted(text)
    if result != text:
        while (again := _formatted(result)) != result:  # A line may have become a block.
            result = again
        _verify(text, result, file)
    return result


def _formatted(text: str) -> str:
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
    return result and result + "\n"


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
        deeper = indent > margins[-1]
        continues = line and (depth or layout.continues(line.rows[-1].code, code, deeper))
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
        if steps == 1 and not (line.rows[1:] or row.comment) and (cut := _opening(tokens, level)):
            yield STEP * level + _joined(tokens[:cut])
            yield STEP * hang + _joined(tokens[cut:])
            return
        while not row.comment and (cut := _break(tokens, level, steps > 0)):
            yield STEP * level + _joined(tokens[:cut])
            tokens, level = tokens[cut:], hang
        yield STEP * level + _joined(tokens) + (row.comment and "  " + row.comment)


def _joined(tokens: list[Token]) -> str:
    return "".join(token.gap + token.text for token in tokens).lstrip()


def _fits(tokens: list[Token], level: int) -> bool:
    return len(STEP) * level + len(_joined(tokens)) <= WIDTH


def _opening(tokens: list[Token], level: int) -> int:
    """Where the block of a long line begins, so that it can go on a line of its own. Or 0."""
    if _fits(tokens, level) or tokens[0].text not in _OPENERS:
        return 0
    return next((i + 1 for i, t in enumerate(tokens[:-1]) if t.text == ":" and t.depth <= 0), 0)


def _break(tokens: list[Token], level: int, hangs: bool) -> int:
    """Where to wrap a long row, outside brackets: after a comma, or else before a joint. Or 0."""
    if _fits(tokens, level):
        return 0
    cuts = [i for i in range(1, len(tokens)) if _fits(tokens[:i], level)]
    places = [[i for i in cuts if tokens[i - 1].text == "," and tokens[i - 1].depth <= 0]]
    for joint in layout.JOINTS if hangs else ():
        before = (i for i in cuts if tokens[i] == Token(joint, " ", 0))
        places.append(
            [i for i in before if layout.continues(tokens[i - 1].text, _joined(tokens[i:]), True)]
        )
    return next((found[-1] for found in places if found), 0)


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
