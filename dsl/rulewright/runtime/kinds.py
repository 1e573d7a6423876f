"""Makes the class for a kind, entry, event or action: its defaults, formulas and modifiers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rulewright.compiler.program import Clause
from rulewright.compiler.summary import LITERALS
from rulewright.compiler.symbols import GAME, Field
from rulewright.runtime.rules import Rules
from rulewright.runtime.values import SKIP, UNSET, Function, Thing, attribute

if TYPE_CHECKING:
    from rulewright.runtime.engine import Engine
    from rulewright.runtime.game import Game

NAME = "kind thing.name"


def build(engine: Engine, key: str) -> type[Thing]:
    """A plain field is an attribute. Any other has a getter `r_`, and `b_` for it unmodified."""
    shape = engine.symbols.shapes[key]
    parent = engine.kind(shape.parent) if shape.parent else Thing
    kind: Any = type("Thing", (parent,), {"key": key, "rules": Rules(engine, key)})
    for field in (f for named in shape.fields.values() for f in named):
        if engine.symbols.slots[field.slot] is field:
            _declare(engine, kind, field)
    if getattr(kind, attribute(NAME)) is not UNSET:
        setattr(kind, attribute(NAME), shape.name)
    formulas: dict[str, list[Clause]] = {}
    options = [k for k in engine.program.definitions if k[:7] == "option "] if key == GAME else []
    for clause in (c for each in (key, *options) for c in engine.clauses(each)):
        if clause.role == "formula":
            formulas.setdefault(clause.label, []).append(clause)
    for slot, clauses in formulas.items():
        _formula(engine, kind, engine.symbols.slots[slot], clauses)
    return kind  # type: ignore[no-any-return]


def _declare(engine: Engine, kind: Any, field: Field) -> None:
    name, zero = attribute(field.slot), engine.zero(field.type)
    setattr(kind, name, {} if field.key else zero)
    if field.slot not in engine.computed:
        return

    def stored(thing: Thing, _: Game, *key: Any) -> Any:
        value = getattr(thing, name)
        return value.get(key[0], zero) if key else zero if value is UNSET else value

    setattr(kind, "b_" + name, stored)
    setattr(kind, "r_" + name, _modified(engine, field) if field.modified else stored)


def _formula(engine: Engine, kind: Any, field: Field, clauses: list[Clause]) -> None:
    name, last = attribute(field.slot), clauses[-1]
    if last.node.op in LITERALS and not (last.guards or field.key or engine.covering):
        setattr(kind, name, engine.literal(last.node))
        return
    inherited, constant = getattr(kind, "b_" + name), getattr(kind, name)
    if not field.key:
        setattr(kind, name, UNSET)

    def install(getter: Function) -> None:
        setattr(kind, "b_" + name, getter)
        if not field.modified:
            setattr(kind, "r_" + name, getter)

    def first_use(*arguments: Any) -> Any:
        install(getter := engine.function(last))
        return getter(*arguments)

    def conditional(*arguments: Any) -> Any:
        for clause in reversed(clauses):
            if (value := engine.function(clause)(*arguments)) is not SKIP:
                return value
        return inherited(*arguments) if field.key or constant is UNSET else constant

    install(conditional if last.guards else first_use)


def _modified(engine: Engine, field: Field) -> Function:
    """Reading the field raises its event, unless no rule is listening."""
    symbols, base_getter = engine.symbols, attribute(field.slot, "b_")
    names = ("subject", "total", "base", field.key[0] if field.key else "")
    subject, total, base, keyed = (
        found.slot if (found := symbols.field(field.modified, name)) else "" for name in names
    )
    subject, start, keyed = attribute(subject), attribute(base or total), attribute(keyed)
    kinds: list[type[Thing]] = []

    def getter(thing: Thing, game: Game, *key: Any) -> Any:
        value = getattr(thing, base_getter)(game, *key)
        if not kinds:
            kinds.append(engine.kind(field.modified))
        if not key and game.plans.get((field.modified, thing)) == [] and not game.riders:
            return value
        event = kinds[0]()
        setattr(event, subject, thing)
        if key:
            setattr(event, keyed, key[0])
        if not game.plan(event):
            return value
        setattr(event, start, value)
        return game.read(game.run(game.prepare(event)), total)

    return getter
