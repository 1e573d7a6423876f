"""One run of a simulation, written out as a scenario with its dice, answers and result."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulewright.analysis.odds import reloaded
from rulewright.analysis.simulation import Improviser, Trial, dice_for, staged
from rulewright.compiler.program import Clause, Declaration, Program
from rulewright.diagnostics import InputError
from rulewright.packs.loader import LOOSE
from rulewright.runtime.chance import Chance
from rulewright.runtime.dice import Dice
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.trace import show
from rulewright.runtime.values import UNSET, Thing, attribute
from rulewright.syntax.tree import quoted
from rulewright.testing import runner
from rulewright.testing.director import dice_lines

_REWRITTEN = ("script", "expect", "happened", "odds")


class _Recorder(Improviser):
    """Rolls die by die, which draws from the seed exactly as whole totals do."""

    def __init__(self, game: Game, dice: Chance) -> None:
        super().__init__(game, dice)
        self.rolled: list[tuple[int, int]] = []

    def die(self, sides: int) -> int:
        face = super().die(sides)
        self.rolled.append((sides, face))
        return face

    def total(self, dice: Dice) -> int:
        return dice.total(self.die)

    def faces(self, dice: Dice) -> tuple[int, ...]:
        return dice.faces(self.die)


def record(trial: Trial, seed: int, run: int) -> str:
    """The text of a file that replays the run. It passes, unless the run itself went wrong."""
    loaded, engine, scenario, case = staged(trial)
    game = Game(engine, Chance(), history=True)
    director = _Recorder(game, dice_for(seed, run))
    before: dict[Thing, dict[str, Any]] = {}
    finished = True
    for step in case.node.kids:
        if not (finished := director.perform(case, step) is None):
            break
        before = {t: dict(vars(t)) for t in game.table.in_play} | before
    lines = loaded.program.sources[scenario.file].split("\n")
    first = lines[case.node.kids[0].span[0] - 1]
    indent = first[: len(first) - len(first.lstrip())] or "    "
    title = f"{scenario.name}, run {run} of seed {seed}"
    script, ending = _script(director), _ending(game, before) if finished else ()
    text = "\n".join(
        [
            *_fixtures(loaded.program, scenario),
            *(f"# {label}: {show(game, value)}" for label, value in game.table.observations),
            f"scenario {quoted(title)}:",
            *(indent + line for line in script),
            *_steps(lines, scenario, case, trial.row),
            *(indent + line for line in ending),
            "",
        ]
    )
    if finished and (scenario.is_fixture or scenario.pack == LOOSE):
        _verify(reloaded(loaded, {Path(scenario.file): text}).sound().program, title)
    return text


def _verify(program: Program, title: str) -> None:
    for scenario in program.of_kind("scenario"):
        if quoted(scenario.name) == quoted(title) and (
            failures := runner.run(Engine(program), scenario).failures
        ):
            raise InputError(
                f"This run cannot be written as a scenario: {failures[0].message}. "
                "Give its questions a `default`, or answer them in the scenario."
            )


def _fixtures(program: Program, scenario: Declaration) -> list[str]:
    """The rest of its file, less the scenarios, unless the pack already has all that."""
    if not (scenario.is_fixture or scenario.pack == LOOSE):
        return []
    lines: list[str | None] = [*program.sources[scenario.file].split("\n")]
    for other in program.of_kind("scenario", "probe"):
        if other.file == scenario.file:
            top = other.line - 1
            while top and (lines[top - 1] or "").startswith("#"):
                top -= 1
            lines[top : other.last_line] = [None] * (other.last_line - top)
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(line for line in lines if line is not None)).strip()
    return [text, ""] if text else []


def _script(director: _Recorder) -> Iterator[str]:
    yield from dice_lines(sorted(director.rolled, key=lambda die: die[0]))
    if director.unanswered:
        yield "answer defaults"
    for question, answer in director.unanswered:
        if question.default is UNSET:
            said = quoted(answer) if isinstance(answer, str) else show(director.game, answer)
            said = f"[{said}]" if isinstance(answer, tuple) else said
            words = max(re.split(r'["{}\\\n]', question.prompt), key=len)
            yield f'answer {said} to "{words}"'


def _steps(lines: list[str], scenario: Declaration, case: Clause, row: int) -> Iterator[str]:
    """Its steps as written, less dice and expectations, and with only the row that was run."""
    body = [n for n in range(scenario.line + 1, scenario.last_line + 1) if _says(lines[n - 1])]
    dropped = {number for number in body if lines[number - 1].split()[0] == "covers"}
    for step in case.node.kids:
        if step.kids[0].op in _REWRITTEN:
            dropped.update(range(step.span[0], step.span[2] + 1))
    for i, number in enumerate(body):
        if case.label and lines[number - 1].split()[0] == "rows":
            dropped |= set(body[i + 1 : i + 1 + len(scenario.clauses)]) - {body[i + 1 + row]}
    return (lines[number - 1] for number in body if number not in dropped)


def _says(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _ending(game: Game, before: dict[Thing, dict[str, Any]]) -> Iterator[str]:
    """An expectation for each number that changed, of each thing that the scenario names."""
    for name, thing in game.table.names.items():
        if not isinstance(thing, Thing) or thing not in before:
            continue
        fields = reversed(list(game.engine.symbols.fields(thing.key)))
        for field in {field.name: field for field in fields}.values():
            stored = attribute(field.slot)
            changed = vars(thing).get(stored) != before[thing].get(stored)
            if changed and field.type == "number" and not (field.key or field.modified):
                yield f"expect {name}.{field.name} == {vars(thing)[stored]}"
