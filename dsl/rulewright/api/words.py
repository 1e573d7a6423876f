"""Between plain data, values in a game, and their spelling in a scenario."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rulewright.compiler.symbols import LIST, Symbols, element
from rulewright.diagnostics import InputError
from rulewright.runtime.dice import Dice
from rulewright.runtime.game import Game
from rulewright.runtime.trace import show
from rulewright.runtime.values import Member, Thing
from rulewright.syntax.tree import quoted

_WORDS = re.compile(r"[\w +*/%<>.'-]+")


def plain(game: Game, value: Any) -> Any:
    """A value as JSON would have it. Things, members of scales and dice give their names."""
    if isinstance(value, tuple):
        return [plain(game, item) for item in value]
    return show(game, value) if isinstance(value, Thing | Member | Dice) else value


def name_of(game: Game, thing: Thing) -> str:
    return next((name for name, value in game.table.names.items() if value is thing), "")


def spell(game: Game, value: Any) -> str:
    """A value as a scenario says it. A thing that has no name goes by its entry."""
    if isinstance(value, tuple):
        items = [spell(game, item) for item in value]
        return items[0] if len(items) == 1 else f"[{', '.join(items)}]"
    if not isinstance(value, Thing):
        return quoted(value) if isinstance(value, str) else show(game, value)
    if name := name_of(game, value):
        return name
    if value.bearer is value:
        alike = [thing for thing in game.table.in_play if isinstance(thing, type(value))]
        return f"(item {alike.index(value) + 1} of every {value.rules.shape.name})"
    return value.rules.shape.name


def name(word: object) -> str:
    if not (isinstance(word, str) and word.isidentifier()):
        raise InputError(f"{word!r} cannot be a name. Use one word, joined with `_` if need be.")
    return word


def written(data: object, type_: str = "") -> str:
    """Plain data as a value. A string is text where text is wanted, and otherwise words."""
    if isinstance(data, list | tuple):
        items = [written(item, element(type_)) for item in data]
        return items[0] if len(items) == 1 and not type_ else f"[{', '.join(items)}]"
    if isinstance(data, bool) or data is None:
        return {True: "yes", False: "no", None: "nothing"}[data]
    if isinstance(data, str) and type_.removeprefix(LIST) == "text":
        return quoted(data)
    if isinstance(data, int) or (isinstance(data, str) and _WORDS.fullmatch(data)):
        return str(data)
    raise InputError(f"{data!r} is not a value. Use whole numbers, names, dice and lists of them.")


def field_lines(symbols: Symbols, owner: str, data: Mapping[str, object]) -> Iterator[str]:
    """A line for each key, which is a field or the first words of a phrase."""
    for key, value in data.items():
        field = symbols.field(owner, key)
        type_ = field.type if field else ""
        if isinstance(value, Mapping):
            keys = field.key[1] if field and field.key else ""
            for inner, each in value.items():
                yield f"{name(key)}[{written(inner, keys)}] {written(each, type_)}"
        elif isinstance(value, bool):
            yield ("" if value else "not ") + written(key)
        elif value is not None and value != []:
            yield f"{written(key)} {written(value, type_)}"
