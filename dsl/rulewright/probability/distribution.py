"""A distribution with integer weights, and how far it can be trusted."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

Value = int | str
"""A number, a truth (which counts as 0 or 1), or the name of anything else."""
Z95 = 1.959964


class TooLarge(Exception):
    """An exact answer would take more work than the budget allows."""


@dataclass(frozen=True)
class Distribution:
    weights: Mapping[Any, int]
    """By value, lowest first. None is 0."""
    lost: Fraction = Fraction(0)
    """For a cut-off: the chance of the cases that were not followed."""
    samples: int = 0
    """For an estimate: how many random runs it rests on."""

    @classmethod
    def of(
        cls, weights: Mapping[Any, int | Fraction], lost: Fraction = Fraction(0), samples: int = 0
    ) -> Distribution:
        scale = math.lcm(*(weight.denominator for weight in weights.values()))
        values = sorted(weights, key=lambda value: (isinstance(value, str), value))
        return cls({v: int(weights[v] * scale) for v in values if weights[v]}, lost, samples)

    @cached_property
    def total(self) -> int:
        return sum(self.weights.values())

    @property
    def exact(self) -> bool:
        return not (self.lost or self.samples)

    @cached_property
    def sort(self) -> str:
        """`truth`, `number` or `text`."""
        types = set(map(type, self.weights))
        return "text" if str in types else "truth" if types == {bool} else "number"

    @cached_property
    def chances(self) -> dict[Any, Fraction]:
        return {value: Fraction(weight, self.total) for value, weight in self.weights.items()}

    def chance(self, holds: Callable[[Any], bool]) -> Fraction:
        return Fraction(sum(w for value, w in self.weights.items() if holds(value)), self.total)

    def at_least(self, least: int) -> Fraction:
        return self.chance(lambda value: value >= least)

    @cached_property
    def mean(self) -> Fraction:
        """Of a truth, the chance that it holds. Texts have none."""
        return Fraction(sum(value * w for value, w in self.weights.items()), self.total)

    @cached_property
    def deviation(self) -> float:
        squares = Fraction(sum(v * v * w for v, w in self.weights.items()), self.total)
        return math.sqrt(squares - self.mean**2)

    def percentile(self, percent: int) -> int:
        """The lowest value that at least that share of cases do not exceed."""
        below = 0
        for value, weight in self.weights.items():
            below += weight
            if below * 100 >= percent * self.total:
                return int(value)
        raise ValueError("a percentile is at most 100")

    @property
    def margin(self) -> float:
        """Half the width of the mean's 95% confidence interval. 0 unless it is an estimate."""
        return Z95 * self.deviation / math.sqrt(self.samples - 1) if self.samples > 1 else 0.0

    def interval(self, value: Value) -> tuple[float, float]:
        """Where a value's chance lies: for an estimate, Wilson's 95% interval."""
        share, n = self.weights.get(value, 0) / self.total, self.samples
        if not n:
            return max(share - float(self.lost), 0.0), min(share + float(self.lost), 1.0)
        widened = 1 + Z95**2 / n
        centre = (share + Z95**2 / (2 * n)) / widened
        half = Z95 * math.sqrt(share * (1 - share) / n + (Z95 / (2 * n)) ** 2) / widened
        return max(centre - half, 0.0), min(centre + half, 1.0)

    @property
    def error(self) -> float:
        """How far off any one chance may be: surely for a cut-off, at 95% for an estimate."""
        return Z95 / (2 * math.sqrt(self.samples)) if self.samples else float(self.lost)

    @property
    def quality(self) -> str:
        if self.samples:
            return f"estimated from {self.samples:,} runs, chances within {self.error:.1%}"
        return f"cut off, leaving out a chance of {self.error:.0e}" if self.lost else "exact"

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "exact": self.exact,
            "method": "estimate" if self.samples else "cut-off" if self.lost else "exact",
            "error": self.error,
            "samples": self.samples,
            "type": self.sort,
            "mean": None if self.sort == "text" else str(self.mean),
            "distribution": {
                spell(value): f"{p.numerator}/{p.denominator}" for value, p in self.chances.items()
            },
        }
        if self.sort != "text":
            data |= {"mean_decimal": float(self.mean), "mean_margin": self.margin}
        if self.sort == "number":
            data["percentiles"] = {str(p): self.percentile(p) for p in (1, 5, 25, 50, 75, 95, 99)}
        return data


def spell(value: Value) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def percent(chance: Fraction | float) -> str:
    """Rounded, but never to a certainty that it is not."""
    if 0 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= chance < 1 else f"{float(chance):.1%}"
