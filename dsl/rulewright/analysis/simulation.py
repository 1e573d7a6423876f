"""Plays one scenario many times with seeded dice, and adds up what it observes.

A run depends only on the seed and its own number, and the sums are whole numbers, so the result is
the same however the runs are shared out.
"""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from rulewright.analysis.odds import Unplayable
from rulewright.compiler.fingerprint import digest
from rulewright.compiler.program import Clause, Declaration, Program
from rulewright.diagnostics import InputError
from rulewright.packs.loader import Loaded
from rulewright.packs.manifest import find_pack
from rulewright.probability.distribution import Distribution, spell
from rulewright.runtime.chance import Chance, Question, Seeded
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.trace import show
from rulewright.testing.director import Director
from rulewright.testing.selection import select

_BATCHES, _LARGEST_BATCH = 64, 200
_IN_FLIGHT = 256


@dataclass(frozen=True)
class Trial:
    """One row of one scenario, as plain data that another process can load for itself."""

    file: str
    pack: str | None
    key: str
    title: str
    row: int
    row_label: str
    digest: str


@dataclass
class Tally:
    """Its size depends on how many different values there are, not on how many runs."""

    runs: int = 0
    values: dict[str, Counter[Any]] = field(default_factory=lambda: defaultdict(Counter))
    defaulted: Counter[str] = field(default_factory=Counter)
    """Each question that nothing answered, with the answer that it got, and in how many runs."""
    open_to: set[tuple[str, str]] = field(default_factory=set)
    """Who had which action. Nobody is named for an action that is open to all."""
    used: set[tuple[str, str]] = field(default_factory=set)

    def add(self, other: Tally) -> None:
        self.runs += other.runs
        for label, counts in other.values.items():
            self.values[label].update(counts)
        self.defaulted.update(other.defaulted)
        self.open_to |= other.open_to
        self.used |= other.used


@dataclass(frozen=True)
class Simulation:
    trial: Trial
    pack: str
    seed: int
    runs: int
    results: dict[str, Distribution]
    """By the label that it was observed under."""
    defaulted: dict[str, int]
    unused: dict[str, list[str]]
    """Actions that no run took, by who had them. Those open to all are under the empty name."""

    def as_json(self) -> dict[str, Any]:
        return {
            "scenario": self.trial.title,
            "row": self.trial.row_label,
            "pack": self.pack,
            "seed": self.seed,
            "runs": self.runs,
            "results": {label: _as_json(found) for label, found in self.results.items()},
            "not_modelled": {"defaulted": self.defaulted, "unused_actions": self.unused},
        }


def _as_json(found: Distribution) -> dict[str, Any]:
    shares = {
        spell(value): {
            "count": count,
            "rate": count / found.total,
            "interval": list(found.interval(value)),
        }
        for value, count in found.weights.items()
    }
    data: dict[str, Any] = {"type": found.sort, "observations": found.total, "values": shares}
    if found.sort != "text":
        mean = float(found.mean)
        around = (mean - found.margin, mean + found.margin)
        data |= {
            "mean": mean,
            "interval": list(found.interval(True) if found.sort == "truth" else around),
        }
    return data


def trials(file: str, pack: str | None = None, keyword: str = "") -> list[Trial]:
    """Each row of each scenario or probe in a file, with paths that other processes can use."""
    if not Path(file).is_file():
        raise InputError(f"{file} is not a file. Name a .rules file that holds a fight.")
    file = str(Path(file).resolve())
    pack = pack and str(find_pack(pack).root)
    program = _fresh(file, pack).program
    return [
        Trial(file, pack, scenario.key, scenario.name, row, case.label, _digest(program))
        for scenario in program.of_kind("scenario", "probe")
        if scenario.file == file and keyword.lower() in scenario.name.lower()
        for row, case in enumerate(scenario.clauses)
    ]


def _fresh(file: str, pack: str | None) -> Loaded:
    return select([file], pack)[0].loaded.sound()


def _digest(program: Program) -> str:
    return digest(*program.sources.values())


@lru_cache(maxsize=4)
def _stage(file: str, pack: str | None, expected: str) -> tuple[Loaded, Engine]:
    loaded = _fresh(file, pack)
    if _digest(loaded.program) != expected:
        raise InputError(f"{file} or its pack changed during the simulation. Run it again.")
    return loaded, Engine(loaded.program)


def staged(trial: Trial) -> tuple[Loaded, Engine, Declaration, Clause]:
    """Each process compiles a trial once."""
    loaded, engine = _stage(trial.file, trial.pack, trial.digest)
    scenario = loaded.program.definitions[trial.key].original
    return loaded, engine, scenario, scenario.clauses[trial.row]


class Improviser(Director):
    """Notes each question that the script has no answer for, with the answer that it gets."""

    def __init__(self, game: Game, dice: Chance) -> None:
        super().__init__(game, dice)
        self.seeded = False
        self.unanswered: list[tuple[Question, Any]] = []

    def answer(self, question: Question) -> Any:
        waiting = len(self.answers)
        answer = super().answer(question)
        if len(self.answers) == waiting:
            self.unanswered.append((question, answer))
        return answer


def dice_for(seed: int, run: int) -> Seeded:
    return Seeded(f"{seed}/{run}")


def play_batch(trial: Trial, seed: int, runs: range) -> Tally:
    """The job that an executor is given."""
    _, engine, scenario, case = staged(trial)
    tally = Tally(len(runs))
    for run in runs:
        game = Game(engine, Chance(), history=True)
        director = Improviser(game, dice_for(seed, run))
        for step in case.node.kids:
            if failure := director.perform(case, step):
                raise Unplayable.at(scenario, failure, f"in run {run} of seed {seed}, ")
        for label, value in game.table.observations:
            tally.values[label][value] += 1
        asked = {f'"{q.prompt}" {show(game, answer)}' for q, answer in director.unanswered}
        tally.defaulted.update(asked)
        _note_actions(game, tally)
    return tally


@lru_cache(maxsize=4)
def _actions(engine: Engine) -> dict[str, list[str]]:
    """By the entry that grants them. An action that others are based on is left out."""
    shapes = [shape for shape in engine.symbols.shapes.values() if shape.sort == "action"]
    bases, found = {shape.parent for shape in shapes}, defaultdict(list)
    for shape in shapes:
        if shape.key not in bases and not engine.removed(shape.key):
            found[shape.granted_by].append(shape.name)
    return dict(found)


def _note_actions(game: Game, tally: Tally) -> None:
    actions = _actions(game.engine)
    tally.open_to.update(("", name) for name in actions.get("", ()))
    names = {thing: show(game, thing) for thing in game.table.in_play}
    for who, name in names.items():
        keys = {key for thing in (who, *who.attachments) for key in thing.rules.lineage}
        tally.open_to.update((name, action) for key in keys for action in actions.get(key, ()))
    for event in game.history or ():
        if event.rules.is_action and event.actor:
            shape = event.rules.shape
            tally.used.add((names.get(event.actor, "") if shape.granted_by else "", shape.name))


def _tallies(trial: Trial, seed: int, runs: int, executor: Executor | None) -> Iterator[Tally]:
    size = min(max(runs // _BATCHES, 1), _LARGEST_BATCH)
    batches = (range(first, min(first + size, runs + 1)) for first in range(1, runs + 1, size))
    if executor is None:
        yield from (play_batch(trial, seed, batch) for batch in batches)
        return
    # Results are taken in order, so that labels and the first failure do not depend on timing.
    pending: deque[Future[Tally]] = deque()
    try:
        for batch in batches:
            pending.append(executor.submit(play_batch, trial, seed, batch))
            if len(pending) == _IN_FLIGHT:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def simulate(
    trial: Trial,
    runs: int = 1000,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Callable[[int], object] = int,
) -> Simulation:
    """Runs are numbered from 1. `progress` is told how many more have finished."""
    loaded, total = staged(trial)[0], Tally()
    for tally in _tallies(trial, seed, runs, executor):
        total.add(tally)
        progress(tally.runs)
    results = {
        label: Distribution.of(counts, samples=counts.total())
        for label, counts in total.values.items()
    }
    asked = sorted(total.defaulted.items(), key=lambda item: (-item[1], item[0]))
    unused: dict[str, list[str]] = defaultdict(list)
    for who, action in sorted(total.open_to - total.used):
        unused[who].append(action)
    return Simulation(trial, loaded.pack.name, seed, total.runs, results, dict(asked), dict(unused))
