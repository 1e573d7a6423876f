"""The rules of one kind, entry, event or action, indexed so that dispatch visits few of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from operator import attrgetter, itemgetter
from typing import TYPE_CHECKING, Any

from rulewright.compiler.program import Clause
from rulewright.compiler.symbols import ACTION, EVENT, type_name
from rulewright.runtime.trace import show
from rulewright.runtime.values import UNSET, Function, Refusal, Thing, attribute

if TYPE_CHECKING:
    from rulewright.runtime.engine import Engine
    from rulewright.runtime.game import Game

Order = tuple[int, ...]
Plan = list[tuple[Order, "Handler", Function, Thing | None]]


@dataclass(frozen=True)
class Handler:
    """One `on` clause, or an action's requirement or body: when it runs and whose it is."""

    event: str
    stage: str
    role: str
    holder: str
    rank: tuple[int, int]
    name: str
    pack: str
    overrides: tuple[str, ...]
    clause: Clause


class Rules:
    def __init__(self, engine: Engine, key: str) -> None:
        symbols = engine.symbols
        self.engine = engine
        self.key = key
        self.shape = symbols.shapes[key]
        self.lineage = symbols.lineage(key)
        self.is_event = EVENT in self.lineage
        self.is_action = ACTION in self.lineage
        self.quiet = any("quiet" in symbols.shapes[each].flags for each in self.lineage)
        self._matching: dict[str, list[Handler]] = {}

    def clauses(self, *roles: str) -> list[Clause]:
        """Its clauses and its ancestors', the most general first."""
        keys = reversed(self.lineage)
        return [c for key in keys for c in self.engine.clauses(key) if c.role in roles]

    @cached_property
    def lines(self) -> list[Function]:
        """Field lines, less those that a later formula takes over."""
        kept: list[Clause] = []
        for clause in self.clauses("line", "formula"):
            if clause.role == "line":
                kept.append(clause)
            elif not clause.guards:
                kept = [line for line in kept if line.label != clause.label]
        removed = [self._refuse_removed] if self.engine.removed(self.key) else []
        return removed * (not self.is_event) + [self.engine.function(clause) for clause in kept]

    def _refuse_removed(self, *_: Any) -> None:
        by = self.engine.program.definitions[self.key].declarations[-1].pack
        raise Refusal(f"{by} removes {self.shape.name}")

    @cached_property
    def handlers(self) -> list[Handler]:
        """The `on` clauses that a thing carries, or that hold for each use of an action."""
        return [self.engine.handler(c, c.node, i) for i, c in enumerate(self.clauses("on"))]

    @cached_property
    def watches(self) -> bool:
        return any(not handler.holder for handler in self.handlers)

    @cached_property
    def bearer_kind(self) -> type[Thing]:
        declared = self.engine.symbols.field(self.key, "bearer")
        return self.engine.kind(declared.type) if declared else Thing

    def matching(self, event: Rules) -> list[Handler]:
        if event.key not in self._matching:
            carried = () if self.is_event else self.handlers
            self._matching[event.key] = [h for h in carried if h.event in event.lineage]
        return self._matching[event.key]

    # For events

    @cached_property
    def stages(self) -> list[str]:
        return self.engine.symbols.stages(self.key)

    @cached_property
    def role_slots(self) -> list[str]:
        shapes = (self.engine.symbols.shapes[key] for key in reversed(self.lineage))
        fields = (field for shape in shapes for named in shape.fields.values() for field in named)
        return list(dict.fromkeys(field.slot for field in fields if field.roles))

    @cached_property
    def roles(self) -> Callable[[Thing], Any]:
        """What an event's plan depends on: its type, and who is in each role."""
        return attrgetter("key", *map(attribute, self.role_slots))

    def owner(self, event: Thing) -> Thing | None:
        """Whoever is in the first role."""
        value = getattr(event, attribute(self.role_slots[0])) if self.role_slots else None
        return value if isinstance(value, Thing) else None

    @cached_property
    def headline(self) -> list[tuple[str, str]]:
        slots = {f.slot: f for f in reversed(list(self.engine.symbols.fields(self.key)))}
        shown = dict.fromkeys([*self.role_slots, *(slot for slot, _ in self.shape.parameters)])
        return [((*slots[slot].roles, slots[slot].name)[0], slot) for slot in shown]

    def order(self, handler: Handler) -> Order:
        return (self.stages.index(handler.stage) if handler.stage else -1, *handler.rank)

    @cached_property
    def standing(self) -> Plan:
        """The rules that apply to every event of this type."""
        engine = self.engine
        handlers = [h for key in self.lineage for h in engine.global_handlers(key)]
        if self.is_action:
            bodies = self.clauses("body")
            nearest = [c for c in bodies if c.declaration.key == bodies[-1].declaration.key]
            for i, clause in enumerate(self.clauses("requires") + nearest):
                handlers.append(engine.handler(clause, clause.node, i))
        return [((*self.order(h), 0), h, engine.function(h.clause), None) for h in handlers]

    def plan(self, game: Game, event: Thing) -> Plan:
        plan = list(self.standing)

        def add(thing: Thing, holder: str, role: str) -> None:
            for handler in thing.rules.matching(self):
                in_force = holder == "self" or isinstance(thing.bearer, thing.rules.bearer_kind)
                if handler.holder == holder and handler.role == role and in_force:
                    code = self.engine.function(handler.clause)
                    plan.append(((*self.order(handler), thing.serial), handler, code, thing))

        for slot in self.role_slots:
            party = getattr(event, attribute(slot))
            if isinstance(party, Thing):
                add(party, "self", slot)
                for thing in (party,) * (party.bearer is party) + game.each(party.attachments):
                    add(thing, "bearer", slot)
        for thing in game.each(game.table.watchers):
            if thing.rules.matching(self) and _is_in_play(thing):
                add(thing, "", "")
        plan.sort(key=itemgetter(0))
        return plan

    @cached_property
    def settled(self) -> list[tuple[str, str]]:
        """Formulas that are fixed at the start: roles, which index rules, and secrecy."""
        slots = (*self.role_slots, "event event.secret")
        found = dict.fromkeys(c.label for c in self.clauses("formula") if c.label in slots)
        return [
            (attribute(slot), attribute(slot, "r_"))
            for slot in found
            if slot in self.engine.computed
        ]

    def settle(self, game: Game, event: Thing) -> tuple[tuple[Handler, Function], ...]:
        """Ready an event to run. Gives an action's own `on` rules, for this use."""
        if self.is_action and (event.actor is None or self.needs_checking):
            self.check(game, event)
        for name, getter in self.settled:
            game.put(event, name, getattr(event, getter)(game))
        for name, label in self.required:
            if (given := getattr(event, name)) is None or given is UNSET:
                raise Refusal(f"{self.shape.name} needs its {label}")
        if not self.handlers:
            return ()
        return tuple((h, partial(self.engine.function(h.clause), event)) for h in self.handlers)

    @cached_property
    def needs_settling(self) -> bool:
        return self.is_action or bool(self.settled)

    # For actions

    @cached_property
    def required(self) -> list[tuple[str, str]]:
        needed = (slot for slot, optional in self.shape.parameters if not optional)
        return [(attribute(slot), slot.rpartition(".")[2]) for slot in needed]

    @cached_property
    def needs_checking(self) -> bool:
        return bool(self.shape.granted_by) or self.engine.removed(self.key)

    def check(self, game: Game, action: Thing) -> None:
        """The action must exist, and be open to its actor."""
        shape, actor = self.shape, action.actor
        if actor is None:
            raise Refusal(f"nobody is there to {shape.name}")
        if self.engine.removed(self.key):
            self._refuse_removed()
        granter = self.engine.kind(shape.granted_by)
        grantor = next((t for t in (*actor.attachments, actor) if isinstance(t, granter)), None)
        if grantor is None:
            raise Refusal(f"{show(game, actor)} does not have {type_name(shape.granted_by)}")
        game.put(action, "grantor", grantor)


def _is_in_play(thing: Thing) -> bool:
    while thing.bearer is not None and thing.bearer is not thing:
        thing = thing.bearer
    return thing.bearer is thing
