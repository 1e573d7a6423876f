"""The table's prompt on a terminal: history and completion."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from rulewright.api.ruleset import lines_of
from rulewright.cli.table.session import Session
from rulewright.compiler.symbols import GAME, Slot

_KEYWORDS = ("given", "let", "dice", "expect", "with", "every", "last", "new", "game")


class Words(Completer):
    """Answers during a question, fields after a dot, and otherwise names and the pack's words."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.symbols = symbols = lines_of(session.game.rules).symbols
        parts = (p for found in symbols.wordings.values() for w in found for p in w.parts)
        literals = {word for part in parts if not isinstance(part, Slot) for word in part}
        fields = {field.name for field in symbols.slots.values()}
        self.vocabulary = sorted({*symbols.meanings, *literals, *fields, *_KEYWORDS})

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor.lstrip().removeprefix("/")
        command, space, rest = text.partition(" ")
        if space and command in ("save", "load", "scenario"):
            yield from PathCompleter(expanduser=True).get_completions(Document(rest), event)
            return
        owner, typed = re.findall(r"(?:(\w+)\.)?(\w*)$", text)[0]
        for word in dict.fromkeys(self.candidates(command if space else "", owner)):
            if word.startswith(typed):
                yield Completion(word, -len(typed))

    def candidates(self, command: str, owner: str) -> Iterable[str]:
        game = self.session.game
        if owner:
            type_ = GAME if owner == "game" else game._types.get(owner, "")
            return sorted(field.name for field in self.symbols.fields(type_))
        if command in ("actions", "show", "rolls"):
            return ("typed", "rolled") if command == "rolls" else game.names
        if command:
            return [*game.names, *self.vocabulary]
        if game.question:
            return game.question.options
        return [*game.names, *self.session.commands, *self.vocabulary]


class _KeptIfPossible(FileHistory):
    def store_string(self, string: str) -> None:
        with suppress(OSError):  # A full disk must not end the game.
            super().store_string(string)


def _history() -> History:
    file = Path(platformdirs.user_state_dir("rulewright")) / "play-history"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    except OSError:
        return InMemoryHistory()
    return _KeptIfPossible(file)


def reader(session: Session) -> Callable[[str], str]:
    prompts = PromptSession[str](
        history=_history(), completer=Words(session), complete_while_typing=False
    )
    return prompts.prompt
