"""Dice and answers for one attempt at a line, and the questions that stop it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal

from rulewright.api import words
from rulewright.runtime import chance
from rulewright.runtime.game import Game
from rulewright.runtime.trace import show
from rulewright.runtime.values import UNSET, RuleError
from rulewright.testing.director import Director


@dataclass(frozen=True)
class Question:
    """What a line is waiting for."""

    who: str | None
    """Who decides. None for the GM, and for a die."""
    prompt: str
    type: Literal["truth", "choice", "number", "text", "die"]
    options: tuple[str, ...]
    """For a `truth` or a `choice`."""
    default: str | None
    rule: str
    secret: bool
    """Asked inside a secret event."""


class Stop(chance.Question):
    """A question as it was put, before the action was rolled back."""

    view: Question
    sides = 0


class Source(Director):
    """A die's face follows from the seed, the line's number and the dice before it in that line.

    So there is no generator to save, and doing an undone line again rolls the same.
    """

    def __init__(
        self,
        game: Game,
        seed: str,
        queued: Mapping[int, Sequence[int]],
        physical: bool,
        defaults: bool,
    ) -> None:
        super().__init__(game)
        self.seed = seed
        self.physical = physical
        self.defaults = defaults
        self.used = Counter[int]()
        self.rolled: list[tuple[int, int]] = []
        """The sides and face of each die so far, replayed ones included."""
        self.answered: list[str] = []
        for sides, faces in queued.items():
            self.script(sides, tuple(faces))

    def left(self) -> dict[int, list[int]]:
        """The faces from `dice` lines that are still to come."""
        rest = {sides: list(faces)[self.used[sides] :] for sides, faces in self.dice.items()}
        return {sides: faces for sides, faces in rest.items() if faces}

    def face(self, sides: int) -> int:
        return int(Random(f"{self.seed}:{len(self.rolled)}").random() * sides) + 1

    def die(self, sides: int) -> int:
        if self.used[sides] < len(self.dice[sides]):
            return self.dice[sides][self.used[sides]]
        if not self.physical:
            return self.face(sides)
        rule = self.game.rule.name if self.game.rule else ""
        question = chance.Question(None, f"d{sides}", "number", None, self.face(sides), rule)
        raise self.stop(question, sides)

    def answer(self, question: chance.Question) -> Any:
        if self.defaults:
            return question.fallback
        raise self.stop(question)

    def stop(self, question: chance.Question, sides: int = 0) -> chance.Suspended:
        game, stop = self.game, Stop(**vars(question))
        listed = question.options is not None and question.type != "truth"
        type_: Any = "die" if sides else "choice" if listed else question.type
        stop.sides = sides
        stop.view = Question(
            who=show(game, question.who) if question.who else None,
            prompt=question.prompt,
            type=type_,
            options=tuple(show(game, option) for option in question.options or ()),
            default=None if sides or question.default is UNSET else show(game, question.default),
            rule=question.rule,
            secret=any(event.secret for event in game.stack),
        )
        return chance.Suspended(stop)

    def will_answer(self, *_: Any) -> None:
        raise RuleError("in play, a question is answered when it is asked")

    use_defaults = will_answer

    def odds(self, *_: Any) -> None:
        raise RuleError("odds belong in a scenario; see `rulewright odds`")


class Noting(chance.Chance):
    """Tells the source of every die and answer, whether it is new or replayed."""

    def __init__(self, inner: chance.Chance, source: Source) -> None:
        self.inner = inner
        self.source = source

    def die(self, sides: int) -> int:
        face = self.inner.die(sides)
        self.source.rolled.append((sides, face))
        self.source.used[sides] += 1
        return face

    def answer(self, question: chance.Question) -> Any:
        answer = self.inner.answer(question)
        self.source.answered.append(words.spell(self.source.game, answer))
        return answer


def meaning(stop: Stop, answer: object) -> Any:
    """The value that a person's answer stands for, or `UNSET`."""
    said = answer.strip().lower().replace("_", " ") if isinstance(answer, str) else answer
    if stop.options is not None:
        said = ("yes" if said else "no") if isinstance(said, bool) else str(said)
        said = {"y": "yes", "n": "no"}.get(said, said) if stop.type == "truth" else said
        labels = [label.lower().replace("_", " ") for label in stop.view.options]
        return stop.options[labels.index(said)] if said in labels else UNSET
    if stop.type == "text":
        return stop.accepts(answer)
    if isinstance(said, str) and said.removeprefix("-").isdecimal() and len(said) < 18:
        said = int(said)
    fits = type(said) is int and (1 <= said <= stop.sides if stop.sides else abs(said) < 10**17)
    return said if fits else UNSET
