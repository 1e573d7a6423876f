"""A source of dice that takes every value in turn, as the same work is run again and again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

from rulewright.probability.dice import CUT_OFF, computed
from rulewright.runtime.chance import Chance
from rulewright.runtime.dice import Dice, pool

_LONG = 24
"""Only a path with more rolls than this is ever cut off."""


class Negligible(Exception):
    """The path being followed is too long and too unlikely to go on with."""


@lru_cache(maxsize=512)
def totals(dice: Dice) -> tuple[Sequence[tuple[int, int]], int]:
    """Each total with its weight, and what the weights are out of."""
    found = computed(dice)
    return tuple(found.weights.items()), int(found.total / (1 - found.lost))


class Branching(Chance):
    """A depth-first walk of the tree of rolls. A total is one branch, however many dice it has."""

    def __init__(self) -> None:
        self.path: list[list[int]] = []
        """For each roll: which branch is taken, and how many there are."""
        self.depth = 0
        self.weight = self.out_of = 1

    def paths(self) -> Iterator[None]:
        """Run the work once for each item, whose chance is then `weight` in `out_of`."""
        path = self.path = []
        while True:
            self.depth, self.weight, self.out_of = 0, 1, 1
            yield
            while path and path[-1][0] + 1 == path[-1][1]:
                path.pop()
            if not path:
                return
            path[-1][0] += 1

    @property
    def progress(self) -> float:
        """Roughly what share of the tree lies before the current path."""
        done = 0.0
        for taken, branches in reversed(self.path):
            done = (taken + done) / branches
        return done

    def die(self, sides: int) -> int:
        return self.total(pool(1, sides))

    def total(self, dice: Dice) -> int:
        branches, out_of = totals(dice)
        if self.depth == len(self.path):
            if self.depth > _LONG and self.weight / self.out_of < CUT_OFF:
                raise Negligible
            self.path.append([0, len(branches)])
        value, weight = branches[self.path[self.depth][0]]
        self.depth += 1
        self.weight *= weight
        self.out_of *= out_of
        return value
