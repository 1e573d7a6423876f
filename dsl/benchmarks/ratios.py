"""The seven ratios, each with its target."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from fractions import Fraction
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import d20
import icepool

from benchmarks.timing import Pair, Work, race, rulewright
from rulewright.compiler.program import Clause
from rulewright.packs.loader import load
from rulewright.packs.manifest import find_pack
from rulewright.probability import branching
from rulewright.probability.dice import computed
from rulewright.probability.distribution import Distribution
from rulewright.runtime.chance import Chance, Seeded
from rulewright.runtime.dice import parse
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.testing.director import Director
from rulewright.testing.enumeration import odds_of

ATTACK = Path(__file__).with_name("attack.rules")
FIGHT = Path(__file__).parents[2] / "examples" / "fights" / "ambush.rules"
_UNRELATED = (
    "condition hex_{n}:\n    on attack by bearer: -1\n",
    "weapon blade_{n}, damage 1d8 slashing\n",
    "feature knack_{n}:\n    on damage by bearer: add 1d4 fire\n",
    "event omen_{n}\n",
    "rule heed_{n}:\n    on omen_{n}: cancel\n",
)


def dice() -> Pair:
    texts = ("1d20+5", "2d20kh1+7", "8d6", "4d6kh3")
    ours, theirs = [parse(text) for text in texts], [d20.parse(text) for text in texts]
    total = Seeded(0).total
    return race(
        lambda: [total(roll) for roll in ours],
        lambda: [d20.roll(roll).total for roll in theirs],
        500,
    )


def _staged(*others: Path) -> tuple[Engine, Clause]:
    program = load("srd5", loose=[ATTACK, *others], scenarios=False).sound().program
    (probe,) = (probe for probe in program.of_kind("probe") if probe.file == str(ATTACK))
    return Engine(program), probe.clauses[0]


def _attacker(engine: Engine, case: Clause) -> Work:
    game = Game(engine, Chance(), history=True)
    director = Director(game, Seeded(0), lenient=False)
    *setup, swing, _ = case.node.kids
    for step in setup:
        director.perform(case, step)

    def attack() -> None:
        game.history = []
        if failure := director.perform(case, swing):
            raise RuntimeError(failure)

    return attack


def attack() -> Pair:
    to_hit, plain, critical = map(d20.parse, ("2d20kh1+7", "2d6+4", "4d6+4"))

    def dice_alone() -> object:
        total = d20.roll(to_hit).total
        return total >= 15 and d20.roll(critical if total == 27 else plain).total

    return race(_attacker(*_staged()), dice_alone, 1000)


def _require_equal(ours: Distribution, theirs: Any) -> None:
    if ours.chances != {value: Fraction(n, theirs.denominator()) for value, n in theirs.items()}:
        raise RuntimeError("the two sides give different distributions")


def _cold() -> None:
    computed.cache_clear()
    branching.totals.cache_clear()


def odds() -> Pair:
    engine, case = _staged()

    def ours() -> Distribution:
        _cold()
        return odds_of(engine, case).observed["damage"]

    def theirs() -> Any:
        d6 = icepool.Die(range(1, 7))

        def damage(face: int) -> Any:
            return (4 @ d6 + 4) // 2 if face == 20 else (2 @ d6 + 4) // 2 if face >= 8 else 0

        return icepool.Die(range(1, 21)).highest(2).map(damage)

    _require_equal(ours(), theirs())
    return race(ours, theirs, 3)


def odds_dice() -> Pair:
    def ours() -> list[Distribution]:
        _cold()
        return [computed(parse("40d6")), computed(parse("20d10kh5"))]

    def theirs() -> list[Any]:
        # New dice and a new evaluator, since icepool keeps its caches on those.
        best = icepool.Die(range(1, 11)).pool(20).highest(5)
        return [40 @ icepool.Die(range(1, 7)), icepool.evaluator.SumEvaluator().evaluate(best)]

    for mine, other in zip(ours(), theirs(), strict=True):
        _require_equal(mine, other)
    return race(ours, theirs)


def scaling() -> Pair:
    engine, case = _staged()
    groups = range(10 * len(engine.program.declarations) // len(_UNRELATED) + 1)
    with TemporaryDirectory() as folder:
        files = {Path(folder).resolve() / f"unrelated_{n}.rules": n for n in groups[::100]}
        for file, first in files.items():
            texts = (text.format(n=n) for n in groups[first : first + 100] for text in _UNRELATED)
            file.write_text("\n".join(texts), "utf-8")
        return race(_attacker(*_staged(*files)), _attacker(engine, case), 1000)


def warm_check(name: str = "pf2e") -> Pair:
    pack, edits = find_pack(name), count(1)
    with TemporaryDirectory() as folder:
        copy, cache = Path(folder) / name, Path(folder) / "cache"
        shutil.copytree(pack.root, copy)
        shutil.copytree(pack.proof, copy, dirs_exist_ok=True)
        files = sorted(find_pack(copy).rule_files(), key=lambda file: file.stat().st_size)
        edited = files[len(files) // 2]
        text = edited.read_text("utf-8")

        def warm() -> None:
            edited.write_text(f"{text}\n## An edit.\nrule edit_{next(edits)}\n", "utf-8")
            rulewright("check", copy, cache=cache)

        def cold() -> None:
            shutil.rmtree(cache, ignore_errors=True)
            rulewright("check", copy, cache=cache)

        baseline, ours = race(cold, warm, rounds=2)
        return ours, baseline


def parallel(runs: int = 1000) -> Pair:
    with TemporaryDirectory() as folder:

        def simulate(jobs: int, runs: int = runs) -> None:
            options = ("--pack", "srd5", "--runs", runs, "--jobs", jobs)
            rulewright("simulate", FIGHT, *options, cache=Path(folder))

        simulate(1, runs=1)
        return race(lambda: simulate(2), lambda: simulate(1), rounds=4)


RATIOS: dict[str, tuple[Callable[[], Pair], float]] = {
    "dice": (dice, 0.1),
    "attack": (attack, 1.5),
    "odds": (odds, 4.0),
    "odds_dice": (odds_dice, 1.0),
    "scaling": (scaling, 1.2),
    "warm_check": (warm_check, 0.15),
    "parallel": (parallel, 0.65),
}
