"""The distribution of a dice formula's total.

Sums are powers of a polynomial. It is packed into one integer, a fixed number of bytes for each
coefficient, so that Python's big-number arithmetic does the convolution.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from random import Random
from typing import NamedTuple

from rulewright.probability.distribution import Distribution, TooLarge
from rulewright.runtime.dice import OPERATORS, Dice, bounded, matches, select
from rulewright.runtime.values import RuleError
from rulewright.syntax.notation import Formula, Step

CUT_OFF = 1e-12
"""An exploding pool is followed until less than this chance is left."""
_WORK = 2_000_000
_PACKED_BYTES = 750_000
_WEIGHT_BITS = 12_000
_SAMPLES = 100_000
_SAMPLED_DICE = 5_000_000
_TRIAL_ROLLS = 5


class _Odds(NamedTuple):
    weights: Mapping[int, int]
    out_of: int
    """More than the sum of the weights, after a cut-off."""


def distribution(dice: Dice, seed: int = 0) -> Distribution:
    """Exact where that is affordable, and otherwise an estimate that says so."""
    try:
        return computed(dice)
    except TooLarge:
        random, samples = Random(seed).random, min(_SAMPLES, max(_SAMPLED_DICE // _effort(dice), 2))
        totals = Counter(dice.roller(random) for _ in range(samples))
        return Distribution.of(totals, samples=samples)


def _effort(dice: Dice) -> int:
    """About how many dice one roll handles, with those rolled again, judged from a few rolls."""
    random, drawn = Random(0), itertools.count()

    def die(sides: int) -> int:
        next(drawn)
        return random.randint(1, sides)

    for _ in range(_TRIAL_ROLLS):
        dice.faces(die)
    passes = max((len(pool[3]) for pool in dice.pools), default=0)
    return max(next(drawn) // _TRIAL_ROLLS, 1) * max(passes, 1)


@lru_cache(maxsize=512)
def computed(dice: Dice) -> Distribution:
    """Exact, or cut off if dice explode. Raises `TooLarge` sooner than estimate."""
    weights, out_of = _formula(dice.formula)
    return Distribution(dict(sorted(weights.items())), 1 - Fraction(sum(weights.values()), out_of))


def _afford(work: float, most: int = _WORK) -> None:
    if work > most:
        raise TooLarge


def _formula(formula: Formula) -> _Odds:
    if formula[0] == "number":
        return _Odds({formula[1]: 1}, 1)
    if formula[0] == "pool":
        return _pool(formula[1], formula[2], formula[3])
    left, right, apply = _formula(formula[1]), _formula(formula[2]), OPERATORS[formula[0]]
    _afford(len(left.weights) * len(right.weights))
    _afford((left.out_of * right.out_of).bit_length(), _WEIGHT_BITS)
    weights: dict[int, int] = defaultdict(int)
    for a, first in left.weights.items():
        for b, second in right.weights.items():
            weights[apply(a, b)] += first * second
    bounded(max(map(abs, weights)))
    return _Odds(weights, left.out_of * right.out_of)


def _pool(count: int, sides: int, steps: Sequence[Step]) -> _Odds:
    if not count:
        return _Odds({0: 1}, 1)
    _afford(sides * (len(steps) + count))
    die, rest = _Odds(dict.fromkeys(range(1, sides + 1), 1), sides), list(steps)
    while rest and rest[0][0] not in ("k", "p", "e"):
        die = _changed(die, sides, rest.pop(0))
    if all(do in ("k", "p") and which not in "hl" for do, which, _ in rest):
        counted: dict[int, int] = defaultdict(int)
        for face, weight in die.weights.items():
            counted[face if all(select(step, [face]) for step in rest) else 0] += weight
        return _sum(_Odds(counted, die.out_of), count)
    if all(which in "hl" for _, which, _ in rest):
        return _ranked(die, count, _kept(count, rest))
    if len(rest) == 1:
        return _sum(_exploded(die, sides, rest[0], CUT_OFF / count), count)
    return _by_hands(die, count, rest)


def _changed(die: _Odds, sides: int, step: Step) -> _Odds:
    """One die after a minimum, a maximum or a reroll."""
    do, which, n = step
    weights: dict[int, int] = defaultdict(int)
    if do in ("mi", "ma"):
        for face, weight in die.weights.items():
            weights[max(face, n) if do == "mi" else min(face, n)] += weight
        return _Odds(weights, die.out_of)
    again = sum(weight for face, weight in die.weights.items() if matches(which, n, face))
    if not again:
        return die
    fresh = [face for face in range(1, sides + 1) if do == "ro" or not matches(which, n, face)]
    if not fresh:
        raise RuleError("these dice are rolled again without end")
    weights.update({f: w * len(fresh) for f, w in die.weights.items() if not matches(which, n, f)})
    for face in fresh:
        weights[face] += again
    return _Odds(weights, die.out_of * len(fresh))


def _exploded(die: _Odds, sides: int, step: Step, negligible: float) -> _Odds:
    """One die with all that it sets off."""
    _, which, n = step
    done = {face: w for face, w in die.weights.items() if not matches(which, n, face)}
    going = {face: w for face, w in die.weights.items() if matches(which, n, face)}
    if going and all(matches(which, n, face) for face in range(1, sides + 1)):
        raise RuleError("these dice explode without end")
    out_of, work = die.out_of, 0
    while sum(going.values()) / out_of > negligible:
        _afford(work := work + len(going) * sides + len(done))
        done = {total: weight * sides for total, weight in done.items()}
        out_of, before, going = out_of * sides, going, {}
        for face in range(1, sides + 1):
            into = going if matches(which, n, face) else done
            for total, weight in before.items():
                into[total + face] = into.get(total + face, 0) + weight
    return _Odds(done, out_of)


def _layout(die: _Odds, count: int, summed: int) -> tuple[int, int, int]:
    """The lowest face, the bytes for each coefficient, and how many coefficients there are."""
    _afford(count * math.log2(die.out_of), _WEIGHT_BITS)
    low, width = min(die.weights), (die.out_of**count).bit_length() // 8 + 1
    length = (max(die.weights) - low) * summed + 1
    _afford(width * length, _PACKED_BYTES)
    return low, width, length


def _unpacked(packed: int, lowest: int, width: int, length: int) -> dict[int, int]:
    data = packed.to_bytes(width * length, "little")
    weights = (int.from_bytes(data[i : i + width], "little") for i in range(0, len(data), width))
    return {total: weight for total, weight in enumerate(weights, lowest) if weight}


def _sum(die: _Odds, count: int) -> _Odds:
    if count == 1:
        return die
    low, width, length = _layout(die, count, count)
    faces = range(low, max(die.weights) + 1)
    data = b"".join(die.weights.get(face, 0).to_bytes(width, "little") for face in faces)
    packed = int.from_bytes(data, "little") ** count
    return _Odds(_unpacked(packed, low * count, width, length), die.out_of**count)


def _kept(count: int, steps: Sequence[Step]) -> range:
    """The positions, lowest die first, that keeps and drops leave."""
    kept = range(count)
    for do, which, n in steps:
        size = min(n, len(kept)) if do == "k" else max(len(kept) - n, 0)
        kept = kept[len(kept) - size :] if (which == "h") == (do == "k") else kept[:size]
    return kept


def _ranked(die: _Odds, count: int, kept: range) -> _Odds:
    """The sum of some positions. Faces are dealt out from the nearer end, until those are full."""
    if not kept:
        return _Odds({0: 1}, 1)
    low, width, length = _layout(die, count, len(kept))
    downward = count - kept.start < kept.stop
    start, stop = (count - kept.stop, count - kept.start) if downward else (kept.start, kept.stop)
    _afford(len(die.weights) * stop * stop * (1 + width * length / 2000))
    sums, result, others = {0: 1}, 0, die.out_of
    for face, weight in sorted(die.weights.items(), reverse=downward):
        others -= weight
        shift, before, sums = (face - low) * width * 8, sums, defaultdict(int)
        for dealt, packed in before.items():
            left, first = count - dealt, max(dealt, start)
            filling = (weight + others) ** left
            for showing in range(stop - dealt):
                ways = math.comb(left, showing) * weight**showing
                filling -= ways * others ** (left - showing)
                sums[dealt + showing] += packed * ways << shift * max(dealt + showing - first, 0)
            result += packed * filling << shift * (stop - first)
    return _Odds(_unpacked(result, low * len(kept), width, length), die.out_of**count)


def _by_hands(die: _Odds, count: int, steps: Sequence[Step]) -> _Odds:
    """Keeps by rank and by face together, the slow way: go through every sorted hand."""
    if any(do not in ("k", "p") for do, _, _ in steps):
        raise TooLarge
    _afford(count * len(die.weights), _WORK // 100)
    _afford(math.comb(count + len(die.weights) - 1, count) * count * len(steps))
    weights: dict[int, int] = defaultdict(int)
    for hand in itertools.combinations_with_replacement(die.weights, count):
        ways, kept = math.factorial(count), list(hand)
        for face, times in Counter(hand).items():
            ways = ways // math.factorial(times) * die.weights[face] ** times
        for step in steps:
            kept = select(step, kept)
        weights[sum(kept)] += ways
    return _Odds(weights, die.out_of**count)
