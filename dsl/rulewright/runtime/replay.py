"""Suspending at a question, and resuming by replaying the dice and answers so far."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulewright.runtime.chance import Chance, Question, Suspended
from rulewright.runtime.game import Game
from rulewright.runtime.trace import Step
from rulewright.runtime.values import UNSET, RuleError


class Drawn(NamedTuple):
    """One die or answer, and what asked for it. An option is recorded by its position."""

    asked: str
    rule: str
    value: int | str


@dataclass
class Pending:
    """An action that is waiting for an answer. The game is as it was before the action."""

    question: Question
    trace: list[Step]
    digest: str
    drawn: list[Drawn] = field(default_factory=list)

    def answered(self, answer: Any) -> list[Drawn]:
        """What to replay: everything so far, then this answer."""
        chosen = self.question.accepts(answer)
        if chosen is UNSET:
            raise RuleError(f'that is not an answer to "{self.question.prompt}"')
        return [*self.drawn, recorded(self.question, chosen)]


def recorded(question: Question, answer: Any) -> Drawn:
    options = question.options
    value = answer if options is None else options.index(answer) if answer in options else -1
    return Drawn(question.prompt, question.rule, value)


class _Replay(Chance):
    def __init__(self, game: Game, earlier: list[Drawn]) -> None:
        self.game = game
        self.live = game.chance
        self.waiting = earlier[::-1]
        self.drawn: list[Drawn] = []

    def recalled(self, asked: str, rule: str, fits: Callable[[Any], bool]) -> Any:
        entry = self.waiting.pop()
        if entry[:2] != (asked, rule) or not fits(entry.value):
            raise RuleError(
                f"the record has {entry.asked} for `{entry.rule}`, but `{rule}` now needs {asked}"
            )
        self.drawn.append(entry)
        return entry.value

    def die(self, sides: int) -> int:
        rule = self.game.rule.name if self.game.rule else ""
        if self.waiting:
            return int(self.recalled(f"d{sides}", rule, lambda face: face in range(1, sides + 1)))
        face = self.live.die(sides)
        self.drawn.append(Drawn(f"d{sides}", rule, face))
        return face

    def answer(self, question: Question) -> Any:
        options = question.options
        if not self.waiting:
            answer = self.live.answer(question)
            self.drawn.append(recorded(question, answer))
            return answer
        if options is None:
            return self.recalled(
                question.prompt, question.rule, lambda v: question.accepts(v) is not UNSET
            )
        position = self.recalled(
            question.prompt, question.rule, lambda v: v in range(-1, len(options))
        )
        return options[position] if position >= 0 else question.fallback


def attempt(
    game: Game, work: Callable[[], object], earlier: list[Drawn] | None = None, digest: str = ""
) -> Pending | None:
    """Run `work` as a transaction, replaying `earlier` first. None means that it finished."""
    if digest and digest != game.engine.program.digest:
        raise RuleError("the rules have changed since this action was suspended; start it again")
    replay = _Replay(game, earlier or [])
    steps = game.tracer.steps if game.tracer else []
    start = len(steps)

    def replayed() -> None:
        work()
        if replay.waiting:
            raise RuleError(f"the record has {replay.waiting[-1].asked}, which nothing asked for")

    game.chance = replay
    try:
        game.transact(replayed)
    except Suspended as suspended:
        pending = Pending(
            suspended.question, steps[start:], game.engine.program.digest, replay.drawn
        )
        del steps[start:]
        return pending
    finally:
        game.chance = replay.live
    return None
