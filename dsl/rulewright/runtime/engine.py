"""Binds a Program to functions and classes, each on first use. Games share one engine."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from types import FunctionType, SimpleNamespace
from typing import Any

from rulewright.compiler import order
from rulewright.compiler.program import Clause, Node, On, Program
from rulewright.compiler.symbols import LIST, STDLIB, a_type, type_name
from rulewright.diagnostics import Place
from rulewright.runtime import dice, kinds, natives
from rulewright.runtime.chance import Supposed
from rulewright.runtime.emit import Code, Library, maker
from rulewright.runtime.game import Game
from rulewright.runtime.rules import Handler
from rulewright.runtime.trace import show
from rulewright.runtime.values import SKIP, Function, Member, RuleError, Thing, attribute

_PLAIN_ZEROS = {"number": 0, "truth": False, "text": "", "dice": dice.of(0)}


class Engine:
    """`tracing` and `covering` choose code that records a trace, or what ran.

    `substitutes` runs other clauses in place of some, as mutation testing does. Engines of one
    Program share its generated code, so a new one is cheap.
    """

    def __init__(
        self,
        program: Program,
        *,
        tracing: bool = False,
        covering: bool = False,
        reverse_ties: bool = False,
        substitutes: Mapping[Clause, Clause] | None = None,
    ) -> None:
        self.program = program
        self.symbols = program.symbols
        self.tracing = tracing
        self.covering = covering
        self.substitutes = substitutes or {}
        shared = program.shared
        if (tracing, covering) not in shared:
            shared[tracing, covering] = Library(program, tracing, covering)
        if ("ranks", reverse_ties) not in shared:
            shared["ranks", reverse_ties] = order.ranks(
                program.definitions, self.symbols, reverse_ties
            )
        self.library: Library = shared[tracing, covering]
        self.ranks: dict[str, int] = shared["ranks", reverse_ties]
        self.computed = self.library.computed
        self.seen_in_catalogue: set[tuple[str, int, int]] = set()
        """What ran while entries were made, which happens once for all of an engine's games."""
        self.homes: dict[Thing, tuple[Any, ...]] = {}
        """Where each frozen thing lives: its entry's key, then attributes and positions."""
        self._lock = threading.RLock()
        self._kinds: dict[str, type[Thing]] = {}
        self._entries: dict[type[Thing], Thing] = {}
        self._unfinished: dict[type[Thing], Thing] = {}
        self._members: dict[str, list[Member]] = {}
        self._functions: dict[tuple[Clause, int], tuple[Function, Node | None]] = {}
        self._codes: dict[Any, Code] = {}
        self._nothing = SimpleNamespace()
        self._namespace = natives.HELPERS | {
            "N": self._nothing,
            "entry": self.entry,
            "__builtins__": {},
        }

    def clauses(self, key: str) -> tuple[Clause, ...]:
        definition = self.program.definitions.get(key)
        clauses = definition.clauses if definition else ()
        return tuple(self.substitutes.get(c, c) for c in clauses) if self.substitutes else clauses

    def removed(self, key: str) -> bool:
        return key in self.program.definitions and self.program.definitions[key].removed

    # Values

    def kind(self, key: str) -> type[Thing]:
        if key not in self._kinds:
            with self._lock:
                if key not in self._kinds:
                    self._kinds[key] = kinds.build(self, key)
        return self._kinds[key]

    def entry(self, kind: type[Thing]) -> Thing:
        """The catalogue's own copy of an entry. Entries may mention each other."""
        if kind in self._entries:
            return self._entries[kind]
        with self._lock:
            if found := self._entries.get(kind) or self._unfinished.get(kind):
                return found
            thing = self._unfinished[kind] = kind()
            try:
                game = Game(self, Supposed())
                game.seen = self.seen_in_catalogue
                if not (self.removed(kind.key) or kind.rules.is_event):
                    game.prepare(thing)
                self._freeze(thing, (kind.key,))
                self._entries[kind] = thing
            finally:
                del self._unfinished[kind]
            return thing

    def _freeze(self, value: Any, home: tuple[Any, ...]) -> None:
        if isinstance(value, Thing):
            if not value.frozen and not (home[1:] and value in self._unfinished.values()):
                value.frozen = True
                self.homes[value] = home
                for name, item in vars(value).items():
                    self._freeze(item, (*home, name))
        elif isinstance(value, dict | tuple):
            for i, item in enumerate(value.values() if isinstance(value, dict) else value):
                self._freeze(item, (*home, i))

    def members(self, scale: str) -> list[Member]:
        if scale not in self._members:
            members: list[Member] = []
            for i, name in enumerate(self.symbols.scales[scale].members):
                members.append(member := Member(i))
                member.name, member.scale, member.siblings = name, scale, members
            self._members.setdefault(scale, members)
        return self._members[scale]

    def member(self, scale: str, name: str) -> Member:
        return self.members(scale)[self.symbols.scales[scale].members.index(name)]

    def zero(self, type_: str) -> Any:
        """What a field holds until it is set, and what any field of `nothing` holds."""
        if type_ in self.symbols.scales and self.symbols.scales[type_].ordered:
            return self.members(type_)[0]
        return () if type_.startswith(LIST) else _PLAIN_ZEROS.get(type_)

    def literal(self, node: Node) -> Any:
        if node.op == "member":
            return self.member(*node.value)
        return dice.parse(node.value) if node.op == "dice" else node.value

    # Rules

    def handler(self, clause: Clause, node: Node, position: int) -> Handler:
        declaration = clause.declaration
        on = On("", "performed" if clause.role == "body" else "", "", "", "", "")
        if node.op == "on":
            on = On(*node.value)
            for meaning in self.clauses(on.trigger)[-1:]:
                base = On(*meaning.node.value)
                on = on._replace(stage=on.stage or base.stage)
                if base.holder and on.holder != "self":
                    on = on._replace(role=base.role, holder=base.holder)
            on = on._replace(stage=on.stage or self.symbols.first_stage(on.event))
        rank = (self.ranks.get(declaration.key, len(self.ranks)) if on.stage else 0, position)
        overrides = tuple(dict.fromkeys(other.pack for other in clause.overrides))
        name = (
            declaration.name if declaration.kind not in ("scenario", "probe") else declaration.kind
        )
        return Handler(
            on.event, on.stage, on.role, on.holder, rank, name, declaration.pack, overrides, clause
        )

    def global_handlers(self, event: str) -> list[Handler]:
        return [
            self.handler(clause, clause.node, i)
            for key in self.library.listeners.get(event, ())
            for i, clause in enumerate(self.clauses(key))
            if clause.node.op == "on" and clause.node.value[0] == event
        ]

    def function(self, clause: Clause, step: Node | None = None) -> Function:
        """A clause as a function, or one step of a scenario's clause."""
        if found := self._functions.get((clause, id(step))):
            return found[0]
        with self._lock:
            code = self.library.code(clause, step, keep=clause not in self.substitutes.values())
            function = self._bind(code)
            self._codes[code.code.co_filename] = code
            self._functions[clause, id(step)] = (function, step)
            return function

    def passing(self, clause: Clause) -> Function:
        """A typed statement as a function. Nothing of it is kept, for a game may run for months."""
        with self._lock:
            code = self.library.code(clause, Node("step", "", (clause.node,)), keep=False)
            return self._bind(code)

    def _bind(self, code: Code) -> Function:
        for name, need in code.needs.items():
            if name not in self._namespace:
                self._namespace[name] = self._resolve(name, code.clause, *need)
        return FunctionType(code.code, self._namespace)

    def _resolve(self, name: str, clause: Clause, sort: str, what: Any) -> Any:
        match sort:
            case "kind":
                return self.kind(what)
            case "maker":
                return FunctionType(maker(what[1:]), {"kind": self.kind(what[0])})
            case "literal":
                return self.literal(Node(*what))
            case "members":
                return tuple(self.members(what))
            case "zero":
                return self.zero(what)
            case "rider":
                return self.handler(clause, Node("on", what[0]), what[1])
            case "catalogue":
                shapes = self.symbols.shapes.values()
                keys = (s.key for s in shapes if s.sort == "entry" and "@" not in s.key)
                return [
                    self.kind(k) for k in keys if self.symbols.is_a(k, what) and not self.removed(k)
                ]
            case "slot":
                zero = self.zero(self.symbols.slots[what].type)
                getters = dict.fromkeys(
                    ("r_" + attribute(what), "b_" + attribute(what)), lambda *_: zero
                )
                return vars(self._nothing).update({attribute(what): zero}, **getters)

        def first_call(*arguments: Any) -> Any:
            function = self._namespace[name] = self.callable(what)
            return function(*arguments)

        return first_call

    def callable(self, key: str) -> Function:
        """A phrase, trigger or table. The last body that applies wins, or the first row."""
        clauses = [c for c in self.clauses(key) if c.role in ("body", "row")]
        is_table = key.startswith("table ")
        if not is_table and clauses and not clauses[-1].guards:
            node = clauses[-1].node
            return (
                natives.NATIVES[node.value] if node.op == "native" else self.function(clauses[-1])
            )
        # Rows that an overlay adds are more particular than an `else` that was already there.
        ordered = sorted(clauses, key=lambda c: c.label == "else") if is_table else clauses[::-1]
        options = [
            natives.NATIVES[c.node.value] if c.node.op == "native" else self.function(c)
            for c in ordered
        ]

        def chosen(game: Game, *arguments: Any) -> Any:
            for option in options:
                if (value := option(game, *arguments)) is not SKIP:
                    return value
            raise RuleError(f"`{key}` has no row for {show(game, arguments)}")

        return chosen

    def explained(self, error: BaseException) -> BaseException:
        """A failure inside generated code, as a RuleError at the line of the rule."""
        if isinstance(error, RecursionError):
            error = RuleError("a phrase or a formula depends on itself without end").with_traceback(
                error.__traceback__
            )
        elif isinstance(error, ZeroDivisionError):
            error = RuleError("this divides by zero").with_traceback(error.__traceback__)
        elif isinstance(error, TypeError) and "NoneType" in str(error):
            lack = "a list here holds `nothing` among its values; test each with `exists`"
            error = RuleError(lack).with_traceback(error.__traceback__)
        elif isinstance(error, AttributeError) and (lack := self._lack(error)):
            error = RuleError(lack).with_traceback(error.__traceback__)
        if isinstance(error, RuleError) and error.place is None:
            places: list[Place] = []
            frame = error.__traceback__
            while frame:
                if code := self._codes.get(frame.tb_frame.f_code.co_filename):
                    in_library = code.clause.declaration.pack == STDLIB
                    places += [] if in_library and places else [code.place(frame.tb_lineno)]
                frame = frame.tb_next
            error.place = places[-1] if places else None
        return error

    def _lack(self, error: AttributeError) -> str:
        """A narrowed field can hold a wider thing: armor lying in play is its own `bearer`."""
        name = (error.name or "").removeprefix("r_").removeprefix("b_")
        for slot, field in self.symbols.slots.items():
            if isinstance(error.obj, Thing) and attribute(slot) == name:
                owner = a_type(field.owner)
                if field.owner not in error.obj.rules.lineage:
                    found = type_name(error.obj.key)
                    return f"`{found}` is not {owner}, so it has no `{field.name}`; test with `is`"
        return ""
