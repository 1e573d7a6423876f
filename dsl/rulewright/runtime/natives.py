"""What generated code calls, and the phrases that `stdlib/core.rules` declares as `native`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from rulewright import limits
from rulewright.runtime import dice
from rulewright.runtime.trace import show
from rulewright.runtime.values import SKIP, UNSET, Function, Refusal, RuleError, Thing, attribute

if TYPE_CHECKING:
    from rulewright.runtime.game import Game

_SHORT = 50
"""Making a list shorter than this costs no more than the step that asked for it."""


def sized(items: Any) -> Any:
    if len(items) > limits.COLLECTION:
        raise RuleError(f"a list or a text went past the limit of {limits.COLLECTION:,} items")
    return items


def weighed(game: Game, items: tuple[Any, ...]) -> tuple[Any, ...]:
    for item in game.each(items):
        if isinstance(item, tuple):
            weighed(game, item)
    return items


def joined(game: Game, first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    both = first + second
    return both if len(both) < _SHORT else game.each(sized(both))


def without(game: Game, items: tuple[Any, ...], unwanted: tuple[Any, ...]) -> tuple[Any, ...]:
    dropped = set(game.each(unwanted))
    return tuple(item for item in game.each(items) if item not in dropped)


def like(a: Thing | None, b: Thing | None) -> bool:
    """The same thing, or a copy of the catalogue entry `b`."""
    return a is b or (b is not None and b.frozen and isinstance(a, type(b)))


def among(thing: Thing | None, items: tuple[Thing | None, ...], named: bool) -> bool:
    """Whether it `is` one of them. An entry that is `named` also finds a copy of itself."""
    if thing is None or thing in items:
        return thing in items
    if named:
        return any(item and not item.frozen and like(item, thing) for item in items)
    return not thing.frozen and items != () and any(like(thing, item) for item in items)


def attached(thing: Thing | None, kind: type[Thing] | tuple[type[Thing], ...]) -> Thing | None:
    if thing is not None:
        for attachment in thing.attachments:
            if isinstance(attachment, kind):
                return attachment
    return None


def bears(thing: Thing | None, wanted: Thing | None) -> bool:
    if wanted is None or not wanted.frozen:
        return wanted is not None and wanted.bearer is thing and wanted is not thing
    return attached(thing, type(wanted)) is not None


def cast(thing: Thing | None, kind: type[Thing]) -> Thing | None:
    return thing if isinstance(thing, kind) else None


def nearest(events: Sequence[Thing], kind: type[Thing]) -> Thing | None:
    for event in reversed(events):
        if isinstance(event, kind):
            return event
    return None


def another(game: Game, thing: Thing | None) -> Thing:
    if thing is None:
        raise RuleError("`new` has nothing to make another of")
    return game.make(type(thing))


def changeable(game: Game, thing: Thing | None) -> Thing:
    if thing is None or thing.frozen:
        raise game.unchangeable(thing)
    return thing


def give(thing: Thing, name: str, value: Any) -> Thing:
    """An argument of `nothing` leaves the default in place."""
    if value is not None:
        setattr(thing, name, value)
    return thing


def store(
    game: Game, thing: Thing, slot: str, value: Any, key: Any = UNSET, loud: bool = False
) -> Thing:
    """Set a field, the long way round: for keys, for roles, and whenever there is a trace."""
    name, tracer = attribute(slot), game.tracer
    keys = () if key is UNSET else (key,)
    if tracer and not tracer.muted and _is_news(game, thing, slot, loud):
        old = game.suppose(lambda: unmodified(game, thing, name, *keys))
        tracer.change(thing, slot, old, value, f"[{show(game, key)}]" if keys else "")
    moves = thing is not None and thing.rules.is_event and slot in thing.rules.role_slots
    game.version += moves and getattr(thing, name) is not value
    game.put(thing, name, {**game.each(getattr(thing, name, {})), key: value} if keys else value)
    return thing


def _is_news(game: Game, thing: Thing | None, slot: str, loud: bool) -> bool:
    """The trace shows changes to things in play, and what a pack's own rules do to an event."""
    if thing is None or game.engine.symbols.slots[slot].quiet:
        return False
    return loud if thing.rules.is_event else thing.bearer is not None or thing is game.world


def unmodified(game: Game, thing: Thing, name: str, *key: Any) -> Any:
    getter = getattr(thing, "b_" + name, None)
    return getter(game, *key) if getter else getattr(thing, name)


def append(game: Game, thing: Thing, slot: str, items: tuple[Any, ...]) -> Thing:
    return store(game, thing, slot, sized(unmodified(game, thing, attribute(slot)) + items))


def apply(game: Game, thing: Thing, place: str, phrase: Function, *arguments: Any) -> Thing:
    outer, game.place = game.place, place or game.place
    phrase(game, thing, *arguments)
    game.place = outer
    return thing


def cancel(game: Game, event: Thing) -> None:
    game.put(event, "cancelled", True)
    game.version += 1


def name(game: Game, key: str, value: Any) -> None:
    game.put(game.table, "names", {**game.table.names, key: value})


def enter(game: Game, key: str, thing: Thing) -> Thing:
    """What `given` does: the thing takes the name, and is in play."""
    setattr(thing, attribute("kind thing.name"), key)
    name(game, key, thing)
    game.attach(thing, thing)
    return thing


def note(game: Game, text: Callable[[], str]) -> None:
    if game.tracer and not game.tracer.muted and (said := game.suppose(text)):
        game.tracer.say("note", said)


def observe(game: Game, label: str, value: Any) -> None:
    value = value if type(value) in (int, bool) else show(game, value)
    game.put(game.table, "observations", sized((*game.table.observations, (label, value))))
    if game.tracer:
        game.tracer.say("observation", f"{label}: {show(game, value)}", attributed=False)


def refused(game: Game, mark: tuple[Any, ...], steps: int) -> None:
    """Undo a `try` that was refused, and its part of the trace."""
    game.rollback(mark)
    if game.tracer:
        del game.tracer.steps[steps:]


def copy(game: Game, thing: Any) -> Any:
    """Any value but a thing is its own copy, and its own entry."""
    if not isinstance(thing, Thing):
        return thing
    made = type(thing)()
    made.__dict__ = vars(thing).copy()
    made.frozen = False
    if made.bearer or made.attachments:
        made.bearer, made.attachments, made.serial = None, (), 0
    return made


def entry_of(game: Game, thing: Any) -> Any:
    return game.engine.entry(type(thing)) if isinstance(thing, Thing) else thing


def standing(value: Any) -> Any:
    return 0 if value is None else value


def shifted(member: Any, steps: int) -> Any:
    return None if member is None else member.shifted(steps)


def _bounds(game: Game, value: dice.Dice) -> tuple[int, int]:
    game.spend(sum(len(steps) ** 2 for *_, steps in value.pools))
    return value.bounds


def _item(game: Game, position: int, items: tuple[Any, ...]) -> Any:
    if not 1 <= position <= len(items):
        raise RuleError(f"there is no item {position} in a list of {len(items)}")
    return items[position - 1]


HELPERS: dict[str, Any] = {
    function.__name__: function
    for function in (
        *(sized, weighed, joined, without, like, among, attached, bears, nearest, cast, shifted),
        *(another, changeable, give, store, append, apply, cancel, name, enter, note, observe),
        *(standing, refused, show, dice.bounded, dice.combine, dice.of, dice.reshape, Refusal),
        *(isinstance, tuple, range, sorted, any, next, max, min, len, sum),
    )
} | {"SKIP": SKIP, "UNSET": UNSET}

NATIVES: dict[str, Function] = {
    "attach": lambda game, thing, bearer: game.attach(thing, bearer),
    "detach": lambda game, thing: game.detach(thing),
    "copy": copy,
    "entry": entry_of,
    "possible": lambda game, action: game.is_possible(action),
    "origin": lambda game: game.rule.name if game.rule else "",
    "carrier": lambda game: game.carrier,
    "place": lambda game: game.place,
    "count": lambda _, items: len(items),
    "item": _item,
    "sum": lambda game, items: dice.bounded(sum(game.each(items))),
    "highest": lambda game, items: max(game.each(items), default=0),
    "lowest": lambda game, items: min(game.each(items), default=0),
    "distinct": lambda game, items: tuple(dict.fromkeys(game.each(items))),
    "reversed": lambda game, items: game.each(items)[::-1],
    "roll": lambda game, value: game.roll(value),
    "faces": lambda game, value: game.roll(value, True),
    "minimum": lambda game, value: _bounds(game, value)[0],
    "maximum": lambda game, value: _bounds(game, value)[1],
    "flat": lambda _, value: value.flat,
    "dice_count": lambda _, value: value.count,
    "sides": lambda _, value: value.pools[0][2] if value.pools else 0,
    "pool": lambda _, count, sides: dice.pool(count, sides),
    "multiply_dice": lambda _, value, times: dice.reshape(value, times),
    "resize_dice": lambda _, value, sides: dice.reshape(value, 1, sides),
    "reroll": lambda _, value, n: dice.reshape(value, 1, 0, ("ro", "<", n + 1)),
    "floor": lambda _, value, n: dice.reshape(value, 1, 0, ("mi", "=", n)),
    "keep_highest": lambda _, value, n: dice.reshape(value, 1, 0, ("k", "h", max(n, 0))),
    "keep_lowest": lambda _, value, n: dice.reshape(value, 1, 0, ("k", "l", max(n, 0))),
}
