"""Directs one run of a scenario: it supplies the scripted dice and answers, and judges."""

from __future__ import annotations

import operator
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from rulewright.compiler.program import Clause, Node
from rulewright.runtime.chance import Chance, Question, Seeded
from rulewright.runtime.dice import Dice
from rulewright.runtime.game import Game
from rulewright.runtime.trace import show
from rulewright.runtime.values import UNSET, Refusal, RuleError, Thing

Claim = tuple[str, str, bool]
"""An expectation about odds: its text, its figure, and whether that is only `about` right."""
Script = tuple[Any, ...]
"""The scripted dice and answers that are still to come, as plain data."""
_FACES_A_LINE = 20
_COMPARE = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Failure:
    """`kind` is `expect` (the only kind that can prove a rule), `refused`, `error`, `script`,
    `snapshot` or `mark` (a `supersede` mark that is a draft, or stale)."""

    kind: str
    message: str
    line: int = 0
    expected: str = ""
    actual: str = ""

    def __str__(self) -> str:
        return f"{self.message}: {self.actual}" if self.actual else self.message


def dice_lines(rolled: Iterable[tuple[int, int]]) -> list[str]:
    """The lines that script these rolls, each of which is a die's sides and its face."""
    faces: dict[int, list[str]] = defaultdict(list)
    for sides, face in rolled:
        faces[sides].append(str(face))
    return [
        f"dice d{sides}: {', '.join(shown[start : start + _FACES_A_LINE])}"
        for sides, shown in faces.items()
        for start in range(0, len(shown), _FACES_A_LINE)
    ]


class ScriptError(RuleError):
    """The rules asked for a die or an answer that the scenario does not give."""


class Director(Chance):
    """An `understudy` rolls the dice that the script lacks, and makes the run lenient.

    With `lenient` off, its dice are part of the plan, and questions must still be answered.
    """

    def __init__(self, game: Game, understudy: Chance | None = None, lenient: bool = True) -> None:
        self.game = game
        self.understudy = understudy
        self.lenient = lenient and understudy is not None
        self.seeded = isinstance(understudy, Seeded) and lenient
        self.dice: dict[int, deque[int]] = defaultdict(deque)
        self.answers: list[tuple[str, tuple[Any, ...]]] = []
        self.defaults = False
        self.failures: list[Failure] = []
        self.improvised: list[str] = []
        """The dice and answers that a lenient run had to make up."""
        self.samples: list[tuple[Claim, int, int]] = []
        """Each expectation about odds that was reached, with its line and this run's value."""
        game.chance = game.director = self

    def say(self, kind: str, text: str) -> None:
        if self.game.tracer:
            self.game.tracer.say(kind, text, attributed=False)

    def perform(self, case: Clause, step: Node) -> Failure | None:
        """One step, as a transaction. Gives the failure, if the scenario cannot go on."""
        game, line = self.game, step.span[0]
        try:
            game.transact(lambda: game.engine.function(case, step)(game))
        except Refusal as refusal:
            self.say("refusal", f"refused: {refusal.reason}")
            actual = f'refused: "{refusal.reason}"'
            return Failure("refused", step.value, line, "it to be allowed", actual)
        except ScriptError as error:
            return Failure("script", error.message, line)
        except RuleError as error:
            return Failure("error", str(error), line)
        return None

    # The script

    def remaining(self) -> Script:
        if not self.dice:
            return (), tuple(self.answers), self.defaults
        dice = sorted([(sides, tuple(faces)) for sides, faces in self.dice.items() if faces])
        return tuple(dice), tuple(self.answers), self.defaults

    def resume(self, script: Script) -> None:
        """Go back to what `remaining` gave, with nothing judged since."""
        dice, answers, self.defaults = script
        self.dice.clear()
        for sides, faces in dice:
            self.dice[sides].extend(faces)
        self.answers = list(answers)
        self.samples.clear()
        self.failures.clear()

    def script(self, sides: int, faces: tuple[int, ...]) -> None:
        if impossible := [face for face in faces if not 1 <= face <= sides]:
            raise ScriptError(f"a d{sides} cannot show {impossible[0]}")
        self.dice[sides].extend(faces)

    def will_answer(self, about: str, meanings: tuple[Any, ...]) -> None:
        self.answers.append((about, meanings))

    def use_defaults(self) -> None:
        self.defaults = True

    def die(self, sides: int) -> int:
        if self.dice[sides]:
            return self.dice[sides].popleft()
        rule = f"`{self.game.rule.name}`" if self.game.rule else "the scenario"
        if self.understudy is None:
            raise ScriptError(
                f"{rule} rolls a d{sides} that is not scripted; add `dice d{sides}: ...`"
            )
        if self.seeded:
            self.improvise(f"d{sides} seeded")
        return self.understudy.die(sides)

    def total(self, dice: Dice) -> int:
        return source.total(dice) if (source := self._whole(dice)) else dice.total(self.die)

    def faces(self, dice: Dice) -> tuple[int, ...]:
        return source.faces(dice) if (source := self._whole(dice)) else dice.faces(self.die)

    def _whole(self, dice: Dice) -> Chance | None:
        """The understudy takes a whole roll if none of its dice are scripted."""
        if self.dice and any(self.dice[pool[2]] for pool in dice.pools):
            return None
        if self.seeded:
            self.improvise(f"{dice} seeded")
        return self.understudy

    def improvise(self, what: str) -> None:
        if what not in self.improvised:
            self.improvised.append(what)

    def answer(self, question: Question) -> Any:
        """The first answer addressed to this question, or else the first unaddressed one."""
        prompt = question.prompt.lower().replace("_", " ")
        addressed = [a for a in self.answers if a[0] and a[0].lower().replace("_", " ") in prompt]
        offered = f" (one of: {show(self.game, question.options)})" if question.options else ""
        for entry in (addressed or [a for a in self.answers if not a[0]])[:1]:
            for meaning in entry[1]:
                if (chosen := question.accepts(meaning)) is not UNSET:
                    self.answers.pop(next(i for i, a in enumerate(self.answers) if a is entry))
                    return chosen
            if not self.lenient and (addressed or not self.defaults):
                given = show(self.game, entry[1][0])
                raise ScriptError(f'`{given}` does not answer "{question.prompt}"{offered}')
        if self.defaults and question.default is not UNSET:
            return question.default
        if not self.lenient:
            raise ScriptError(f'"{question.prompt}" is not answered{offered}; add `answer ...`')
        self.improvise(f'"{question.prompt}" defaulted')
        return question.fallback

    def leftovers(self) -> list[Failure]:
        dice = [
            f"d{sides}: {show(self.game, tuple(left))}" for sides, left in self.dice.items() if left
        ]
        answers = [f"answer {show(self.game, meanings[0])}" for _, meanings in self.answers]
        return [Failure("script", f"never used: {unused}") for unused in dice + answers]

    # Expectations

    def judge(self, text: str, line: int, holds: bool, expected: str, actual: str) -> None:
        if not holds:
            self.failures.append(Failure("expect", f"expect {text}", line, expected, actual))
            self.say("expect", f"FAILED: expected {expected}, got {actual}")

    def expect(self, text: str, line: int, holds: bool) -> None:
        self.judge(text, line, holds, "yes", "no")

    def compare(self, text: str, line: int, sign: str, actual: Any, expected: Any) -> None:
        ordered = sign in ("<", "<=", ">", ">=")
        sides = (actual or 0, expected or 0) if ordered else (actual, expected)
        if not _COMPARE[sign](*sides):
            wanted = f"{sign} {show(self.game, expected)}".removeprefix("== ")
            self.judge(text, line, False, wanted, show(self.game, actual))

    def refusal(self, text: str, line: int, reason: str, attempt: Callable[[], None]) -> None:
        mark, expected = self.game.mark(), f'a refusal saying "{reason}"'
        try:
            attempt()
        except Refusal as refusal:
            self.game.rollback(mark)
            self.say("refusal", f"refused: {refusal.reason}")
            holds = reason.lower().replace("_", " ") in refusal.reason.lower().replace("_", " ")
            self.judge(text, line, holds, expected, f'"{refusal.reason}"')
        else:
            self.judge(text, line, False, expected, "no refusal")

    def happened(
        self,
        text: str,
        line: int,
        times: int | None,
        tests: list[tuple[type[Thing], Callable[[Thing], bool]]],
    ) -> None:
        events = tuple(self.game.history or ())
        count = sum(any(isinstance(e, kind) and test(e) for kind, test in tests) for e in events)
        holds = count > 0 if times is None else count == times
        self.judge(
            text,
            line,
            holds,
            "at least once" if times is None else f"{times} times",
            f"{count} times",
        )

    def odds(self, claim: Claim, line: int, value: int) -> None:
        self.samples.append((claim, line, value))
