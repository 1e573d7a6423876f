"""The wordings of a pattern: `word`, `(one | other)`, `[optional]`, `<words>` and `{slot}`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rulewright.fixes.words import keys

_PIECE = re.compile(r"<\w+>|\{\w+(?:=\w+)?\}|[][()|]|[^][()|<>{}\s]+|\S")
_CLOSE = {"(": ")", "[": "]"}


class Form(NamedTuple):
    """`sort` is `word`, `words`, `slot`, `all` or `any`. `{slot=choice}` has a `choice`."""

    sort: str
    name: str = ""
    parts: tuple[Form, ...] = ()
    choice: str = ""

    def walk(self) -> Iterator[Form]:
        yield self
        for part in self.parts:
            yield from part.walk()


def parse(text: str, filler: Collection[tuple[str, ...]]) -> Form:
    """Raises `ValueError` where brackets do not pair up."""
    return _choices(iter(_PIECE.findall(text)), "", filler)


def _choices(pieces: Iterator[str], end: str, filler: Collection[tuple[str, ...]]) -> Form:
    choices: list[list[Form]] = [[]]
    while (piece := next(pieces, "")) != end:
        if piece in ("", *"])<>{}"):
            raise ValueError("its brackets do not pair up")
        if piece == "|":
            choices.append([])
        elif piece in _CLOSE:
            choices[-1].append(_choices(pieces, _CLOSE[piece], filler))
        elif piece[0] == "<":
            choices[-1].append(Form("words", piece[1:-1]))
        elif piece[0] == "{":
            slot, _, choice = piece[1:-1].partition("=")
            choices[-1].append(Form("slot", slot, choice=choice))
        else:
            choices[-1] += [Form("word", key) for key in keys(piece) if (key,) not in filler]
    choices += [[]] * (end == "]")
    return Form("any", parts=tuple(Form("all", parts=tuple(parts)) for parts in choices))
