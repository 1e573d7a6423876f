"""Runs scenarios."""

from __future__ import annotations

from dataclasses import dataclass, field

from rulewright.compiler.program import Clause, Declaration, Node
from rulewright.runtime.chance import Chance, Seeded
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.trace import Step
from rulewright.testing import claims
from rulewright.testing.director import Director, Failure
from rulewright.testing.enumeration import odds_of

_SILENT = ("script", "defaults", "answer", "enter", "describe")


@dataclass
class Outcome:
    """What came of one scenario, over all of its rows."""

    scenario: Declaration
    failures: list[Failure] = field(default_factory=list)
    trace: list[Step] = field(default_factory=list)
    improvised: list[str] = field(default_factory=list)
    """In a lenient run: the dice that were seeded and the answers that were defaulted."""
    seen: set[tuple[str, int, int]] = field(default_factory=set)
    """With a covering engine: where each clause and statement that ran begins."""

    @property
    def passed(self) -> bool:
        return not self.failures


def run(engine: Engine, scenario: Declaration, lenient: bool = False, seed: int = 0) -> Outcome:
    """Leniently, leftovers are ignored, missing dice are seeded and missing answers defaulted.

    In a scenario that expects odds, dice that are not scripted take every value instead.
    """
    outcome = Outcome(scenario)
    run_case = _enumerated if "has odds" in scenario.uses else _played
    for case in scenario.clauses:
        if case.label and engine.tracing:
            outcome.trace.append(Step("step", f"row {case.label}"))
        one = run_case(engine, case, lenient, seed)
        row = f" (row {case.label})" if case.label else ""
        outcome.failures += [
            Failure(f.kind, f.message + row, f.line or scenario.line, f.expected, f.actual)
            for f in one.failures
        ]
        outcome.trace += one.trace
        outcome.improvised += [what for what in one.improvised if what not in outcome.improvised]
        outcome.seen |= one.seen | engine.seen_in_catalogue
    return outcome


def _played(engine: Engine, case: Clause, lenient: bool, seed: int) -> Outcome:
    game = Game(engine, Chance(), history=True)
    director = Director(game, Seeded(seed) if lenient else None)
    finished = all(play(director, case, step) for step in case.node.kids)
    failures = director.failures + (director.leftovers() if finished and not lenient else [])
    trace = game.tracer.steps if game.tracer else []
    return Outcome(case.declaration, failures, trace, director.improvised, game.seen)


def _enumerated(engine: Engine, case: Clause, lenient: bool, seed: int) -> Outcome:
    """Its trace is the steps and the figures found, since no one fall of the dice stands out."""
    odds = odds_of(engine, case, lenient, seed=seed)
    outcome = Outcome(case.declaration, odds.failures, [], odds.improvised, odds.seen)
    for (claim, line), found in odds.claimed.items():
        outcome.failures += filter(None, [claims.judge(claim, line, found)])
    finished = all(failure.kind == "expect" for failure in outcome.failures)
    for step in case.node.kids:
        outcome.trace += [Step("step", step.value)] * engine.tracing
        for node in (node for node in step.walk() if node.op == "odds"):
            if found_here := odds.claimed.get((tuple(node.value), node.span[0])):
                outcome.trace += [Step("expect", claims.describe(found_here), 1)] * engine.tracing
            elif finished:
                message = f"expect {node.value[0]}: no fall of the dice reaches this line"
                outcome.failures.append(Failure("script", message, node.span[0]))
    return outcome


def play(director: Director, case: Clause, step: Node) -> bool:
    """One step, as a transaction. False if the scenario cannot go on."""
    tracer = director.game.tracer
    first = (
        step.kids[0].kids[0] if step.kids[0].op == "block" and step.kids[0].kids else step.kids[0]
    )
    setting_up = first.op in _SILENT
    if tracer:
        tracer.depth = tracer.muted = 0
        director.say("step", step.value)
        tracer.depth, tracer.muted = 1, int(setting_up)
    if failure := director.perform(case, step):
        director.failures.append(failure)
    return failure is None
