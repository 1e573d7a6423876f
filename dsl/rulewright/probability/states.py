"""Many possible states of one game, each kept as its changes from a common start.

Things keep their identity in every state, so the history and scripted answers stay valid, and
telling two states apart costs only as much as what changed.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from rulewright.runtime.game import Game, Table
from rulewright.runtime.values import UNSET, Thing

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
        self.known: dict[Any, tuple[int, dict[str, Any]]] = {}
        """Each thing's number, and its fields at the start."""
        self._keys: dict[Hashable, Hashable] = {}
        waiting: list[Any] = [game.table, game.world, self.state.history, extra]
        while waiting:
            value = waiting.pop()
            if isinstance(value, tuple):
                waiting += value
            elif isinstance(value, dict):
                waiting += value.items()
            elif isinstance(value, Thing | Table) and not value.frozen and value not in self.known:
                self.known[value] = (len(self.known), dict(vars(value)))
                waiting += vars(value).values()

    @contextmanager
    def visiting(self, state: State) -> Iterator[None]:
        """Put the game in a state. Whatever is done there must be rolled back before leaving."""
        game = self.game
        mark = game.mark()
        for (target, name), value in state.changes.items():
            game.put(target, name, value)
        undo, game.journal = game.journal, []
        game.history = list(state.history)
        game.plans.clear()
        try:
            yield
        finally:
            game.journal = undo
            game.rollback(mark)

    def _touched(self, state: State) -> frozenset[Cell]:
        known = self.known
        return state.touched.union([entry[:2] for entry in self.game.journal if entry[0] in known])

    def after(self, state: State) -> State:
        """The state being visited, with what the journal has recorded since."""
        changes = {(target, name): vars(target)[name] for target, name, _ in self.game.journal}
        return State(tuple(self.game.history or ()), state.changes | changes, self._touched(state))

    def key(self, state: State, extra: tuple[Any, ...]) -> Hashable:
        """Equal for two results of `after` only if no rule could tell them, or `extra`, apart."""
        if state is not self.state:
            return self._key(state, extra)
        # On the first step, any other thing is new to this path, and needs no undoing.
        known, journal = self.known, self.game.journal
        journal[:] = [entry for entry in journal if entry[0] in known]
        outcome = (extra, *[(target, name, getattr(target, name)) for target, name, _ in journal])
        try:
            return self._keys.get(outcome) or self._keys.setdefault(
                outcome, self._key(state, extra)
            )
        except TypeError:  # A keyed field changed, and its values cannot be hashed.
            return self._key(state, extra)

    def _key(self, state: State, extra: tuple[Any, ...]) -> Hashable:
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

        cells = sorted([(known[t][0], name, t) for t, name in self._touched(state)])
        parts: list[Any] = [extra and plain(extra)]
        for number, name, target in cells:
            if (value := vars(target)[name]) != known[target][1].get(name, UNSET):
                parts.append((number, name, value if type(value) is int else plain(value)))
        for thing in made:  # It grows as new things are met.
            parts.append((thing.key, plain(tuple(sorted(vars(thing).items())))))
        return tuple(parts)
