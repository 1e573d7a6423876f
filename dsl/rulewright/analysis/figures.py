"""A simulation's headline figures, and how far apart those of two simulations are."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rulewright.analysis.simulation import Simulation


@dataclass(frozen=True)
class Figure:
    """A mean, or the share of runs with one value, and its 95% confidence interval."""

    name: str
    share: bool
    value: float
    low: float
    high: float

    def gap_to(self, other: Figure) -> Figure:
        """How much higher the other is, by Newcombe's method for independent samples."""
        gap = other.value - self.value
        below = math.hypot(other.value - other.low, self.high - self.value)
        above = math.hypot(other.high - other.value, self.value - self.low)
        return Figure(self.name, self.share, gap, gap - below, gap + above)


def figures(simulation: Simulation, beside: Simulation | None = None) -> dict[str, Figure]:
    """One for each label, or for each text that it, or the simulation `beside` it, observed."""
    found = []
    for label, each in simulation.results.items():
        if each.sort == "number":
            mean = float(each.mean)
            found.append(Figure(label, False, mean, mean - each.margin, mean + each.margin))
            continue
        theirs = beside.results.get(label, each) if beside else each
        texts = sorted({*each.weights, *theirs.weights}, key=str)
        for value in [True] if each.sort == "truth" else texts:
            name = label if each.sort == "truth" else f"{label}: {value}"
            share = float(each.chances.get(value, 0))
            found.append(Figure(name, True, share, *each.interval(value)))
    return {figure.name: figure for figure in found}
