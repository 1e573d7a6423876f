"""What the table does with each line that is typed."""

from __future__ import annotations

import inspect
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import click

from rulewright import api
from rulewright.api import saves, transcript
from rulewright.api.why import as_text
from rulewright.cli.listing import sheet_text
from rulewright.diagnostics import CompileError, InputError
from rulewright.files import read_text, write_atomically
from rulewright.runtime import trace

_WAYS_SHOWN = 4
_INTRODUCTION = """\
Type a line as in a scenario, such as `given aria: creature`, or a value to see it.
A line that ends with `:` opens a block, and an empty line closes it."""


class Session:
    """Each `do_` method is a command, and its docstring is its help."""

    def __init__(self, game: api.Game, public: bool = False) -> None:
        self.game = game
        self.public = public
        self.finished = False
        self.mistakes = 0
        self.listed: list[api.Action] = []
        self.shown: tuple[api.Step, ...] = ()
        """What has been printed of the line that is waiting."""
        self.commands: dict[str, Callable[[str], None]] = {
            name[3:]: getattr(self, name) for name in vars(Session) if name.startswith("do_")
        }

    @property
    def prompt(self) -> str:
        question = self.game.question
        if question is None:
            return f"{self.game.rules.name}> "
        if question.type == "die":
            return f"{question.prompt} for {question.rule or 'that'} [roll]> "
        default = f" [{question.default}]" if question.default else ""
        return f"{question.who or 'GM'}{default}> "

    def enter(self, text: str) -> None:
        try:
            self.dispatch(text.strip())
        except api.Refusal as refusal:
            source = f"  [{refusal.rule}]" if refusal.rule else ""
            click.secho(f"refused: {refusal.reason}{source}", fg="yellow")
        except CompileError as error:
            for found in error.diagnostics:
                self.complain(f"{found.message} {found.help}".strip())
        except (InputError, api.RuleError) as error:
            self.complain(str(error))
        except OSError as error:
            self.complain(f"{error.filename}: {error.strerror}.")

    def complain(self, problem: str) -> None:
        self.mistakes += 1
        click.secho(f"error: {problem}", fg="red")

    def dispatch(self, text: str) -> None:
        word, _, rest = text.partition(" ")
        question = self.game.question
        if text == "exit" and not question and text not in self.game.names:
            word = "quit"
        is_taken = word in self.game.names or (question and text in question.options)
        if word.startswith("/") or (word in self.commands and not is_taken):
            self.commands.get(word.removeprefix("/"), self.do_help)(rest.strip())
        elif question:
            self.answer(question, text)
        elif word.isdecimal() and not rest and self.listed:
            self.take(word)
        elif text and not text.startswith("#"):
            self.play(text)

    def play(self, text: str) -> None:
        try:
            self.report(self.game.do(text), fresh=True)
        except CompileError:
            with suppress(CompileError, InputError):
                click.echo(as_text(self.game.read(text)))
                return
            raise

    def take(self, number: str) -> None:
        action = {str(i): each for i, each in enumerate(self.listed, 1)}.get(number)
        if action is None:
            raise InputError(f"The last list has {len(self.listed)} actions.")
        if action.needs:
            raise InputError(f"Type that one out, with its blanks filled: {action}")
        click.echo(action)
        self.report(self.game.act(action), fresh=True)

    def answer(self, question: api.Question, text: str) -> None:
        game, text = self.game, text.removeprefix("answer ")
        if question.type == "die":
            for face in text.replace(",", " ").split() or [""]:
                if not (game.question and game.question.prompt == question.prompt):
                    raise InputError(f"No more {question.prompt} were needed; {face} was not used.")
                self.report(game.answer(face or None))
        elif question.type == "choice" and text.isdecimal() and not _is_numeric(question):
            self.report(game.choose(int(text[:9]) - 1))
        else:
            self.report(game.answer(text or None))

    def report(self, result: api.Result, fresh: bool = False) -> None:
        """Print the steps that are new since the last question, then the next question."""
        steps = (result.public() if self.public else result).steps[1:]
        pairs = zip(() if fresh else self.shown, steps, strict=False)
        known = next((i for i, (a, b) in enumerate([*pairs, (0, 1)]) if a != b))
        for step in steps[known:]:
            colour = {"change": "green", "roll": "cyan"}.get(step.kind)
            click.secho(trace.as_text([step]), fg=colour)
        self.shown = steps
        self.ask()

    def ask(self) -> None:
        question = self.game.question
        if question and question.type != "die":
            click.secho(question.prompt + " (secret)" * question.secret, bold=True)
            for i, option in enumerate(question.options if question.type == "choice" else (), 1):
                click.echo(f"  {option}" if _is_numeric(question) else f"  {i}. {option}")

    def do_actions(self, words: str) -> None:
        """NAME [ACTION]: What a creature can do now. Type a number to do it."""
        name, _, only = _given(words, "actions aria").partition(" ")
        legal, self.listed = self.game.actions(name, only.strip()), []
        for action, group in groupby(legal, lambda each: each.name):
            ways = list(group)
            for way in ways if only else ways[:_WAYS_SHOWN]:
                self.listed.append(way)
                click.echo(f"{len(self.listed):>4}. {way}")
            if not only and ways[_WAYS_SHOWN:]:
                click.secho(f"      `actions {name} {action}` lists all {len(ways)}", dim=True)
        if not legal:
            click.echo(f"{name} cannot do that now." if only else f"{name} can do nothing now.")

    def do_why(self, value: str) -> None:
        """VALUE: Its formula, its base and every modifier."""
        click.echo(self.game.why(_given(value, "why aria.level")))

    def do_show(self, name: str) -> None:
        """[NAME]: A thing's sheet, or the names in this game."""
        width = shutil.get_terminal_size().columns
        click.echo(sheet_text(self.game.sheet(name), width) if name else as_text(self.game.names))

    def do_rolls(self, mode: str) -> None:
        """typed|rolled: Type in physical dice, or let the table roll."""
        if mode not in ("typed", "rolled"):
            raise InputError("Write `rolls typed` or `rolls rolled`.")
        self.game.physical_dice = mode == "typed"

    def do_undo(self, _: str) -> None:
        """: Take back the last line."""
        click.echo(f"undone: {self.game.undo()}")

    def do_save(self, file: str) -> None:
        """FILE: Save the game, even in the middle of a question."""
        path = _path(file, "save game.json")
        if path.exists() and not saves.is_save(read_text(path, saves.MOST_BYTES)):
            raise InputError(f"{path} exists and is not a saved game. Choose another name.")
        write_atomically(path, self.game.save() + "\n")
        click.echo(f"saved {path}")

    def do_load(self, file: str) -> None:
        """FILE: Go on with a saved game."""
        path = _path(file, "load game.json")
        try:
            self.game = api.Game.restore(self.game.rules, read_text(path, saves.MOST_BYTES))
        except api.SaveError as error:
            raise InputError(f"{path}: {error}") from None
        self.listed, self.shown = [], ()
        click.echo(f"loaded {path}: {as_text(self.game.names)}")
        if line := self.game.set_aside:
            click.secho(f"The rules have changed, so type this line again: {line}", fg="yellow")
        self.ask()

    def do_scenario(self, file: str) -> None:
        """FILE: Write the game so far as a scenario."""
        path = _path(file, "scenario ambush.rules")
        if path.exists():
            raise InputError(f"{path} exists. Choose another name.")
        text = self.game.scenario(path.stem.replace("_", " "))
        write_atomically(path, text)
        problems = transcript.failures(self.game.rules, text)
        if problems:
            raise InputError(f"wrote {path}, but it needs mending: {problems[0]}")
        click.echo(f"wrote {path}, which passes")

    def do_help(self, _: str) -> None:
        """: These commands. A `/` before one tells it from a name or an answer."""
        click.echo(_INTRODUCTION)
        for name, command in self.commands.items():
            arguments, _, purpose = (inspect.getdoc(command) or "").partition(": ")
            click.echo(f"  {name + ' ' + arguments:<23}{purpose}")

    def do_quit(self, _: str) -> None:
        """: Leave the table."""
        self.finished = True


def _is_numeric(question: api.Question) -> bool:
    return any(option.isdecimal() for option in question.options)


def _given(argument: str, example: str) -> str:
    if not argument:
        raise InputError(f"That needs more, as in `{example}`.")
    return argument


def _path(file: str, example: str) -> Path:
    if "\0" in file:
        raise InputError("That is not a file name.")
    return Path(os.path.expanduser(_given(file, example).strip("\"'")))  # noqa: PTH111
