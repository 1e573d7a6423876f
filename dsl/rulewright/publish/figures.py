"""Tiles, progress bars and odds charts, as HTML and SVG that the style sheet colours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rulewright.analysis.diff import OddsChange
from rulewright.analysis.english.prose import capital, words
from rulewright.probability.distribution import Distribution, percent, spell
from rulewright.publish.markup import slug, text

_WIDTH, _PLOT, _LEFT, _TOP = 460, 80, 38, 26
_MOST_BARS = 40
Sides = Sequence[tuple[str, str, Distribution]]
"""A style, a name and a distribution, for before and for after."""


def tiles(figures: Iterable[tuple[int, str, str]]) -> str:
    """Each a number, what it counts, and the page that it opens, if any."""
    cells = []
    for number, label, href in figures:
        inside = f"<strong>{number:,}</strong> {text(label)}"
        plain = f'<div class="rw-{slug(label)}">{inside}</div>'
        cells.append(f'<a href="{href}">{inside}</a>' if href else plain)
    return f'<div class="rw-tiles">{"".join(cells)}</div>'


def bar(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    said = ", ".join(f"{number} {status}" for status, number in counts.items() if number)
    parts = (
        f'<span class="rw-{status}" style="width:{number / total:.2%}"></span>'
        for status, number in counts.items()
        if number
    )
    return f'<span class="rw-bar" role="img" aria-label="{said}">{"".join(parts)}</span>'


def chart(odds: OddsChange) -> str:
    """The chance of each result, before and after."""
    pairs = (("rw-was", "Before", odds.before), ("rw-now", "At this table", odds.after))
    sides = [(style, name, found) for style, name, found in pairs if found]
    title = f"<strong>{text(capital(odds.probe))}</strong>: {text(odds.label.replace('_', ' '))}"
    summary = _summary(odds, sides)
    numeric = all(found.sort == "number" for *_, found in sides)
    height, drawing = _histogram(sides) if numeric else _shares(sides)
    legend = "".join(
        f'<rect class="{style}" x="{_LEFT + 80 * i}" y="5" width="10" height="10"/>'
        f'<text x="{_LEFT + 80 * i + 15}" y="14">{name}</text>'
        for i, (style, name, _) in enumerate(sides if not _is_truth(sides) else ())
    )
    return (
        f'<figure class="rw-chart" data-search-exclude>'
        f"<figcaption>{title}<br>{summary}</figcaption>"
        f'<svg viewBox="0 0 {_WIDTH} {height}" role="img" aria-label="{text(odds.label)}">'
        f"{legend}{drawing}</svg></figure>"
    )


def _is_truth(sides: Sides) -> bool:
    return all(found.sort == "truth" for *_, found in sides)


def _summary(odds: OddsChange, sides: Sides) -> str:
    found = [each for *_, each in sides]
    said = []
    if all(each.sort == "number" for each in found):
        said.append("Average " + " → ".join(f"{float(each.mean):.1f}" for each in found))
    if (worst := odds.worst) and worst[1] != worst[2] and worst[1] < 1:
        said.append(f"{worst[0]} or more: {percent(worst[1])} → {percent(worst[2])}")
    said += dict.fromkeys(capital(each.quality) for each in found if not each.exact)
    return text(" · ".join(said))


def _histogram(sides: Sides) -> tuple[int, str]:
    values = [value for *_, found in sides for value in found.weights]
    low, span = min(values), max(values) - min(values) + 1
    step = -(-span // _MOST_BARS)
    bins = -(-span // step)
    shares: list[dict[int, float]] = [defaultdict(float) for _ in sides]
    for share, (*_, found) in zip(shares, sides, strict=True):
        for value, chance in found.chances.items():
            share[(value - low) // step] += float(chance)
    most = max(chance for share in shares for chance in share.values())
    pitch, floor = (_WIDTH - _LEFT - 8) / bins, _TOP + _PLOT
    width = min(pitch * 0.84 / len(sides), 28)
    out = [
        f'<line x1="{_LEFT}" x2="{_WIDTH}" y1="{y}" y2="{y}"/>'
        f'<text x="{_LEFT - 4}" y="{y + 4}" text-anchor="end">{share:.0%}</text>'
        for y, share in ((_TOP, most), (floor, 0))
    ]
    for i in range(bins):
        middle, first = _LEFT + (i + 0.5) * pitch, low + i * step
        label = f"{first} to {first + step - 1}" if step > 1 else str(first)
        if i % -(-bins // 10) == 0:
            out.append(
                f'<text x="{middle:.1f}" y="{floor + 15}" text-anchor="middle">{first}</text>'
            )
        for n, (share, (style, name, _)) in enumerate(zip(shares, sides, strict=True)):
            if i in share:
                height, x = max(share[i] / most * _PLOT, 0.7), middle + (n - len(sides) / 2) * width
                out.append(
                    f'<rect class="{style}" x="{x:.1f}" y="{floor - height:.1f}" '
                    f'width="{width:.1f}" height="{height:.1f}">'
                    f"<title>{name}, {label}: {text(percent(share[i]))}</title></rect>"
                )
    return floor + 20, "".join(out)


def _shares(sides: Sides) -> tuple[int, str]:
    """A bar for each side, for each value. Of a truth, only the chance that it holds is drawn."""
    values: list[Any] = list(dict.fromkeys(v for *_, found in sides for v in found.weights))
    truth = _is_truth(sides)
    out, y, left = [], 4 if truth else _TOP, 110
    for value in [True] if truth else values[:_MOST_BARS]:
        for n, (style, name, found) in enumerate(sides):
            label = name if truth else "" if n else text(words(spell(value))[:15])
            chance = float(found.chances.get(value, 0))
            width = chance * (_WIDTH - left - 55)
            out.append(
                f'<text x="{left - 6}" y="{y + 10}" text-anchor="end">{label}</text>'
                f'<rect class="{style}" x="{left}" y="{y}" width="{width:.1f}" height="12"/>'
                f'<text x="{left + width + 5:.1f}" y="{y + 10}">{text(percent(chance))}</text>'
            )
            y += 15
        y += 5
    return y, "".join(out)
