"""Saved games: each is refused, or gives a game that can be read, played and saved again."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

import rulewright as rw
from fuzz.harness import require
from fuzz.mutations import NUMBERS, JsonMutator
from rulewright.api.ruleset import lines_of
from rulewright.compiler.symbols import LIST, element

_EXPLAINED = (rw.Refusal, rw.RuleError, rw.InputError, rw.CompileError)
_STORY = """
given ann: player with hp 30, level 5, wielding longsword, wearing chain_mail, square [0, 0]
given bo: goblin with side "goblins", square [1, 0]
ann uses grapple on bo
roll initiative
bo becomes poisoned for 12 seconds
let knack = 4d6ro1kh3 - 2
let idea: action = ann attacks bo
let both = [ann, bo]
let word = "hello"
let blade = longsword
observe bo.hp as "hp"
dice d20: 3, 18
"""
_LATER = ("next turn", "ann attacks bo", "bo takes roll knack fire", "perform idea", "bo dodges")
_MOST_ANSWERS = 20


class Target:
    """A save has no checksum. Its digest is of the rules, so a damaged state gets past it."""

    def __init__(self, scratch: Path) -> None:
        self.rules, self.saves = rw.load("srd5"), list[str]()
        game = rw.Game(self.rules, 1, physical_dice=True)
        for line in _STORY.strip().split("\n"):
            game.do(line)
            while question := game.question:
                self.saves.append(game.save())
                game.choose(0) if question.options else game.answer()
            self.saves.append(game.save())
        symbols = lines_of(self.rules).symbols
        self.names = [*symbols.shapes, *symbols.slots, *symbols.scales]
        self.mutator = JsonMutator([json.loads(save) for save in self.saves], self.names)

    def seeds(self) -> list[bytes]:
        return [save.encode() for save in self.saves]

    def mutate(self, data: bytes, random: Random) -> bytes:
        if random.random() < 0.3:
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                return self.with_another_field(json.loads(data), random)
        return self.mutator(data, random)

    def with_another_field(self, save: Any, random: Random) -> bytes:
        """A field that a thing could have, with a value that might suit it."""
        things, symbols = save["state"]["things"], lines_of(self.rules).symbols
        thing = random.choice(things)
        field = random.choice(list(symbols.fields(thing["kind"])))

        def value(type_: str) -> object:
            if type_.startswith(LIST):
                return [value(element(type_)) for _ in range(random.randrange(4))]
            if type_ in symbols.scales:
                return {"member": [type_, random.choice(symbols.scales[type_].members)]}
            if type_ in symbols.shapes:
                fitting = [key for key in symbols.shapes if symbols.is_a(key, type_)]
                number = random.randrange(len(things))
                return random.choice((None, {"thing": number}, {"entry": [random.choice(fitting)]}))
            count = random.choice(NUMBERS) * random.choice((1, -1))
            step = [random.choice(("k", "p", "ro", "rr", "e", "mi")), random.choice("hl<>="), count]
            pool = {"dice": ["pool", random.randrange(3), random.randint(1, 6), [step]]}
            return {"number": count, "truth": count > 0, "dice": pool}.get(type_, "a word")

        made = value(field.type)
        thing["fields"][field.slot] = [[value(field.key[1]), made]] if field.key else made
        return json.dumps(save).encode()

    def check(self, data: bytes) -> str:
        try:
            game = rw.Game.restore(self.rules, data)
        except rw.SaveError as error:
            str(error).encode()
            return "refused"
        self.reopen(game)
        random = Random(data)
        with suppress(*_EXPLAINED):
            self.settle(game)
        for name in random.sample(game.names, min(len(game.names), 2)):
            with suppress(*_EXPLAINED):
                game.read(name)
                json.dumps(game.sheet(name), ensure_ascii=False).encode()
                game.actions(name, "attack_action")
        for line in random.sample(_LATER, 2):
            with suppress(*_EXPLAINED):
                str(game.do(line)).encode()
                self.settle(game)
        with suppress(rw.InputError):
            game.scenario("restored").encode()
            game.undo()
        self.reopen(game)
        return "played"

    def settle(self, game: rw.Game) -> None:
        for _ in range(_MOST_ANSWERS):
            if question := game.question:
                game.choose(0) if question.options else game.answer(1)

    def reopen(self, game: rw.Game) -> None:
        text = game.save()
        require(rw.Game.restore(self.rules, text).save() == text, "it changes when saved again")
