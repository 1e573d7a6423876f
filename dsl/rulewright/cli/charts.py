"""Distributions and tables, drawn for a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NoReturn

import click

from rulewright.cli import output
from rulewright.probability.distribution import Distribution, percent, spell

_BAR = 40
_MOST_BARS = 41
_SLIVER = Fraction(1, 2000)
PERCENTILES = (5, 25, 50, 75, 95)


def give_up(problem: str, format_: str) -> NoReturn:
    """There are no figures to show, because a scenario cannot be played. That is a finding."""
    click.echo(f"error: {problem}", err=True)
    if format_ == "json":
        output.print_json({"error": problem})
    sys.exit(1)


def table(rows: Sequence[Sequence[str]], left: int = 1) -> Iterator[str]:
    """Columns of figures. The first `left` columns are words."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        yield "  ".join(c.ljust(w) if i < left else c.rjust(w) for i, (c, w) in cells).rstrip()


def mean(found: Distribution) -> str:
    """With its fraction where that is exact and short enough to read."""
    value = found.mean
    if found.sort == "truth":
        rounded = percent(value)
    elif found.samples:
        return f"{float(value):.2f} +/- {found.margin:.2f}"
    elif found.exact and value.denominator == 1:
        return str(value)
    else:
        rounded = f"{float(value):.2f}"
    return f"{rounded} ({value})" if found.exact and 1 < value.denominator < 10**9 else rounded


def summary(found: Distribution) -> Iterator[str]:
    if found.sort == "truth":
        yield f"chance {mean(found)}"
    elif found.sort == "number":
        lowest, highest = min(found.weights), max(found.weights)
        yield f"mean {mean(found)}, deviation {found.deviation:.2f}, from {lowest} to {highest}"
        yield "percentiles  " + "  ".join(f"{p}%: {found.percentile(p)}" for p in PERCENTILES)


def histogram(found: Distribution) -> Iterator[str]:
    numeric = found.sort == "number"
    bins = _bins(found) if numeric else [(spell(v), p) for v, p in found.chances.items()]
    tallest, left = max(chance for _, chance in bins), Fraction(1)
    block = "█" if "utf" in (sys.stdout.encoding or "").lower() else "#"
    rows, bars = [["", "chance", "at least" * numeric]], [""]
    for name, chance in bins:
        rows.append([name, percent(chance), percent(left) * numeric])
        bars.append(block * round(_BAR * chance / tallest))
        left -= chance
    for line, bar in zip(table(rows, 0 if numeric else 1), bars, strict=True):
        yield f"{line}  {bar}".rstrip()


def _bins(found: Distribution) -> list[tuple[str, Fraction]]:
    """Single values if they fit. Otherwise equal ranges, with each thin tail as one."""
    if len(found.weights) <= _MOST_BARS:
        return [(str(value), chance) for value, chance in found.chances.items()]
    values, below, kept = list(found.weights), 0, []
    for value, weight in found.weights.items():
        if below + weight > _SLIVER * found.total and below < (1 - _SLIVER) * found.total:
            kept.append(value)
        below += weight
    width = (kept[-1] - kept[0]) // (_MOST_BARS - 2) + 1
    starts = list(range(kept[0], kept[-1] + 1, width))
    edges = [values[0], *starts, starts[-1] + width, values[-1] + 1]
    bins = []
    for low, beyond in pairwise(edges):
        high = min(beyond - 1, values[-1])
        if low <= high:
            name = str(low) if low == high else f"{low} to {high}"
            bins.append((name, found.chance(range(low, high + 1).__contains__)))
    return bins
