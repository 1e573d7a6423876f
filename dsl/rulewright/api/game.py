"""A game as a bot or a virtual tabletop sees it: lines and plain data in, plain data out."""

from __future__ import annotations

import secrets
import textwrap
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from rulewright.api import actions, saves, sheet, transcript, words
from rulewright.api.actions import Action
from rulewright.api.lines import Types
from rulewright.api.ruleset import Ruleset, lines_of
from rulewright.api.source import Noting, Question, Source, Stop, meaning
from rulewright.api.why import Explainer, Explanation
from rulewright.compiler.fingerprint import digest
from rulewright.diagnostics import CompileError, InputError, did_you_mean
from rulewright.runtime import game as runtime
from rulewright.runtime import replay, state, trace
from rulewright.runtime.chance import Chance
from rulewright.runtime.trace import Step
from rulewright.runtime.values import UNSET, Refusal, RuleError, Thing

T = TypeVar("T")
_UNDO_DEPTH = 100
_EVENTS_KEPT = 10_000


@dataclass(frozen=True)
class Result:
    """What a line has done so far. `str()` of it is its trace as text."""

    steps: tuple[Step, ...]
    question: Question | None = None
    """What it is waiting for. Until that is answered, the game is as it was before the line."""

    def public(self) -> Result:
        """The players' view, without secret rolls, what they decided, or a secret question."""
        asked = None if self.question and self.question.secret else self.question
        return Result(tuple(trace.public(self.steps)), asked)

    def __str__(self) -> str:
        return trace.as_text(self.steps)


class _Waiting(NamedTuple):
    text: str
    stop: Stop
    pending: replay.Pending

    @property
    def shown(self) -> str:
        asked, steps = self.stop.view, self.pending.trace
        return digest(*(step.text for step in steps), asked.who or "", asked.prompt, *asked.options)


@dataclass
class _Undo:
    text: str
    types: Types
    queued: dict[int, list[int]]
    journal: list[tuple[Any, str, Any]] = field(default_factory=list)
    events: int = 0


class Game:
    """One table. Use it from one thread at a time. A line that raises has changed nothing.

    With `physical_dice`, every die is a question. With `defaults`, nothing else is.
    """

    def __init__(
        self,
        rules: Ruleset,
        seed: int | str | None = None,
        *,
        physical_dice: bool = False,
        defaults: bool = False,
    ) -> None:
        self.rules = rules
        self.physical_dice = physical_dice
        self.defaults = defaults
        self.set_aside = ""
        """After `restore`: the line that was waiting, if changed rules mean starting it again."""
        self._seed = secrets.token_hex(8) if seed is None else str(seed)
        self._lines = lines_of(rules)
        self._core = runtime.Game(self._lines.engine, Chance())
        self._events = self._core.history = list[Thing]()
        self._types: Types = {}
        self._queued: dict[int, list[int]] = {}
        self._played: list[list[str]] = []
        self._undo: deque[_Undo] = deque(maxlen=_UNDO_DEPTH)
        self._waiting: _Waiting | None = None

    # Reading

    @property
    def names(self) -> list[str]:
        """Everything that `create`, `given` and `let` have named, oldest first."""
        return list(self._types)

    @property
    def question(self) -> Question | None:
        return self._waiting.stop.view if self._waiting else None

    def read(self, expression: str) -> Any:
        """A value as plain data, such as `orc.hp` or `every creature`. It changes nothing."""
        core, reader = self._core, self._lines.reader(expression, self._types)
        return self._look(lambda: words.plain(core, reader(core)))

    def why(self, expression: str, *, of: str = "") -> Explanation:
        """Where a value comes from. With `of`, that thing's fields need no prefix."""
        if of:
            self._thing(of)
        text = expression.strip()
        node = self._lines.expression(text, self._types, of)
        return self._look(lambda: Explainer(self._lines, self._core).explain(text, node))

    def sheet(self, name: str) -> dict[str, Any]:
        """Every field of a thing that is not empty, as plain data."""
        return sheet.sheet(self._core, self._thing(name))

    def actions(self, actor: str, name: str = "") -> list[Action]:
        """What would get past its requirements and its cost now: all actions, or just one."""
        return list(actions.legal(self._core, self._thing(actor), name))

    def _thing(self, name: str) -> Thing:
        found = self._core.table.names.get(name)
        if not isinstance(found, Thing):
            hint = did_you_mean(name, self._types, "Bring it into play first.")
            raise InputError(f"Nothing in this game is called `{name}`. {hint}")
        return found

    def _look(self, work: Callable[[], T]) -> T:
        return self._core.transact(lambda: self._core.suppose(work))

    # Playing

    def create(self, name: str, kind: str, fields: Mapping[str, object] | None = None) -> Result:
        """Bring a thing of a kind or an entry into play, as `given` does."""
        symbols = self._lines.symbols
        shapes = symbols.shapes_named(words.name(kind), self._lines.layer.sees)
        lines = list(words.field_lines(symbols, shapes[0].key if shapes else "", fields or {}))
        described = f" with {', '.join(lines)}" if lines else ""
        if len(described) < 60:
            return self.do(f"given {words.name(name)}: {kind}{described}")
        return self.do("\n    ".join([f"given {words.name(name)}:", kind, *lines]))

    def act(self, action: Action | str, actor: str = "", /, **arguments: object) -> Result:
        """Perform a listed action, or one by name. Arguments are plain data."""
        given: dict[str, str] = {}
        if isinstance(action, Action):
            actor, given, action = action.actor, dict(action.arguments), action.name
        self._thing(actor)
        program = self._lines.program
        form = actions.form_named(program, action)
        for name, value in arguments.items():
            declared = program.symbols.field(form.shape.key, name)
            given[name] = words.written(value, declared.type if declared else "")
        return self.do(actions.line(program, form, actor, given))

    def do(self, line: str) -> Result:
        """Run one statement of a scenario. Raises `CompileError`, `Refusal` or `RuleError`."""
        if self.question:
            raise InputError(f'"{self.question.prompt}" is waiting. Answer it, or undo.')
        return self._attempt(textwrap.dedent(line).strip(), [])

    def answer(self, answer: bool | int | str | None = None) -> Result:
        """Answer with an option's label, a truth, a number or text, and go on.

        None takes the default, or rolls the die.
        """
        stop = self._asked().stop
        if answer is None and stop.default is UNSET:
            raise InputError(f'"{stop.prompt}" has no default. Give an answer.')
        value = stop.default if answer is None else meaning(stop, answer)
        if value is UNSET:
            wanted = f"a face from 1 to {stop.sides}" if stop.sides else f"a {stop.type}"
            wanted = f"one of: {', '.join(stop.view.options)}" if stop.options else wanted
            raise InputError(f'`{answer}` does not answer "{stop.prompt}". Give {wanted}.')
        return self._resume(value)

    def choose(self, position: int) -> Result:
        """Answer with the option at a position, from 0. Two options can have one label."""
        options = self._asked().stop.options or ()
        if position not in range(len(options)):
            raise InputError(f"There is no such option. This question has {len(options)}.")
        return self._resume(options[position])

    def _asked(self) -> _Waiting:
        if self._waiting is None:
            raise InputError("No question is waiting for an answer.")
        return self._waiting

    def _resume(self, value: Any) -> Result:
        text, stop, pending = self._asked()
        self._waiting = None
        return self._attempt(text, [*pending.drawn, replay.recorded(stop, value)])

    def _attempt(self, text: str, drawn: list[replay.Drawn]) -> Result:
        core, statement = self._core, self._lines.statement(text, self._types)
        seed = f"{self._seed}:{len(self._played)}"
        source = Source(core, seed, self._queued, self.physical_dice, self.defaults)
        tracer = core.tracer = trace.Tracer(core)
        tracer.say("step", " ".join(text.split()), attributed=False)
        tracer.depth, tracer.muted = 1, int(text.startswith("given "))
        played, events = list[str](), len(self._events)

        def work() -> None:
            core.chance = Noting(core.chance, source)
            statement.run(core)
            for failure in source.failures:
                raise RuleError(f"expected {failure.expected}, got {failure.actual}")
            played.extend(transcript.lines(core, text, source, self._types))

        if pending := replay.attempt(core, work, drawn):
            assert isinstance(pending.question, Stop)
            self._waiting = _Waiting(text, pending.question, pending)
            return Result((*tracer.steps, *pending.trace), self.question)
        added = len(self._events) - events
        self._undo.append(_Undo(text, self._types, self._queued, core.journal[:], added))
        self._types, self._queued = statement.types, source.left()
        self._played.append(played)
        del self._events[:-_EVENTS_KEPT]
        return Result(tuple(tracer.steps))

    def undo(self) -> str:
        """Take back the line that is waiting, or else the last one. Gives that line."""
        if self._waiting:
            text, self._waiting = self._waiting.text, None
            return text
        if not self._undo:
            raise InputError("There is nothing to undo.")
        core, last = self._core, self._undo.pop()
        core.journal.clear()
        mark = core.mark()
        core.journal += last.journal
        core.rollback(mark)
        core.plans.clear()
        del self._events[max(len(self._events) - last.events, 0) :]
        self._types, self._queued = last.types, last.queued
        self._played.pop()
        return last.text

    # Keeping

    def scenario(self, title: str) -> str:
        """The game so far as a scenario, with its dice, its answers and what each line changed."""
        if not any(self._played):
            raise InputError("Nothing has been played yet.")
        return transcript.scenario(title, self._played)

    def save(self) -> str:
        """The game as JSON, for `Game.restore`. It holds the seed and every secret."""
        program, waiting = self._lines.program, self._waiting
        saved = saves.Saved(
            packs=[pack.name for pack in self._lines.loaded.packs],
            digest=program.digest,
            seed=self._seed,
            physical_dice=self.physical_dice,
            defaults=self.defaults,
            state=state.freeze(self._core),
            types=dict(self._types),
            queued={str(sides): faces for sides, faces in self._queued.items()},
            played=self._played,
            waiting=waiting.text if waiting else "",
            drawn=[list(entry) for entry in waiting.pending.drawn] if waiting else [],
            shown=waiting.shown if waiting else "",
        )
        return saves.write(saved)

    @classmethod
    def restore(cls, rules: Ruleset, text: str | bytes) -> Game:
        """Go on with a saved game, in any process. Raises `SaveError`."""
        saved = saves.read(text)
        game = cls(rules, saved.seed)
        saves.restore_state(saved, game._core)
        game._types, game._played = saved.types, saved.played
        game._queued = {int(sides): faces for sides, faces in saved.queued.items()}
        game.physical_dice = True  # Whatever it was waiting for, it stops there again.
        if saved.waiting:
            game._wait_again(saved)
        game.physical_dice, game.defaults = saved.physical_dice, saved.defaults
        return game

    def _wait_again(self, saved: saves.Saved) -> None:
        """Under changed rules, a line goes on only if all that it has shown so far still holds."""
        try:
            self._attempt(saved.waiting, [replay.Drawn(*entry) for entry in saved.drawn])
            problem = "" if self._waiting else "asks nothing"
        except (CompileError, InputError, Refusal, RuleError) as error:
            problem = f"fails ({error})"
        if saved.digest == self._lines.program.digest:
            if problem:
                raise saves.SaveError(f"its waiting line {problem}")
        elif not self._waiting or self._waiting.shown != saved.shown:
            if self._waiting or self._undo:
                self.undo()
            self.set_aside = saved.waiting
