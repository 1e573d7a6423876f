"""Many possible states of one game, each kept as its changes from a common start.

Things keep their identity in every state, so the history and scripted answers stay valid, and
telling two states apart costs only as much as what changed.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from gc import get_referents
from typing import Any

from rulewright.runtime.game import Game, Table
from rulewright.runtime.values import Thing

Cell = tuple[Any, str]
"""An object, and the name of one of its attributes."""


@dataclass(frozen=True)
class State:
    history: tuple[Thing, ...]
    changes: dict[Cell, Any] = field(default_factory=dict)
    touched: frozenset[Cell] = frozenset()
    """The changed cells of things that were there at the start."""


class Start:
    """A game as it stands now. `extra` holds things that the game itself may not reach."""

    def __init__(self, game: Game, extra: tuple[Any, ...] = ()) -> None:
        self.game = game
        self.state = State(tuple(game.history or ()))
        self.known: dict[Any, int] = {}
        """The things that are there at the start, numbered."""
        self._originals: dict[Cell, Any] = {}
        waiting: list[Any] = [game.table, game.world, self.state.history, extra]
        while waiting:
            value = waiting.pop()
            if isinstance(value, tuple):
                waiting += value
            elif isinstance(value, dict):
                waiting += value.items()
            elif isinstance(value, Thing | Table) and not value.frozen and value not in self.known:
                self.known[value] = len(self.known)
                waiting += get_referents(value)  # `vars` would slow every later use of its fields.

    @contextmanager
    def visiting(self, state: State) -> Iterator[None]:
        """Put the game in a state. Whatever is done there must be rolled back before leaving."""
        game = self.game
        mark = game.mark()
        for (target, name), value in state.changes.items():
            game.put(target, name, value)
        undo, game.journal = game.journal, []
        game.history = list(state.history)
        if state.changes:
            game.plans.clear()
        try:
            yield
        finally:
            game.journal = undo
            game.rollback(mark)
            if state.changes:
                game.plans.clear()

    def _touched(self, state: State) -> frozenset[Cell]:
        entries = [entry for entry in self.game.journal if entry[0] in self.known]
        for target, name, old in entries:
            self._originals.setdefault((target, name), old)
        return state.touched.union([entry[:2] for entry in entries])

    def after(self, state: State) -> State:
        """The state being visited, with what the journal has recorded since."""
        changes = {(target, name): getattr(target, name) for target, name, _ in self.game.journal}
        return State(tuple(self.game.history or ()), state.changes | changes, self._touched(state))

    def outcome(self) -> tuple[Any, ...]:
        """What the first step has just changed. It is far quicker to work out than a `key`."""
        # Any other thing is new to this path, and needs no undoing.
        known, journal = self.known, self.game.journal
        journal[:] = [entry for entry in journal if entry[0] in known]
        return tuple([(target, name, getattr(target, name)) for target, name, _ in journal])

    def key(self, state: State, extra: tuple[Any, ...]) -> Hashable:
        """Equal for two results of `after` only if no rule could tell them, or `extra`, apart."""
        known = self.known
        numbers: dict[Thing, int] = {}
        made: list[Thing] = []

        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return value and tuple([plain(item) for item in value])
            if isinstance(value, dict):
                return frozenset([(plain(k), plain(item)) for k, item in value.items()])
            if not isinstance(value, Thing) or value.frozen or value in known:
                return value
            if value not in numbers:
                numbers[value] = len(made)
                made.append(value)
            return (Thing, numbers[value])

        cells = sorted([(known[t], name, t) for t, name in self._touched(state)])
        parts: list[Any] = [extra and plain(extra)]
        for number, name, target in cells:
            if (value := getattr(target, name)) != self._originals[target, name]:
                parts.append((number, name, value if type(value) is int else plain(value)))
        for thing in made:  # It grows as new things are met.
            parts.append((thing.key, plain(tuple(sorted(vars(thing).items())))))
        return tuple(parts)
