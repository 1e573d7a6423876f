"""The one source of dice and answers. Scenarios script it, play seeds it, odds enumerate it."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random
from typing import Any

from rulewright.runtime.dice import Dice
from rulewright.runtime.values import UNSET, Member, Thing


@dataclass(frozen=True)
class Question:
    who: Thing | None
    """None for the GM."""
    prompt: str
    type: str
    options: tuple[Any, ...] | None
    """None for a free number or text."""
    default: Any
    """`UNSET` if it has none."""
    rule: str

    def accepts(self, answer: Any) -> Any:
        """The option that `answer` picks, or `UNSET`. An entry picks the first copy of it."""
        if self.options is None:
            return answer if type(answer) is {"number": int, "text": str}[self.type] else UNSET
        for option in self.options:
            if isinstance(option, Thing | Member):
                if option is answer or (
                    getattr(answer, "frozen", False) and isinstance(option, type(answer))
                ):
                    return option
            elif type(option) is type(answer) and option == answer:
                return option
        return UNSET

    @property
    def fallback(self) -> Any:
        """The default, or failing that the most cautious answer."""
        if self.default is not UNSET:
            return self.default
        if self.options is None:
            return 0 if self.type == "number" else ""
        return False if self.type == "truth" else self.options[0]


class Suspended(Exception):
    """A question has no answer yet. The action has been rolled back."""

    def __init__(self, question: Question) -> None:
        super().__init__(question.prompt)
        self.question = question


class Chance:
    """Rolls are lazy: a total and the single faces are separate requests."""

    def die(self, sides: int) -> int:
        raise NotImplementedError

    def total(self, dice: Dice) -> int:
        return dice.total(self.die)

    def faces(self, dice: Dice) -> tuple[int, ...]:
        return dice.faces(self.die)

    def answer(self, question: Question) -> Any:
        raise Suspended(question)


class Seeded(Chance):
    """Pseudo-random dice. Questions suspend, unless the caller opts in to `defaults`."""

    def __init__(self, seed: int | str | None = None, defaults: bool = False) -> None:
        self.generator = Random(seed)
        self.random = self.generator.random
        self.defaults = defaults

    def die(self, sides: int) -> int:
        return int(self.random() * sides) + 1

    def total(self, dice: Dice) -> int:
        return dice.roller(self.random)

    def answer(self, question: Question) -> Any:
        return question.fallback if self.defaults else super().answer(question)


class Supposed(Chance):
    """For looking ahead: it draws nothing from the real source, and asks nobody."""

    def die(self, sides: int) -> int:
        return (sides + 1) // 2

    def total(self, dice: Dice) -> int:
        return sum(dice.bounds) // 2

    def answer(self, question: Question) -> Any:
        return question.fallback
