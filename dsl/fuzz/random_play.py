"""Plays random legal actions, and checks what must hold after each one.

A fault prints its fight's seed and the lines that led to it. `--seed` with that number replays it.
"""

from __future__ import annotations

import gc
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from random import Random
from typing import Any, TypeVar

import click

import rulewright as rw
from fuzz.harness import Hang, require, time_limit
from rulewright.api import actions, transcript
from rulewright.api.ruleset import lines_of

FIGHT_STEPS = 150
RESTORE_EVERY = 30
INVARIANT = "each one in every creature where one.hp < 0 or one.hp > one.max_hp or one.temp_hp < 0"
_NAMES = ("ann", "bo", "cy", "di")
_GEAR = {"weapon": "wielding", "armor": "wearing", "item": "carrying"}
_SPELLS = {"pf2e": "spell dc 20, innate"}
"""How a game gives a creature spells, where it is not with `spells`."""
_ACTIONS_TRIED = 6
_ARGUMENTS_TRIED = 8
_WARM = 2000
_NUMBERS = (0, 1, 1, 2, 3, 5, 5, 10, 30, -5)
T = TypeVar("T")
Move = Callable[[rw.Game], rw.Result]


@cache
def entries(rules: rw.Ruleset, kind: str) -> list[str]:
    try:
        return rules.entries(kind)
    except rw.InputError:
        return []


class Fight:
    """Four creatures that act at random, first outside an encounter and then in one.

    A twin of the game is restored from a save every few steps. It is shown only the lines that
    stand: no refusal, no undone line, no listing and no reading. It must play and end the same.
    """

    def __init__(self, rules: rw.Ruleset, seed: int, counts: Counter[str] | None = None) -> None:
        self.rules = rules
        self.random = Random(seed)
        self.game, self.twin = rw.Game(rules, seed), rw.Game(rules, seed)
        self.counts = Counter[str]() if counts is None else counts
        self.base = lines_of(rules).loaded.packs[0].name
        self.forms = actions.forms(lines_of(rules).program)
        self.common = [name for name, form in self.forms.items() if not form.shape.granted_by]
        self.trace: list[rw.Step] = []
        self.lines: list[str] = []

    # Setting up

    def set_up(self) -> None:
        for i, name in enumerate(_NAMES):
            stock = (entries(self.rules, "creature"), [])[i % 3 == 0]
            fields: dict[str, object] = {"side": str(i % 2), "square": [i % 2, i // 2]}
            if not stock:
                fields |= {"hp": self.random.randint(5, 200), "level": self.random.randint(1, 20)}
            kind = self.random.choice(stock or ["creature"])
            self.run(f"given {name}: {kind}", lambda game: game.create(name, kind, fields))  # noqa: B023
            if name in self.game.names and (not stock or self.random.random() < 0.3):
                self.equip(name)

    def equip(self, name: str) -> None:
        def some(kind: str, most: int) -> list[str]:
            return self.some(entries(self.rules, kind), most)

        gear = [(word, e) for kind, word in _GEAR.items() for e in some(kind, 1 + (kind == "item"))]
        lines = [f"change {name}: {word} {e}" for word, e in gear if self.random.random() < 0.7]
        lines += [f"{name} gains {feature}" for feature in some("feature", 6)]
        spells = ", ".join(some("spell", 8))
        lines.append(f"change {name}: {_SPELLS.get(self.base, 'spells')} {spells}")
        for line in lines:
            with suppress(rw.CompileError):  # This game says it some other way.
                self.do(line)

    # Choosing

    def play(self, steps: int) -> None:
        with time_limit():
            self.set_up()
        peaceful = self.random.randrange(steps // 3 + 1)
        for step in range(steps):
            with time_limit():
                if step % RESTORE_EVERY == 0:
                    self.restore()
                if step == peaceful:
                    self.do("roll initiative")
                else:
                    self.step(step < peaceful)
        self.compare("the twin ended differently")

    def step(self, peaceful: bool) -> None:
        actor = self.game.read("game.current")
        if peaceful or self.random.random() < 0.05:
            actor = self.random.choice(_NAMES)
        acts = actor in self.game.names and self.random.random() < 0.9
        action = next(self.legal(actor), None) if acts else None
        if not action:
            self.do("1 minute pass" if peaceful else "next turn")
            return
        extras = (f for f in self.forms[action.name].optional if f.type.endswith("number"))
        needs = {f.name: f.type for f in extras if self.random.random() < 0.3} | dict(action.needs)
        more = {need: self.invent(type_) for need, type_ in needs.items()}
        if self.run(f"{action} {more or ''}", lambda game: game.act(action, **more)):
            self.counts[f"actions: {action.name}"] += 1
            if action.name == "cast":
                self.counts[f"spells: {action.arguments['spell']}"] += 1

    def legal(self, actor: str) -> Iterator[rw.Action]:
        """Spells and the actions that features grant often come first, for they are the rarest."""
        thing, draw = self.game._thing(actor), self.random.random()
        names = ["cast"] * (draw < 0.3 and "cast" in self.forms)
        if draw > 0.8:
            held = {key for each in (thing, *thing.attachments) for key in each.rules.lineage}
            names += self.some(
                [n for n, form in self.forms.items() if form.shape.granted_by in held]
            )
        for name in names + self.some(self.common, _ACTIONS_TRIED):
            if self.random.random() < 0.02:  # Trying every set of arguments is the slow part.
                yield from self.some(self.game.actions(actor, name))
            else:
                yield from actions.legal(self.game._core, thing, name, self.some)

    def some(self, items: list[T], most: int = _ARGUMENTS_TRIED) -> list[T]:
        return self.random.sample(items, min(len(items), most))

    def invent(self, type_: str) -> Any:
        if type_ == "list of number":
            return [self.random.randint(-1, 3), self.random.randint(-1, 3)]
        if type_.startswith("list of "):
            return [self.invent(type_.removeprefix("list of ")) for _ in range(2)]
        return {"text": "a word", "dice": "1d6"}.get(type_, self.random.choice(_NUMBERS))

    def reply(self, question: rw.Question) -> Move:
        self.counts["questions"] += 1
        if question.options:
            position = self.random.randrange(len(question.options))
            self.lines.append(f"  {question.prompt} {question.options[position]}")
            return lambda game: game.choose(position)
        answer = self.invent(question.type)
        self.lines.append(f"  {question.prompt} {answer}")
        return lambda game: game.answer(answer)

    # Playing and checking

    def do(self, line: str) -> None:
        self.run(line, lambda game: game.do(line))

    def run(self, line: str, start: Move) -> bool:
        """Whether it was allowed."""
        self.lines.append(line)
        self.counts["steps"] += 1
        moves = [start]
        try:
            results = [start(self.game)]
            while question := results[-1].question:
                moves.append(self.reply(question))
                results.append(moves[-1](self.game))
        except rw.Refusal as refusal:
            self.lines.append(f"  refused: {refusal}")
            self.counts["refusals"] += 1
            if self.random.random() < 0.1:  # Otherwise the next restore compares them.
                self.compare("a refusal changed the state")
            return False
        require(not self.game.read(INVARIANT), "hit points are out of their limits")
        if self.random.random() < 0.03:
            self.lines.append("undo")
            self.counts["undos"] += 1
            self.game.undo()
            return True
        self.trace += results[-1].steps
        for move, result in zip(moves, results, strict=True):
            require(move(self.twin) == result, "a restored game played differently")
            if result.question and self.random.random() < 0.1:
                self.twin = rw.Game.restore(self.rules, self.twin.save())
                self.counts["restores"] += 1
        return True

    def compare(self, problem: str) -> str:
        saved = self.game.save()
        require(self.twin.save() == saved, problem)
        return saved

    def restore(self) -> None:
        self.twin = rw.Game.restore(self.rules, self.compare("the twin ended differently"))
        self.counts["restores"] += 1

    def check_scenario(self) -> None:
        problems = transcript.failures(self.rules, self.game.scenario("a random fight"))
        require(not problems, f"its scenario fails: {problems[:1]}")


def summary(counts: Counter[str], faults: int) -> str:
    different = Counter(name.partition(":")[0] for name in counts if ":" in name)
    totals = [f"{n:,} {name}" for name, n in counts.items() if ":" not in name]
    totals += [f"{n:,} different {name}" for name, n in different.items()]
    return ", ".join([*totals, f"{faults} faults"])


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
        if counts["steps"] < _WARM:
            gc.freeze()  # The rules are most of the heap, and are never garbage.
        fight = Fight(rules, seed, counts)
        try:
            fight.play(FIGHT_STEPS)
            if scenarios:
                fight.check_scenario()
        except (Exception, Hang) as error:
            fault = f"{type(error).__name__}: {error}"[:300]
            kind = re.sub(rf"\b({'|'.join(_NAMES)})\b|`.*?`", "", fault)
            shown = fight.lines[-5:] if faults[kind] < 2 else fight.lines[-1:]
            click.echo("\n    ".join([f"seed {seed}: {fault}", *shown]))
            faults[kind] += 1
        seed += 1
        if seed % 20 == 0:
            click.echo(f"so far: {summary(counts, faults.total())}", err=True)
    click.echo(summary(counts, faults.total()))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
