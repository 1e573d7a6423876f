"""The odds of a scenario: its unscripted dice take every value, in the real interpreter.

Each step is replayed once for each way that its rolls can fall. States that come out equal are
merged before the next step, so the work adds up from step to step where it would have multiplied.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any

from rulewright import limits
from rulewright.compiler.program import Clause, Node
from rulewright.probability.branching import Branching, Negligible
from rulewright.probability.distribution import Distribution, TooLarge
from rulewright.probability.states import Start, State
from rulewright.runtime.chance import Chance, Seeded
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.natives import nearest
from rulewright.testing.director import Claim, Director, Failure, Script

BUDGET = 50_000
"""How many replays of a step an exact answer may take. A long step counts as several."""
_STEPS_A_REPLAY = 500
_TRIAL_SHARE, _HOPELESS = 50, 1e-6
"""A step is given up early if a fiftieth of the budget gets through less of it than this."""
_FEWEST_SAMPLES, _MOST_SAMPLES = 200, 10_000
_MOST_FAILURES = 5


@dataclass
class Odds:
    """What one case of a scenario comes to. After a failure other than `expect`, it has no odds."""

    observed: dict[str, Distribution] = field(default_factory=dict)
    """By label. A label that only some runs observe has its odds among those runs."""
    claimed: dict[tuple[Claim, int], Distribution] = field(default_factory=dict)
    """By expectation about odds, and its line."""
    failures: list[Failure] = field(default_factory=list)
    improvised: list[str] = field(default_factory=list)
    seen: set[tuple[str, int, int]] = field(default_factory=set)


def odds_of(
    engine: Engine, case: Clause, lenient: bool = True, budget: int = BUDGET, seed: int = 0
) -> Odds:
    """Exact within the budget, and past it an estimate from seeded runs."""
    try:
        return _Enumeration(engine, case, lenient, budget).run()
    except TooLarge:
        return _estimate(engine, case, lenient, budget, seed)


class _Broken(Exception):
    """A step was refused, or went wrong, for some fall of the dice."""


class _Tally:
    """Plays steps, and adds up what they observe and claim."""

    def __init__(self, engine: Engine, case: Clause, lenient: bool) -> None:
        self.engine, self.case, self.lenient = engine, case, lenient
        self.odds = Odds()
        self.weights: dict[Any, dict[Any, Any]] = defaultdict(lambda: defaultdict(int))
        self.unused: list[Failure] | None = None
        self.work = 0

    def director(self, dice: Chance) -> Director:
        game = Game(self.engine, Chance(), history=True)
        self.odds.seen |= game.seen
        game.seen = self.odds.seen
        if game.tracer:
            game.tracer.muted = 1
        director = Director(game, dice, self.lenient)
        director.improvised = self.odds.improvised
        return director

    def perform(self, director: Director, step: Node) -> None:
        try:
            failure = director.perform(self.case, step)
        finally:
            self.work += 1 + (limits.STEPS - director.game.steps) // _STEPS_A_REPLAY
        if failure:
            self.odds.failures.append(failure)
            raise _Broken

    def collect(self, director: Director, weight: Fraction | int) -> None:
        game, failures = director.game, self.odds.failures
        if game.table.observations:
            for label, value in game.table.observations:
                self.weights[label][value] += weight
            game.put(game.table, "observations", ())
        for claim, line, value in director.samples:
            self.weights[claim, line][value] += weight
        for failure in director.failures:
            if len(failures) < _MOST_FAILURES and all(f.line != failure.line for f in failures):
                failures.append(failure)
        director.samples.clear()
        director.failures.clear()

    def finish(self, director: Director) -> None:
        """A scripted die or answer is left over only if no fall of the dice uses it."""
        left = [] if self.lenient else director.leftovers()
        self.unused = left if self.unused is None else [f for f in self.unused if f in left]

    def result(self, lost: Fraction = Fraction(0), runs: int = 0) -> Odds:
        for key, weights in self.weights.items():
            mass = sum(weights.values())
            found = Distribution.of(weights, lost / min(mass + lost, 1), min(runs, int(mass)))
            if isinstance(key, str):
                self.odds.observed[key] = found
            else:
                self.odds.claimed[key] = found
        self.odds.failures += self.unused or []
        return self.odds


@dataclass
class _Branch:
    state: State
    script: Script
    weights: dict[int, int]
    """The numerator over each denominator. Whole numbers add far faster than fractions."""

    @cached_property
    def chance(self) -> Fraction:
        whole = lcm(*self.weights)
        return Fraction(sum(n * whole // out_of for out_of, n in self.weights.items()), whole)


class _Enumeration(_Tally):
    def __init__(self, engine: Engine, case: Clause, lenient: bool, budget: int) -> None:
        super().__init__(engine, case, lenient)
        self.budget = budget
        self.dice = Branching()
        self.lead = self.director(self.dice)

    def run(self) -> Odds:
        try:
            steps = self.opening(self.case.node.kids)
            script = self.lead.remaining()
            start = Start(self.lead.game, script)
            branches = [_Branch(start.state, script, {1: 1})]
            for i, step in enumerate(steps):
                branches = self.advance(start, branches, step, steps[i + 1 :])
        except _Broken:
            return self.odds
        for branch in branches:
            self.lead.resume(branch.script)
            self.finish(self.lead)
        return self.result(Fraction(1) - sum(branch.chance for branch in branches))

    def opening(self, steps: Sequence[Node]) -> Sequence[Node]:
        """Play the steps before the first unscripted roll for good. Gives the rest."""
        director, game = self.lead, self.lead.game
        for i, step in enumerate(steps):
            game.journal.clear()
            mark, script = game.mark(), director.remaining()
            next(self.dice.paths())
            self.replay(step)
            if self.dice.depth:
                game.rollback(mark)
                director.resume(script)
                return steps[i:]
            self.collect(director, 1)
        return ()

    def replay(self, step: Node) -> bool:
        """False if the path was cut off."""
        try:
            self.perform(self.lead, step)
        except Negligible:
            return False
        finally:
            if self.work > self.budget:
                raise TooLarge
        return True

    def advance(
        self, start: Start, branches: list[_Branch], step: Node, later: Sequence[Node]
    ) -> list[_Branch]:
        director, game, dice = self.lead, self.lead.game, self.dice
        arrivals = _Arrivals(director, start, later)
        for branch in branches:
            above, below = branch.chance.as_integer_ratio()
            with start.visiting(branch.state):
                mark, trial = game.mark(), self.work + self.budget // _TRIAL_SHARE
                for _ in dice.paths():
                    if self.work > trial and dice.path and dice.progress < _HOPELESS:
                        raise TooLarge
                    director.resume(branch.script)
                    if self.replay(step):
                        weight, out_of = above * dice.weight, below * dice.out_of
                        if game.table.observations or director.samples or director.failures:
                            self.collect(director, Fraction(weight, out_of))
                        arrivals.reached(branch.state).weights[out_of] += weight
                    game.rollback(mark)
        return list(arrivals.branches.values())


class _Arrivals:
    """The different states in which one step can end."""

    def __init__(self, director: Director, start: Start, later: Sequence[Node]) -> None:
        self.director, self.start = director, start
        # Of the history, only what a later step asks about tells states apart.
        nodes = [node for each in later for node in each.walk()]
        lasts = {n.value for n in nodes if n.op == "last"}
        counted = {head.value[0] for n in nodes if n.op == "happened" for head in n.kids[1:]}
        kind = director.game.engine.kind
        self.latest, self.every = (tuple(map(kind, sorted(keys))) for keys in (lasts, counted))
        self.branches: dict[Hashable, _Branch] = {}
        self._by_outcome: dict[Hashable, _Branch] = {}

    def reached(self, before: State) -> _Branch:
        """Where the path that was just played from `before` ends."""
        script = self.director.remaining()
        if before is not self.start.state or self.latest or self.every:
            return self._merged(before, script)
        outcome = script, self.start.outcome()
        try:
            found = self._by_outcome.get(outcome)
        except TypeError:  # A keyed field changed, and its values cannot be hashed.
            return self._merged(before, script)
        return found or self._by_outcome.setdefault(outcome, self._merged(before, script))

    def _merged(self, before: State, script: Script) -> _Branch:
        history = self.director.game.history or []
        past = [nearest(history, kind) for kind in self.latest]
        past += [event for event in history if isinstance(event, self.every)] if self.every else []
        key = script[0], script[2], self.start.key(before, (*script[1], *past))
        if key not in self.branches:
            self.branches[key] = _Branch(self.start.after(before), script, defaultdict(int))
        return self.branches[key]


def _estimate(engine: Engine, case: Clause, lenient: bool, budget: int, seed: int) -> Odds:
    tally, dice, runs = _Tally(engine, case, lenient), Seeded(seed), 0
    while runs < _FEWEST_SAMPLES or (runs < _MOST_SAMPLES and tally.work < max(budget, BUDGET)):
        director = tally.director(dice)
        try:
            for step in case.node.kids:
                tally.perform(director, step)
        except _Broken:
            return tally.odds
        tally.collect(director, 1)
        tally.finish(director)
        runs += 1
    return tally.result(runs=runs)
