"""Plays random legal actions, and checks what must hold after each one.

    python dsl/fuzz/random_play.py srd5 --steps 100000 --seed 1

A fault prints its fight's seed and the lines that led to it. `--seed` with that number replays it.
"""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from random import Random
from typing import Any

import click

import rulewright as rw
from rulewright.api import actions, transcript
from rulewright.api.ruleset import lines_of

FIGHT_STEPS = 60
CHECK_EVERY = 10
INVARIANT = "each one in every creature where one.hp < 0 or one.hp > one.max_hp or one.temp_hp < 0"
_GEAR = {"weapon": "wielding", "armor": "wearing", "item": "carrying"}
_KNOWN = {"feature": "gains", "feat": "gains", "spell": "spells"}


class Fault(Exception):
    """Something that must always hold did not."""


def state(game: rw.Game) -> Any:
    return json.loads(game.save())["state"]


class Fight:
    """Four creatures, from the catalogue where it has some, acting at random."""

    def __init__(self, rules: rw.Ruleset, seed: int, counts: Counter[str] | None = None) -> None:
        self.rules = rules
        self.random = Random(seed)
        self.game = rw.Game(rules, seed)
        self.counts = Counter[str]() if counts is None else counts
        self.trace: list[rw.Step] = []
        self.lines: list[str] = []
        self.checking = False

    def entries(self, kind: str) -> list[str]:
        try:
            return self.rules.entries(kind)
        except rw.InputError:
            return []

    def set_up(self) -> None:
        pick = self.random.choice
        for i, name in enumerate(("ann", "bo", "cy", "di")):
            stock = self.entries("creature") if i % 2 else []
            fields: dict[str, object] = {"side": str(i % 2), "square": [i % 2, i // 2]}
            fields |= {} if stock else {"hp": self.random.randint(5, 60)}
            kind = pick(stock) if stock else "creature"
            self.run(f"given {name}", lambda game: game.create(name, kind, fields))  # noqa: B023
            if name in self.game.names and not stock:
                self.equip(name)
        self.do("roll initiative")

    def equip(self, name: str) -> None:
        lines = [(word, kind) for kind, word in _GEAR.items() if self.random.random() < 0.6]
        lines += [(word, kind) for kind, word in _KNOWN.items()] * 3
        for word, kind in lines:
            if stock := self.entries(kind):
                line = f"{word} {self.random.choice(stock)}"
                with suppress(rw.CompileError):  # This game says it some other way.
                    self.do(f"{name} {line}" if word == "gains" else f"change {name}: {line}")

    def play(self, steps: int) -> None:
        self.set_up()
        for step in range(steps):
            self.checking = step % CHECK_EVERY == 0
            self.step()

    def step(self) -> None:
        actor = self.game.read("game.current")
        acts = actor in self.game.names and self.random.random() < 0.8
        names = sorted(actions.forms(lines_of(self.rules).program)) if acts else []
        self.random.shuffle(names)
        legal = next(filter(None, (self.game.actions(actor, name) for name in names)), None)
        if not legal:
            self.do("next turn")
            return
        action = self.random.choice(legal)
        more = {need: self.invent(type_) for need, type_ in action.needs.items()}
        self.counts[f"action {action.name}"] += 1
        self.run(f"{action} {more or ''}", lambda game: game.act(action, **more))

    def invent(self, type_: str) -> Any:
        if type_.startswith("list of "):
            return [self.invent(type_.removeprefix("list of ")) for _ in range(2)]
        return {"text": "a word", "dice": "1d6"}.get(type_, self.random.randint(0, 5))

    def do(self, line: str) -> None:
        self.run(line, lambda game: game.do(line))

    def run(self, line: str, start: Callable[[rw.Game], rw.Result]) -> None:
        self.lines.append(line)
        self.counts["steps"] += 1
        before = state(self.game)
        try:
            result = self.both(start)
            while question := result.question:
                self.counts["questions"] += 1
                result = self.both(self.reply(question))
        except rw.Refusal:
            self.counts["refusals"] += 1
            self.require(state(self.game) == before, "a refusal changed the state")
            return
        self.trace += result.steps
        self.require(not self.game.read(INVARIANT), "hit points are out of their limits")
        if self.checking and self.random.random() < 0.3:
            self.game.undo()
            self.lines.append("undo")
            self.counts["undos"] += 1
            self.require(state(self.game) == before, "undo did not restore the state")

    def reply(self, question: rw.Question) -> Callable[[rw.Game], rw.Result]:
        if question.options:
            position = self.random.randrange(len(question.options))
            self.lines.append(f"  {question.prompt} {question.options[position]}")
            return lambda game: game.choose(position)
        answer = self.invent(question.type)
        self.lines.append(f"  {question.prompt} {answer}")
        return lambda game: game.answer(answer)

    def both(self, move: Callable[[rw.Game], rw.Result]) -> rw.Result:
        """Now and then, a copy restored from a save must do just as the game does."""
        if not self.checking:
            return move(self.game)
        twin = rw.Game.restore(self.rules, self.game.save())
        self.counts["restores"] += 1
        result = move(self.game)
        self.require(move(twin) == result, "a restored game played differently")
        self.require(twin.save() == self.game.save(), "a restored game ended differently")
        return result

    def check_scenario(self) -> None:
        problems = transcript.failures(self.rules, self.game.scenario("a random fight"))
        self.require(not problems, f"its scenario fails: {problems[:1]}")

    def require(self, holds: bool, problem: str) -> None:
        if not holds:
            raise Fault(problem)


@click.command()
@click.argument("pack")
@click.option("--steps", default=1000, help="How many lines to play in all.")
@click.option("--seed", default=0, help="The first fight's seed. Each later one adds 1.")
@click.option("--scenarios", is_flag=True, help="Also replay each fight as a scenario (slow).")
def main(pack: str, steps: int, seed: int, scenarios: bool) -> None:
    try:
        rules = rw.load(pack)
    except (rw.InputError, rw.CompileError) as error:
        raise click.ClickException(str(error)) from None
    counts, faults = Counter[str](), Counter[str]()
    while counts["steps"] < steps:
        fight = Fight(rules, seed, counts)
        try:
            fight.play(FIGHT_STEPS)
            if scenarios:
                fight.check_scenario()
        except Exception as error:
            fault = f"{type(error).__name__}: {error}"
            if fault not in faults:
                click.echo("\n    ".join([f"seed {seed}: {fault}", *fight.lines[-5:]]))
            faults[fault] += 1
        seed += 1
    tried = [name for name in counts if name.startswith("action ")]
    totals = [f"{n:,} {name}" for name, n in counts.items() if name not in tried]
    click.echo(", ".join([*totals, f"{len(tried)} different actions", f"{faults.total()} faults"]))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
