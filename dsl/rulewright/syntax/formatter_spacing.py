"""The spacing of one line for the formatter, worked out from its tokens alone."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rulewright.syntax.notation import DICE_TOKEN

_TOKEN = re.compile(
    rf"{DICE_TOKEN}|\d+"
    r"""|[^\W\d](?:\w|[^\x00-\x7f\s])*|"(?:[^"\\]|\\.)*"|'s\b|->|[-+=!<>]=|\S"""
)
_ID = r'[^\s,:"]+'
_CITING = re.compile(
    rf"(cites|covers|duplicates)\s+({_ID}(?:\s*,\s*{_ID})*)|(requirement)\s+({_ID})(?=\s*:)"
)
_SPACE = re.compile(r"\s*")
_SYMBOL = re.compile(r"'s|->|[-+=!<>]=|[-+*/%<>=,.:]")


class Token(NamedTuple):
    text: str
    gap: str
    """The white space that came before it."""
    depth: int
    """How many brackets are open around it."""


def spaced(rows: Sequence[str]) -> list[list[Token]]:
    """The rows of one logical line as tokens, each with the gap that it should have."""
    tokens = list(_tokens("\n".join(rows)))
    out: list[list[Token]] = [[]]
    for i, token in enumerate(tokens):
        if "\n" in token.gap:
            out.append([])
        gap = "" if not out[-1] or _is_tight(tokens, i) else " "
        out[-1].append(token._replace(gap=gap))
    return out


def _tokens(code: str) -> Iterator[Token]:
    at, depth, begins = 0, 0, True
    while found := _TOKEN.search(code, at):
        gap = code[at : found.start()]
        if begins and (citing := _CITING.match(code, found.start())):
            keyword = citing.group(1) or citing.group(3)
            yield Token(keyword, gap, 0)
            for part in re.findall(rf"(\s*)({_ID}|,)", citing.group()[len(keyword) :]):
                yield Token(part[1], part[0] if part[1] == "," else part[0] or " ", -1)
            at, begins = citing.end(), False
            continue
        text = found.group()
        depth -= text in (")", "]")
        yield Token(text, gap, depth)
        depth += text in ("(", "[")
        at, begins = found.end(), text == ":" and not depth


def _is_tight(tokens: list[Token], i: int) -> bool:
    """Whether this token touches the one before. Where touching has a meaning, it is kept."""
    before, token = tokens[i - 1], tokens[i]
    touches = not token.gap
    if token.depth < 0 or before.depth < 0:
        return token.text in (",", ":")
    if token.text in (",", ":", ")", "]") or before.text in ("(", "["):
        return True
    if before.text in ("+", "-"):
        return _is_sign(tokens, i - 1) or _joins(tokens, i - 1)
    if before.text in (",", ":"):
        return False
    if _joins(tokens, i) or _joins(tokens, i - 1):
        return True
    if token.text == "[":
        return touches and not _SYMBOL.fullmatch(before.text)
    if token.text == "(":
        return touches and before.text in ("max", "min", "cites", "covers", "duplicates")
    return touches and ("." in (before.text, token.text) or token.text in ("'s", "%"))


def _is_sign(tokens: list[Token], i: int) -> bool:
    """`-2` and `+bonus` touch what follows, and no value before."""
    if tokens[i + 1].gap:
        return False
    before = tokens[i - 1].text
    return not i or bool(tokens[i].gap) or before in ("(", "[") or bool(_SYMBOL.fullmatch(before))


def _joins(tokens: list[Token], i: int) -> bool:
    """`3/8`, `die/dice` and `never-used` read as one word."""
    if not 0 < i < len(tokens) - 1 or tokens[i].gap or tokens[i + 1].gap:
        return False
    left, sign, right = (token.text for token in tokens[i - 1 : i + 2])
    words = left.isidentifier() and right.isidentifier()
    if sign == "/":
        return words or (left.isdecimal() and right.isdecimal())
    return sign == "-" and words
