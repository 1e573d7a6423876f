"""Runs scenarios."""

from __future__ import annotations

from dataclasses import dataclass, field

from rulewright.compiler.program import Clause, Declaration, Node, Program
from rulewright.runtime.chance import Chance, Seeded
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.trace import Step
from rulewright.runtime.values import Refusal, RuleError
from rulewright.testing.director import Director, Failure, ScriptError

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


def scenarios_of(program: Program, pack: str | None = None) -> list[Declaration]:
    """The scenarios of one pack, or of the pack and all its bases."""
    return [d for d in program.of_kind("scenario") if pack in (None, d.pack)]


def run(engine: Engine, scenario: Declaration, lenient: bool = False, seed: int = 0) -> Outcome:
    """Leniently, leftovers are ignored, missing dice are seeded and missing answers defaulted."""
    outcome = Outcome(scenario)
    for case in scenario.clauses:
        game = Game(engine, Chance(), history=True)
        director = Director(game, Seeded(seed) if lenient else None)
        if case.label:
            director.say("step", f"row {case.label}")
        finished = all(play(director, case, step) for step in case.node.kids)
        failures = director.failures + (director.leftovers() if finished and not lenient else [])
        row = f" (row {case.label})" if case.label else ""
        outcome.failures += [
            Failure(f.kind, f.message + row, f.line or scenario.line, f.expected, f.actual)
            for f in failures
        ]
        outcome.trace += game.tracer.steps if game.tracer else []
        outcome.improvised += [
            what for what in director.improvised if what not in outcome.improvised
        ]
        outcome.seen |= game.seen | engine.seen_in_catalogue
    return outcome


def play(director: Director, case: Clause, step: Node) -> bool:
    """One step, as a transaction. False if the scenario cannot go on."""
    game, tracer = director.game, director.game.tracer
    first = (
        step.kids[0].kids[0] if step.kids[0].op == "block" and step.kids[0].kids else step.kids[0]
    )
    setting_up = first.op in _SILENT
    if tracer:
        tracer.depth = tracer.muted = 0
        director.say("step", step.value)
        tracer.depth, tracer.muted = 1, int(setting_up)
    try:
        game.transact(lambda: game.engine.function(case, step)(game))
    except Refusal as refusal:
        director.say("refusal", f"refused: {refusal.reason}")
        failure = Failure(
            "refused", step.value, step.span[0], "it to be allowed", f'refused: "{refusal.reason}"'
        )
    except ScriptError as error:
        failure = Failure("script", error.message, step.span[0])
    except RuleError as error:
        failure = Failure("error", str(error), step.span[0])
    else:
        return True
    director.failures.append(failure)
    return False
