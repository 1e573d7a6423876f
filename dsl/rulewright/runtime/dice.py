"""Dice as values: they can be added, reshaped and inspected before anything is rolled."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

from rulewright import limits
from rulewright.runtime.values import RuleError
from rulewright.syntax.notation import Formula, Step, parse_dice

Die = Callable[[int], int]
"""Rolls one die with that many sides."""
Roller = Callable[[Callable[[], float]], int]
OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}
_LONGEST = 250
_ALL: WeakValueDictionary[Formula, Dice] = WeakValueDictionary()
_INTERNING = threading.Lock()


class Dice:
    """An immutable formula. Make one with `dice` or `parse`."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.pools = tuple(_pools(formula))
        self.count = sum(pool[1] for pool in self.pools)
        if self.count > limits.DICE or _size(formula) > _LONGEST:
            raise RuleError(f"a roll has at most {limits.DICE:,} dice and {_LONGEST} terms")

    def __reduce__(self) -> tuple[Callable[[Formula], Dice], tuple[Formula]]:
        return dice, (self.formula,)

    def __repr__(self) -> str:
        return _spell(self.formula)

    def total(self, die: Die) -> int:
        return _evaluate(self.formula, lambda pool: sum(roll_pool(pool, die)))

    def faces(self, die: Die) -> tuple[int, ...]:
        """The faces that count, in the order rolled."""
        return tuple(face for pool in self.pools for face in roll_pool(pool, die))

    @cached_property
    def roller(self) -> Roller:
        """`total`, compiled for a source of floats. It draws exactly as `total` does."""
        return _roller(self.formula)

    @cached_property
    def flat(self) -> int:
        """What is left when every die shows nothing."""
        return _evaluate(self.formula, lambda _: 0)

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """The lowest and highest totals, leaving explosions aside."""
        return _bounds(self.formula)


def dice(formula: Formula) -> Dice:
    """There is one Dice for each formula, so they compare and hash by identity."""
    with _INTERNING:
        return _ALL.get(formula) or _ALL.setdefault(formula, Dice(formula))


def parse(text: str) -> Dice:
    return dice(parse_dice(text))


@lru_cache(maxsize=4096)
def of(value: int | Dice) -> Dice:
    return value if isinstance(value, Dice) else dice(("number", value))


@lru_cache(maxsize=4096)
def combine(sign: str, first: int | Dice, second: int | Dice) -> Dice:
    a, b = of(first).formula, of(second).formula
    if a[0] == b[0] == "number":
        return of(bounded(OPERATORS[sign](a[1], b[1])))
    if sign == "+" and a[0] == "number":
        a, b = b, a
    if sign in "+-" and b[0] == "number":
        amount = OPERATORS[sign](0, b[1])
        if a[0] in "+-" and a[2][0] == "number":
            a, amount = a[1], OPERATORS[a[0]](amount, a[2][1])
        return dice(("+" if amount > 0 else "-", a, ("number", abs(amount))) if amount else a)
    return dice((sign, a, b))


@lru_cache(maxsize=4096)
def pool(count: int, sides: int) -> Dice:
    if not 0 <= sides <= limits.SIDES:
        raise RuleError(f"a die has 1 to {limits.SIDES:,} sides, not {sides}")
    return dice(("pool", count, sides, ())) if count > 0 and sides else of(0)


@lru_cache(maxsize=4096)
def reshape(value: Dice, times: int = 1, sides: int = 0, step: Step | None = None) -> Dice:
    """Every pool with its dice multiplied, resized, or given one more step."""

    def changed(formula: Formula) -> Formula:
        if formula[0] == "number":
            return formula
        if formula[0] != "pool":
            return (formula[0], changed(formula[1]), changed(formula[2]))
        made = pool(formula[1] * times, sides or formula[2]).formula
        steps = [(do, which, n * times if which in "hl" else n) for do, which, n in formula[3]]
        steps = sorted(steps + ([step] if step else []), key=lambda s: s[0] in "kp")
        return (*made[:3], tuple(steps)) if made[0] == "pool" else made

    return dice(changed(value.formula))


def bounded(number: int) -> int:
    if abs(number) < limits.INTEGER:
        return number
    raise RuleError(f"a number went past the limit of {limits.INTEGER:,}")


def matches(which: str, n: int, face: int) -> bool:
    return face < n if which == "<" else face > n if which == ">" else face == n


def roll_pool(formula: Formula, die: Die) -> Sequence[int]:
    _, count, sides, steps = formula
    faces = [die(sides) for _ in range(count)]
    for step in steps:
        faces = _apply(step, faces, lambda: die(sides))
    return faces


def select(step: Step, faces: list[int]) -> list[int]:
    """The faces that a keep or drop step leaves."""
    do, which, n = step
    if which in "hl":
        ranked = sorted(range(len(faces)), key=faces.__getitem__, reverse=which == "h")
        chosen = set(ranked[:n])
        return [face for i, face in enumerate(faces) if (i in chosen) == (do == "k")]
    return [face for face in faces if matches(which, n, face) == (do == "k")]


def _apply(step: Step, faces: list[int], again: Callable[[], int]) -> list[int]:
    do, which, n = step
    if do in ("k", "p"):
        return select(step, faces)
    if do in ("mi", "ma"):
        return [max(face, n) if do == "mi" else min(face, n) for face in faces]
    if do == "ro":
        return [again() if matches(which, n, face) else face for face in faces]
    i = rolled = 0
    while i < len(faces):
        if matches(which, n, faces[i]):
            if (rolled := rolled + 1) > 10 * limits.DICE:
                raise RuleError(f"a roll went on for more than {10 * limits.DICE:,} dice")
            if do == "rr":
                faces[i] = again()
                continue
            faces.append(again())
        i += 1
    return faces


def _pools(formula: Formula) -> Iterator[Formula]:
    if formula[0] == "pool":
        yield formula
    elif formula[0] != "number":
        yield from _pools(formula[1])
        yield from _pools(formula[2])


def _size(formula: Formula) -> int:
    if formula[0] in OPERATORS:
        return _size(formula[1]) + _size(formula[2])
    return 1 + (len(formula[3]) if formula[0] == "pool" else 0)


def _evaluate(formula: Formula, total: Callable[[Formula], int]) -> int:
    if formula[0] == "pool":
        return total(formula)
    if formula[0] == "number":
        return int(formula[1])
    return bounded(
        OPERATORS[formula[0]](_evaluate(formula[1], total), _evaluate(formula[2], total))
    )


def _bounds(formula: Formula) -> tuple[int, int]:
    if formula[0] == "number":
        return formula[1], formula[1]
    if formula[0] != "pool":
        lefts, (low, high) = _bounds(formula[1]), _bounds(formula[2])
        rights = {low, high}
        if formula[0] == "/":
            rights = (rights | {n for n in (-1, 1) if low <= n <= high}) - {0} or {0}
        corners = [OPERATORS[formula[0]](a, b) for a in lefts for b in rights]
        return bounded(min(corners)), bounded(max(corners))
    _, count, sides, steps = formula
    # Each step treats alike the faces between two that steps name, so these stand for them all.
    fresh = {1, sides} | {f for *_, n in steps for f in (n - 1, n, n + 1) if 1 <= f <= sides}
    faces, fewest = fresh, count
    for do, which, n in steps:
        if do in ("mi", "ma"):
            faces = {max(face, n) if do == "mi" else min(face, n) for face in faces}
        elif do in ("rr", "ro") and any(matches(which, n, face) for face in faces):
            faces = {face for face in faces | fresh if do == "ro" or not matches(which, n, face)}
        elif which in "hl":
            fewest, count = (min(c, n) if do == "k" else max(c - n, 0) for c in (fewest, count))
        elif do in "kp":
            kept = set(select((do, which, n), list(faces)))
            faces, fewest = kept, fewest if kept == faces else 0
    return fewest * min(faces, default=0), count * max(faces, default=0)


def _roller(formula: Formula) -> Roller:
    if formula[0] == "number":
        return lambda _: formula[1]
    if formula[0] != "pool":
        left, right, apply = _roller(formula[1]), _roller(formula[2]), OPERATORS[formula[0]]
        if formula[0] in "+-" and formula[2][0] == "number":
            amount = apply(0, formula[2][1])
            return lambda random: left(random) + amount
        return lambda random: bounded(apply(left(random), right(random)))
    _, count, sides, steps = formula
    each = range(count)
    if not steps:
        if count == 1:
            return lambda random: int(random() * sides) + 1
        if count == 2:
            return lambda random: int(random() * sides) + int(random() * sides) + 2
        return lambda random: sum([int(random() * sides) for _ in each], count)
    if count == 2 and steps in ((("k", "h", 1),), (("k", "l", 1),)):
        pick = max if steps[0][1] == "h" else min
        return lambda random: int(pick(random(), random()) * sides) + 1
    if len(steps) == 1 and steps[0][1] in "hl":
        do, which, n = steps[0]
        kept = min(n, count) if do == "k" else max(count - n, 0)
        part = slice(count - kept, None) if (which == "h") == (do == "k") else slice(kept)
        return lambda random: sum(sorted([int(random() * sides) for _ in each])[part], kept)
    return lambda random: sum(roll_pool(formula, lambda n: int(random() * n) + 1))


def _spell(formula: Formula, inside: str = "") -> str:
    if formula[0] == "number":
        return str(formula[1])
    if formula[0] == "pool":
        steps = "".join(f"{do}{which.strip('=')}{n}" for do, which, n in formula[3])
        return f"{formula[1]}d{formula[2]}{steps}"
    sign = formula[0]
    left = _spell(formula[1], "+-" if sign in "*/" else "")
    text = f"{left} {sign} {_spell(formula[2], {'+': '', '-': '+-'}.get(sign, '+-*/'))}"
    return f"({text})" if sign in inside else text
