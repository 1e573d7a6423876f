"""The distribution of dice, against icepool and against rolling every face."""

from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulewright.probability.branching import Branching
from rulewright.probability.dice import computed, distribution
from rulewright.probability.distribution import Distribution, percent
from rulewright.runtime.dice import parse


@st.composite
def pools(draw):
    """Notation, and the same roll in icepool."""
    count, sides = draw(st.integers(1, 6)), draw(st.sampled_from([2, 3, 4, 6, 8, 10, 20]))
    text, die = f"{count}d{sides}", icepool.d(sides)
    n = draw(st.integers(1, sides))
    change = draw(st.sampled_from(["", "ro", "ro<", "rr", "mi", "ma"]))
    text += change and f"{change}{n}"
    die = {
        "": die,
        "ro": die.reroll([n], depth=1),
        "ro<": die.reroll(list(range(1, n)), depth=1),
        "rr": die.reroll([n], depth="inf"),
        "mi": die.clip(n, None),
        "ma": die.clip(None, n),
    }[change]
    keep, k = draw(st.sampled_from(["", "kh", "kl", "ph", "pl"])), draw(st.integers(1, count))
    if not keep:
        return text, count @ die
    side = die.pool(count).highest if keep in ("kh", "pl") else die.pool(count).lowest
    return f"{text}{keep}{k}", side(k if keep[0] == "k" else count - k).sum()


def joined(parts):
    def join(left, sign, right, n):
        if sign in "*/":
            return f"({left[0]}) {sign} {n}", left[1] * n if sign == "*" else left[1] // n
        both = left[1] + right[1] if sign == "+" else left[1] - right[1]
        return f"({left[0]}) {sign} ({right[0]}) + {n}", both + n

    return st.builds(join, parts, st.sampled_from("+-*/"), parts, st.integers(1, 5))


@settings(max_examples=150)
@given(st.recursive(pools(), joined, max_leaves=3))
def test_agrees_with_icepool(roll):
    text, die = roll
    expected = {value: Fraction(n, die.denominator()) for value, n in die.items() if n}
    found = computed(parse(text))
    assert found.exact
    assert found.chances == expected


CHANGES = st.lists(st.sampled_from(["ro1", "ro>2", "mi2", "ma3", "ma0", "mi7"]), max_size=2)
KEEPS = st.lists(
    st.sampled_from(["kh2", "kl2", "ph1", "pl1", "kh0", "kl9", "k>1", "p3", "p<3"]), max_size=3
)


@settings(max_examples=150)
@given(st.integers(0, 4), st.integers(1, 3), CHANGES, KEEPS)
def test_agrees_with_rolling_every_face(count, sides, changes, keeps):
    dice = parse(f"{count}d{sides}{''.join(changes + keeps)}")
    every, expected = Branching(), Counter()
    for _ in every.paths():
        total = dice.total(every.die)
        expected[total] += Fraction(every.weight, every.out_of)
    assert computed(dice).chances == expected


def test_large_pools_are_exact():
    assert computed(parse("40d6")).chances[40] == Fraction(1, 6**40)
    assert computed(parse("20d10kh5")).mean == icepool.d10.highest(20, 5).mean()


def test_exploding_dice_are_cut_off_and_say_so():
    found = distribution(parse("3d6e6"))
    assert not found.exact
    assert 0 < found.error < 1e-12
    assert float(found.mean) == pytest.approx(3 * 4.2, abs=1e-9)
    assert found.quality.startswith("cut off")


@pytest.mark.parametrize(("text", "mean"), [("10d1000000", 5_000_005), ("2d2e2kh1", 1.75)])
def test_what_is_too_large_is_estimated_with_its_error(text, mean):
    found = distribution(parse(text))
    assert found.as_json()["method"] == "estimate"
    assert abs(found.mean - mean) < 2 * found.margin


def test_percentiles_tails_and_intervals():
    found = computed(parse("2d6"))
    assert [found.percentile(p) for p in (5, 50, 95, 100)] == [3, 7, 11, 12]
    assert found.at_least(10) == Fraction(1, 6)
    never = Distribution.of({False: 100}, samples=100)
    assert never.interval(True) == pytest.approx((0, 0.037), abs=1e-3)
    assert [percent(p) for p in (0, 1e-9, 1 - 1e-9, 1)] == ["0.0%", "<0.1%", ">99.9%", "100.0%"]


def test_an_estimate_allows_for_dice_that_are_rolled_again(monkeypatch):
    monkeypatch.setattr("rulewright.probability.dice._SAMPLED_DICE", 50_000)
    assert 10 < distribution(parse("d1000e<1000")).samples < 500
