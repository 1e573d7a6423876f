"""A game's state as plain data, and back.

Equal states give equal data. Things are numbered in the order that they are reached from the world,
what is in play and the names. `attached` lists them oldest first, and a field that holds its kind's
default is left out. A value is itself if JSON has it, and otherwise `{"thing": NUMBER}`,
`{"entry": [KEY, PATH...]}`, `{"member": [SCALE, NAME]}` or `{"dice": FORMULA}`. A keyed field is a
list of pairs.

A part of an entry also says what it `was`. If a correction has moved or changed that part, the game
gets a copy of the old one.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from rulewright import limits
from rulewright.compiler.symbols import GAME, LIST, THING, Symbols, a_type, element
from rulewright.runtime import dice
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game, Table
from rulewright.runtime.values import UNSET, Member, Refusal, RuleError, Thing, attribute

_PLAIN = {int: "number", bool: "truth", str: "text", dice.Dice: "dice", type(None): "nothing"}
_POSITION = ("bearer", "attachments", "serial", "frozen")
_STEPS = ("k", "p", "ro", "rr", "e", "mi", "ma")
_PARTS_DESCRIBED = 2
"""How many levels of an entry's parts say what they were. Parts can hold each other."""


class StateError(Exception):
    """The data is not a state of a game under these rules."""


def freeze(game: Game) -> dict[str, Any]:
    """Everything that later play can depend on, between actions. Dice and history are not state."""
    writer, table = _Writer(game.engine), game.table
    for thing in (game.world, *table.in_play):
        writer.number(thing)
    names = {name: writer.value(table.names[name]) for name in sorted(table.names)}
    rows = [writer.row(thing) for thing in writer.things]  # The list grows as it is read.
    attached = sorted((t for t in writer.things if t.bearer is not None), key=lambda t: t.serial)
    return {
        "things": rows,
        "attached": [writer.numbers[thing] for thing in attached],
        "names": names,
        "observations": [list(pair) for pair in table.observations],
    }


def thaw(game: Game, data: Any) -> None:
    """Give `game` the state in `data`, with new things. On a StateError it is unchanged."""
    try:
        game.world, game.table = _Reader(game.engine).read(data)
    except (RuleError, Refusal) as error:
        raise StateError(str(error)) from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError):
        raise StateError("its state is not laid out as that of a saved game") from None
    game.journal.clear()
    game.plans.clear()


def fits(symbols: Symbols, value: Any, wanted: str) -> bool:
    """Whether a value is of a type."""
    if isinstance(value, tuple):
        return wanted.startswith(LIST) and all(fits(symbols, v, element(wanted)) for v in value)
    if isinstance(value, Member):
        return value.scale == wanted
    return symbols.is_a(value.key if isinstance(value, Thing) else _PLAIN[type(value)], wanted)


def _lists(formula: Any) -> Any:
    return [_lists(part) for part in formula] if isinstance(formula, tuple) else formula


class _Writer:
    def __init__(self, engine: Engine, depth: int = 0) -> None:
        self.engine = engine
        self.things: list[Thing] = []
        self.numbers: dict[Thing, int] = {}
        self.depth = depth
        shared = engine.program.shared
        if "slots by attribute" not in shared:
            slots = {attribute(slot): slot for slot in engine.symbols.slots}
            shared["slots by attribute"] = slots | {"grantor": "grantor"}
        self.slots: dict[str, str] = shared["slots by attribute"]

    def number(self, thing: Thing) -> int:
        if thing not in self.numbers:
            self.numbers[thing] = len(self.things)
            self.things.append(thing)
        return self.numbers[thing]

    def value(self, value: Any) -> Any:
        if isinstance(value, Thing):
            if value.frozen:
                return self.frozen(value)
            return {"thing": self.number(value)}
        if isinstance(value, tuple):
            return [self.value(item) for item in value]
        if isinstance(value, Member):
            return {"member": [value.scale, value.name]}
        return {"dice": _lists(value.formula)} if isinstance(value, dice.Dice) else value

    def frozen(self, thing: Thing) -> dict[str, Any]:
        home = list(self.engine.homes[thing])
        if len(home) == 1 or self.depth == _PARTS_DESCRIBED:
            return {"entry": home}
        self.depth += 1
        was = {"kind": thing.key, "fields": self.fields(thing)}
        self.depth -= 1
        return {"entry": home, "was": was}

    def row(self, thing: Thing) -> dict[str, Any]:
        bearer = None if thing.bearer is None else self.number(thing.bearer)
        for attachment in thing.attachments:
            self.number(attachment)
        return {"kind": thing.key, "bearer": bearer, "fields": self.fields(thing)}

    def fields(self, thing: Thing) -> dict[str, Any]:
        kind, held, fields = type(thing), vars(thing), {}
        for name in sorted(held):
            value = held[name]
            if name in _POSITION or value == getattr(kind, name, UNSET):
                continue
            slot = self.slots[name]
            if not isinstance(value, dict):
                fields[slot] = self.value(value)
            elif pairs := self.pairs(slot, value):
                fields[slot] = pairs
        return fields

    def pairs(self, slot: str, values: dict[Any, Any]) -> list[Any]:
        engine = self.engine
        has_formula = slot in engine.program.computed
        zero = UNSET if has_formula else engine.zero(engine.symbols.slots[slot].type)
        keys = sorted((k for k in values if values[k] != zero), key=lambda k: repr(self.value(k)))
        return [[self.value(key), self.value(values[key])] for key in keys]


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise StateError(problem)


def _sized(items: Any, sort: type = list) -> Any:
    if not isinstance(items, sort):
        raise TypeError
    _require(len(items) <= limits.COLLECTION, f"it has over {limits.COLLECTION:,} items in a row")  # type: ignore[arg-type]
    return items


def _whole(number: Any, low: int = 1 - limits.INTEGER, high: int = limits.INTEGER - 1) -> int:
    _require(type(number) is int and low <= number <= high, f"{number!r:.40} is out of range")
    return int(number)


def _formula(data: Any) -> Any:
    match data:
        case ["number", number]:
            return ("number", _whole(number))
        case ["pool", count, sides, steps]:
            steps = tuple((do, which, _whole(n)) for do, which, n in steps)
            known = all(do in _STEPS and which in tuple("hl<>=") for do, which, _ in steps)
            _require(known, "it has dice that cannot be rolled")
            return ("pool", _whole(count, 0, limits.DICE), _whole(sides, 1, limits.SIDES), steps)
        case ["+" | "-" | "*" | "/" as sign, left, right]:
            return (sign, _formula(left), _formula(right))
    raise ValueError


class _Reader:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.symbols = engine.symbols
        self.things: list[Thing] = []
        self.copies: dict[str, Thing] = {}

    def read(self, data: Any) -> tuple[Thing, Table]:
        rows, table = _sized(data["things"]), Table()
        self.things = [self.kind(row["kind"])() for row in rows]
        _require(self.things[0].key == GAME, "its first thing is not the game")
        for thing, row in zip(self.things, rows, strict=True):
            for slot, value in row["fields"].items():
                self.field(thing, slot, value)
        self.attach(table, rows, _sized(data["attached"]))
        table.names = {name: self.value(v) for name, v in _sized(data["names"], dict).items()}
        for _, value in _sized(data["observations"]):
            _require(type(value) in (int, bool, str), "an observation is not a plain value")
        table.observations = tuple((_sized(k, str), self.value(v)) for k, v in data["observations"])
        return self.things[0], table

    def kind(self, key: str) -> type[Thing]:
        _require(key in self.symbols.shapes, f"it has `{key:.80}`, which these rules do not")
        return self.engine.kind(key)

    def thing(self, number: Any) -> Thing:
        return self.things[_whole(number, 0, len(self.things) - 1)]

    def field(self, thing: Thing, slot: str, data: Any) -> None:
        if slot == "grantor":
            thing.grantor = self.typed(data, THING, slot)
            return
        field, name = self.symbols.slots.get(slot), attribute(slot)
        if field is None or field.owner not in thing.rules.lineage or name in _POSITION:
            raise StateError(f"it gives `{thing.key}` the field `{slot:.80}`, which it lacks here")
        if field.key is None:
            setattr(thing, name, self.typed(data, field.type, slot))
        else:
            pairs = ((self.typed(k, field.key[1], slot), v) for k, v in _sized(data))
            setattr(thing, name, {k: self.typed(v, field.type, slot) for k, v in pairs})

    def typed(self, data: Any, wanted: str, slot: str) -> Any:
        value = self.value(data)
        if not fits(self.symbols, value, wanted):
            raise StateError(f"`{slot}` holds something other than {a_type(wanted)}")
        return value

    def value(self, data: Any) -> Any:
        match data:
            case None | bool():
                return data
            case str():
                return _sized(data, str)
            case list():
                return tuple(self.value(item) for item in _sized(data))
            case {"thing": number}:
                return self.thing(number)
            case {"entry": [key, *path], "was": was}:
                return self.part(key, path, was)
            case {"entry": [key, *path]}:
                return self.frozen(key, path)
            case {"member": [scale, name]}:
                known = scale in self.symbols.scales and name in self.symbols.scales[scale].members
                _require(known, f"it has `{name:.80}` in `{scale:.80}`, which these rules do not")
                return self.engine.member(scale, name)
            case {"dice": formula}:
                return dice.dice(_formula(formula))
        return _whole(data)

    def part(self, key: str, path: list[Any], was: Any) -> Thing:
        with suppress(StateError):
            found = self.frozen(key, path)
            for depth in range(_PARTS_DESCRIBED):
                if _Writer(self.engine, depth).frozen(found).get("was") == was:
                    return found
        if (home := repr([key, *path])) not in self.copies:
            self.copies[home] = self.kind(was["kind"])()
            for slot, value in was["fields"].items():
                self.field(self.copies[home], slot, value)
        return self.copies[home]

    def frozen(self, key: str, path: list[Any]) -> Thing:
        found: Any = self.engine.entry(self.kind(key))
        for step in path:
            if isinstance(found, Thing):
                found = vars(found).get(step)
            else:
                items = list(found.values() if isinstance(found, dict) else found or ())
                found = items[step] if step in range(len(items)) else None
        if not isinstance(found, Thing):
            raise StateError(f"it uses a part of `{key}` that these rules no longer have")
        return found

    def attach(self, table: Table, rows: list[Any], order: list[Any]) -> None:
        borne = [i for i, row in enumerate(rows) if row["bearer"] is not None]
        _require(sorted(order) == borne, "its list of what is attached disagrees with its things")
        held: dict[Thing | None, list[Thing]] = {}
        for number in order:
            table.serial += 1
            thing = self.thing(number)
            thing.bearer, thing.serial = self.thing(rows[number]["bearer"]), table.serial
            held.setdefault(None if thing.bearer is thing else thing.bearer, []).append(thing)
        grounded = [t for t in self.things if t.bearer is None or t.bearer is t]
        for thing in grounded:
            if thing in held:
                thing.attachments = tuple(held[thing])
                grounded += thing.attachments
        _require(len(grounded) == len(self.things), "some of its things bear each other")
        table.in_play = tuple(held.get(None, ()))
        table.watchers = tuple(t for t in map(self.thing, order) if t.rules.watches)
