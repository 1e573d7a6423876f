"""Judges `expect chance of ...` and `expect mean of ...` against the odds that were found."""

from __future__ import annotations

from fractions import Fraction

from rulewright.probability.distribution import Distribution
from rulewright.testing.director import Claim, Failure


def judge(claim: Claim, line: int, found: Distribution) -> Failure | None:
    """`about` allows half of the figure's last digit. A cut-off or an estimate adds its error."""
    text, figure, about = claim
    unit = Fraction(1, 100) if figure.endswith("%") else Fraction(1)
    number = figure.removesuffix("%")
    if found.samples and not about:
        message = f"expect {text}: there are too many cases for an exact figure; write `about`"
        return Failure("script", message, line)
    digits = 2 if "/" in number else len(number.partition(".")[2])
    allowed = unit / (2 * 10**digits) if about else Fraction(0)
    # Twice the 95% margin, so that a true claim fails about one seed in ten thousand.
    allowed += 2 * Fraction(found.margin) + 2 * found.lost * max(1, *map(abs, found.weights))
    if abs(found.mean - Fraction(number) * unit) <= allowed:
        return None
    return Failure("expect", f"expect {text}", line, "about " * about + figure, describe(found))


def describe(found: Distribution) -> str:
    mean = found.mean
    rounded = f"{float(mean):.2%}" if found.sort == "truth" else f"{float(mean):.3f}"
    if not found.exact:
        return f"{rounded} ({found.quality})"
    if mean.denominator == 1:
        return str(mean)
    return f"{mean} ({rounded})" if mean.denominator < 10**12 else rounded
