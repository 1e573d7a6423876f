"""Dice notation: read it, spell it, roll it both ways, and check its odds by brute force."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from random import Random

from fuzz.harness import ROOT, require
from fuzz.mutations import reworded
from rulewright.probability.dice import computed
from rulewright.probability.distribution import TooLarge
from rulewright.runtime import dice
from rulewright.runtime.chance import Seeded
from rulewright.runtime.values import RuleError
from rulewright.syntax.notation import NotationError

_WORDS = (
    "d d2 2d3 d% kh1 kl2 ph1 pl1 k>1 p<3 k2 ro1 ro<3 rr1 rr>2 e2 e>2 mi2 ma2 +d4 -1 *d2 /d3 (d2)"
)
_SMALL = 200
"""Dice times sides, past which the odds are not worked out."""
_MOST_PATHS = 300
_LONGEST_SPELLING = 100
"""`-1` is spelt `(0 - 1)`, so a long one may be past the limits that its source was within."""


class _NextDie(Exception):
    pass


def _every_way(value: dice.Dice) -> dict[int, Fraction]:
    """The chance of each total, by rolling every run of faces."""
    chances: dict[int, Fraction] = Counter()  # type: ignore[assignment]
    paths: list[tuple[tuple[int, ...], int]] = [((), 1)]
    for faces, out_of in paths:
        left = list(reversed(faces))

        def die(sides: int, left: list[int] = left) -> int:
            if not left:
                raise _NextDie(sides)
            return left.pop()

        try:
            chances[value.total(die)] += Fraction(1, out_of)
        except _NextDie as more:
            (sides,) = more.args
            if len(paths) + sides > _MOST_PATHS:
                raise TooLarge from None
            paths += [((*faces, face), out_of * sides) for face in range(1, sides + 1)]
    return chances


class Target:
    def __init__(self, scratch: Path) -> None:
        self.words = _WORDS.split()

    def seeds(self) -> list[bytes]:
        files = [*ROOT.glob("docs/*.md"), *ROOT.glob("dsl/tests/probability/*.py")]
        text = "".join(file.read_text("utf-8") for file in files)
        found = re.findall(r"\b\d*d[\d%][\w<>]*(?: ?[-+*/] ?\d[\w<>]*)*", text)
        return sorted({each.encode() for each in found})

    def mutate(self, data: bytes, random: Random) -> bytes:
        return reworded(data.decode(errors="replace"), self.words, random).encode()

    def check(self, data: bytes) -> str:
        try:
            return self.roll(dice.parse(data.decode(errors="replace")))
        except (NotationError, RuleError, ZeroDivisionError):  # Each caller explains all three.
            return "refused"

    def roll(self, value: dice.Dice) -> str:
        total = value.total(Seeded(0).die)
        try:
            require(Seeded(0).total(value) == total, "the fast roller disagrees")
            spelt = dice.parse(str(value)) if len(str(value)) < _LONGEST_SPELLING else value
        except (NotationError, ZeroDivisionError):
            require(False, "it rolls, but not by the fast roller or by its spelling")
        require(spelt.total(Seeded(0).die) == total, "its spelling rolls differently")
        low, high = value.bounds
        explodes = any(step[0] == "e" for pool in value.pools for step in pool[3])
        require(explodes or low <= total <= high, "a total is out of bounds")
        if sum(count * sides for _, count, sides, _ in value.pools) > _SMALL:
            return "rolled"
        try:
            odds = computed(value)
        except TooLarge:
            return "rolled"
        require(explodes or low <= min(odds.weights) <= max(odds.weights) <= high, "odds stray")
        require(not odds.exact or total in odds.weights, "a total has no chance")
        odds.as_json()
        with suppress(TooLarge):
            require(_every_way(value) == odds.chances, "the odds are wrong")
            return "enumerated"
        return "computed"
