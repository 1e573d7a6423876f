"""Dice notation, such as `2d20kh1 + 7`, read into plain tuples."""

from __future__ import annotations

import re
from typing import Any

from rulewright import limits
from rulewright.syntax.layout import split_comment

Formula = tuple[Any, ...]
"""`("number", n)`, `("pool", count, sides, steps)` or `(operator, left, right)`."""

Step = tuple[str, str, int]
"""What to do (`k`, `p`, `ro`, `rr`, `e`, `mi`, `ma`), to which dice (`h`, `l`, `<`, `>`, `=`)."""

DICE_TOKEN = r"\d*[dD](?:\d+|%)(?:(?:k[hl]?|p[hl]?|r[or]|e|m[ia])[<>]?\d+)*(?:(?<=%)|(?!\w))"
"""Dice as one word of a rule file. `grammar.tx` spells out the same."""
_STEP = r"(k|p|ro|rr|e|mi|ma)([hl<>]?)(\d+)"
_POOL = re.compile(rf"(\d*)d(\d+|%)((?:{_STEP})*)")
_TOKEN = re.compile(rf"\s*({_POOL.pattern}|\d+|\S)")
_EXAMPLE = "Write dice like `d20`, `2d6 + 3` or `4d6kh3`."


class NotationError(ValueError):
    """Dice notation that cannot be read, with what to do about it."""


def parse_dice(text: str) -> Formula:
    tokens = [found.group(1) for found in _TOKEN.finditer(split_comment(text)[0].lower())]
    if len(tokens) > limits.LINE_TERMS or re.search(r"\d{19}", text):
        raise NotationError("That is too long for a roll. Use fewer terms and smaller numbers.")
    tokens.reverse()
    formula = _sum(tokens, 0)
    if tokens:
        raise NotationError(f"`{tokens[-1]}` has no meaning in a roll. {_EXAMPLE}")
    return formula


def _sum(tokens: list[str], depth: int) -> Formula:
    left = _product(tokens, depth)
    while tokens and tokens[-1] in ("+", "-"):
        left = (tokens.pop(), left, _product(tokens, depth))
    return left


def _product(tokens: list[str], depth: int) -> Formula:
    left = _atom(tokens, depth)
    while tokens and tokens[-1] in ("*", "/"):
        left = (tokens.pop(), left, _atom(tokens, depth))
    return left


def _atom(tokens: list[str], depth: int) -> Formula:
    if depth > limits.NESTING:
        raise NotationError(f"That is nested more than {limits.NESTING} deep. Simplify it.")
    if not tokens:
        raise NotationError(f"The roll ends too soon. {_EXAMPLE}")
    token = tokens.pop()
    if token in ("+", "-"):
        return (token, ("number", 0), _atom(tokens, depth + 1))
    if token == "(":
        inner = _sum(tokens, depth + 1)
        if not tokens or tokens.pop() != ")":
            raise NotationError("A `(` is never closed. Close it.")
        return inner
    if token.isdecimal():
        return ("number", int(token))
    if pool := _POOL.fullmatch(token):
        return _pool(*pool.group(1, 2, 3))
    raise NotationError(f"`{token}` has no meaning in a roll. {_EXAMPLE}")


def _pool(written_count: str, written_sides: str, written_steps: str) -> Formula:
    count = int(written_count or 1)
    sides = 100 if written_sides == "%" else int(written_sides)
    if count > limits.DICE or not 1 <= sides <= limits.SIDES:
        raise NotationError(
            f"A roll has at most {limits.DICE:,} dice, of 1 to {limits.SIDES:,} sides."
        )
    steps = tuple((do, which or "=", int(n)) for do, which, n in re.findall(_STEP, written_steps))
    selected = False
    for do, which, n in steps:
        if do in ("k", "p"):
            selected = True
        elif selected:
            raise NotationError(f"Put `{do}` before keeping or dropping dice, as in `4d6ro1kh3`.")
        elif which in "hl" or (do in ("mi", "ma") and which != "="):
            raise NotationError(f"`{do}` takes a face, as in `{do}2`.")
        elif do in ("rr", "e") and _takes_every_face(which, n, sides):
            raise NotationError(f"`{do}` on every face would never stop. Leave one face out.")
    return ("pool", count, sides, steps)


def _takes_every_face(which: str, n: int, sides: int) -> bool:
    return {"<": sides < n, ">": n < 1, "=": sides == n == 1}[which]
