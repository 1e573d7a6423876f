"""Every field of a thing that holds something."""

from __future__ import annotations

from typing import Any

from rulewright.api import words
from rulewright.compiler.symbols import Field
from rulewright.runtime.game import Game
from rulewright.runtime.values import Member, RuleError, Thing, attribute

_LEFT_OUT = ("kind thing.name", "kind thing.bearer")


def sheet(game: Game, thing: Thing) -> dict[str, Any]:
    """Fields in the order declared, less the `quiet` ones. A keyed field is a dictionary."""
    symbols, found = game.engine.symbols, dict[str, Any]()
    for key in reversed(thing.rules.lineage):
        for field in (f for named in symbols.shapes[key].fields.values() for f in named):
            if field.slot in _LEFT_OUT or symbols.slots[field.slot].quiet:
                continue
            if field.key:
                values = {k: _read(game, thing, field, k) for k in _keys(game, thing, field)}
                pairs = ((k, value) for k, value in values.items() if value is not None)
                value = {str(words.plain(game, k)): value for k, value in pairs} or None
            else:
                value = _read(game, thing, field)
            if value is not None:
                found[field.name] = value
    return found


def _keys(game: Game, thing: Thing, field: Field) -> list[Any]:
    """A whole scale, or else the keys that have been given a value."""
    if field.key and field.key[1] in game.engine.symbols.scales:
        return game.engine.members(field.key[1])
    return list(getattr(thing, attribute(field.slot)))


def _read(game: Game, thing: Thing, field: Field, *key: Any) -> Any:
    """None if the field is empty. A zero that was set on purpose is not empty."""
    try:
        value = game.transact(lambda: game.suppose(lambda: game.read(thing, field.slot, *key)))
    except RuleError:
        return None  # Its formula has no meaning for this thing.
    was_set = not key and field.type == "number" and attribute(field.slot) in vars(thing)
    is_first = isinstance(value, Member) and not key
    if value == game.engine.zero(field.type) and not (was_set or is_first):
        return None
    return words.plain(game, value)
