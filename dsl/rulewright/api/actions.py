"""What a creature can do now, and how a scenario says it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from typing import Any

from rulewright.api import words
from rulewright.compiler.describing import ACTOR
from rulewright.compiler.program import Program
from rulewright.compiler.symbols import ACTION, LIST, Field, Part, Shape, Slot, element
from rulewright.diagnostics import InputError, did_you_mean
from rulewright.runtime import dice
from rulewright.runtime.game import Game
from rulewright.runtime.values import Refusal, RuleError, Thing, attribute

_CREATURE = "kind creature"
_UNLISTED = f"{ACTION}.unlisted"
_MOST_TRIED = 2000
_Known = Callable[[], list[Thing]]
_SAMPLES: dict[str, tuple[Any, ...]] = {
    "number": (1, 5),
    "text": ("a",),
    "dice": (dice.pool(1, 6),),
    LIST + "number": ((0, 0), (1, 1)),
    LIST * 2 + "number": (((0, 0),), ((1, 1),)),
}
"""Stand-ins for the values that cannot be listed, to see whether the rest is in order."""


@dataclass(frozen=True)
class Action:
    """Something that a creature can do now. Hand it to `Game.act`."""

    name: str
    actor: str
    arguments: Mapping[str, str]
    """Each as a scenario spells it."""
    needs: Mapping[str, str]
    """The name and type of each argument that the caller must add, such as a distance."""
    line: str

    def __str__(self) -> str:
        return self.line


@dataclass(frozen=True)
class Form:
    """An action's ways of being said, and what it takes."""

    shape: Shape
    wordings: tuple[tuple[Part, ...], ...]
    required: tuple[Field, ...]
    optional: tuple[Field, ...]


def forms(program: Program) -> dict[str, Form]:
    if "action forms" not in program.shared:
        said: dict[str, dict[tuple[Part, ...], None]] = defaultdict(dict)
        verbs: dict[str, set[str]] = defaultdict(set)
        for wording in (w for found in program.symbols.wordings.values() for w in found):
            if isinstance(wording.parts[0], Slot) and wording.parts[1:]:
                said[wording.signature.key][wording.parts] = None
                verbs[_outline(wording.parts)].add(wording.signature.key)
        rules = [d.uses for d in program.declarations if d.kind == "rule"]
        found = {}
        for shape in program.symbols.shapes.values():
            if shape.sort == "action" and not program.definitions[shape.key].removed:
                wordings = sorted(said[shape.key], key=lambda p: _awkwardness(shape, p, verbs))
                ruled = {use for uses in rules if f"on {shape.key}" in uses for use in uses}
                found[shape.name] = _form(program, shape, tuple(wordings), ruled)
        program.shared["action forms"] = found
    return program.shared["action forms"]  # type: ignore[no-any-return]


def _outline(parts: tuple[Part, ...]) -> str:
    """Its words, with a gap for each slot. Two wordings that share this might be confused."""
    return " ".join("_" if isinstance(part, Slot) else part[-1] for part in parts)


def _awkwardness(shape: Shape, parts: tuple[Part, ...], verbs: Mapping[str, set[str]]) -> int:
    """The verb reads best, unless it is shared or is the name of a feature. `uses` always works."""
    if parts[1:3] == (("use", "uses"), (shape.name,)):
        return 1
    return 2 if shape.granted_by or len(verbs[_outline(parts)]) > 1 else 0


def _form(
    program: Program, shape: Shape, wordings: tuple[tuple[Part, ...], ...], ruled: set[str]
) -> Form:
    """`ruled` is what the global rules for it use. A role of its own that they fill is theirs."""
    symbols, lineage = program.symbols, program.symbols.lineage(shape.key)
    own = [program.definitions[key] for key in lineage[: lineage.index(ACTION)]]
    uses = {use for definition in own for d in definition.declarations for use in d.uses}
    clauses = [clause for definition in own for clause in definition.clauses]
    defaulted = {clause.label for clause in clauses if clause.role in ("formula", "line")}
    fields = {field.slot: field for field in reversed(list(symbols.fields(shape.key)))}
    optional = dict(shape.parameters)
    for slot, field in fields.items():
        is_filled = f"write {slot}" in ruled and not slot.startswith(f"{ACTION}.")
        if field.roles and slot != ACTOR and f"read {slot}" in uses and not is_filled:
            optional.setdefault(slot, slot in defaulted or not symbols.is_a(field.type, _CREATURE))
    return Form(
        shape,
        wordings,
        tuple(fields[slot] for slot in optional if not optional[slot]),
        tuple(fields[slot] for slot in optional if optional[slot]),
    )


def form_named(program: Program, name: str) -> Form:
    known = forms(program)
    if name not in known:
        hint = did_you_mean(name, known, "`rulewright show PACK --kind action` lists them.")
        raise InputError(f"There is no action `{name}`. {hint}")
    return known[name]


def line(program: Program, form: Form, actor: str, arguments: Mapping[str, str]) -> str:
    """The action in its own wording, then roles and field lines for the other arguments."""
    given = {"actor": actor, **arguments}
    usable = (p for p in form.wordings if all(s.name in given for s in p if isinstance(s, Slot)))
    parts = max(usable, key=lambda p: sum(isinstance(s, Slot) for s in p), default=None)
    if parts is None:
        missing = " and ".join(field.name for field in form.required if field.name not in given)
        raise InputError(f"`{form.shape.name}` needs its {missing}.")
    said = [
        _grouped(given.pop(part.name)) if isinstance(part, Slot) else part[-1 if i == 1 else 0]
        for i, part in enumerate(parts)
    ]
    lines = []
    for name, value in given.items():
        field = program.symbols.field(form.shape.key, name)
        if field and field.roles:
            said += [field.roles[0], _grouped(value)]
        else:
            lines.append(f"{words.name(name)} {value}")
    return ", ".join([" ".join(said), *lines])


def _grouped(value: str) -> str:
    return f"({value})" if " " in value and value[0] not in '["(' else value


def legal(
    game: Game, actor: Thing, only: str, narrow: Callable[[list[Any]], list[Any]] = list
) -> Iterator[Action]:
    """Each is tried only when it is asked for. `narrow` picks which sets of arguments to try."""
    engine, program = game.engine, game.engine.program
    if _CREATURE not in actor.rules.lineage:
        raise InputError(f"`{words.spell(game, actor)}` is not a creature, so it cannot act.")
    known, who = cache(lambda: _at_hand(game, actor)), words.spell(game, actor)
    for form in [form_named(program, only)] if only else forms(program).values():
        granter = form.shape.granted_by and engine.kind(form.shape.granted_by)
        if granter and not any(isinstance(t, granter) for t in (actor, *actor.attachments)):
            continue
        needs = {f.name: f.type for f in form.required if f.type in _SAMPLES}
        listed: set[str] = set()
        for given in narrow(list(islice(_choices(game, form, known), _MOST_TRIED))):
            if _is_possible(game, form, actor, given):
                spelt = {f.name: words.spell(game, v) for f, v in given if f.name not in needs}
                text = line(program, form, who, spelt | {name: f"<{name}>" for name in needs})
                if text not in listed:
                    listed.add(text)
                    yield Action(form.shape.name, who, spelt, needs, text)


def _at_hand(game: Game, actor: Thing) -> list[Thing]:
    """What is in play, then the entries of all that the actor bears, carries or knows."""
    reached, seen, entries = [actor], {actor}, dict[Thing, None]()
    for holder in reached:
        values = vars(holder).values()
        listed = [item for value in values if type(value) is tuple for item in value]
        named = [value for value in values if isinstance(value, Thing) and value.frozen]
        for thing in [item for item in listed if isinstance(item, Thing)] + named:
            if thing.bearer is not thing and not thing.rules.is_event:
                if thing.rules.shape.sort == "entry":
                    entries[game.engine.entry(type(thing))] = None
                if not thing.frozen and thing not in seen:
                    seen.add(thing)
                    reached.append(thing)
    named = [value for value in game.table.names.values() if isinstance(value, Thing)]
    present = sorted(dict.fromkeys([*game.table.in_play, *named]), key=lambda t: t is actor)
    return [*present, *entries]


def _choices(game: Game, form: Form, known: _Known) -> Iterator[list[tuple[Field, Any]]]:
    """Every set of required arguments: alone, and with one optional argument at a time."""

    def each(field: Field) -> list[tuple[Field, Any]]:
        return [(field, value) for value in _candidates(game, field.type, known)]

    extras = [pair for field in form.optional if field.type not in _SAMPLES for pair in each(field)]
    for required in product(*map(each, form.required)):
        yield list(required)
        yield from ([*required, extra] for extra in extras)


def _candidates(game: Game, type_: str, known: _Known) -> tuple[Any, ...]:
    symbols = game.engine.symbols
    if type_ in _SAMPLES or type_ == "truth":
        return _SAMPLES.get(type_, (True, False))
    if type_.startswith(LIST):
        return tuple((one,) for one in _candidates(game, element(type_), known))
    if type_ in symbols.scales:
        return tuple(game.engine.members(type_))
    is_someone = symbols.is_a(type_, _CREATURE)  # A creature's entry is only a pattern for one.
    fitting = (thing for thing in known() if symbols.is_a(thing.key, type_))
    return tuple(thing for thing in fitting if not (is_someone and thing.frozen))


def _is_possible(game: Game, form: Form, actor: Thing, given: list[tuple[Field, Any]]) -> bool:
    def attempt() -> bool:
        action = game.engine.kind(form.shape.key)()
        vars(action).update({attribute(field.slot): value for field, value in given}, actor=actor)
        return not game.read(game.prepare(action), _UNLISTED) and game.is_possible(action)

    try:
        return game.transact(lambda: game.suppose(attempt))
    except (Refusal, RuleError):
        return False
