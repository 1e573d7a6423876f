"""Readings of a single term: a literal, a name, a field, a look-up, a group or a list."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import TYPE_CHECKING

from rulewright import limits
from rulewright.compiler.program import Node
from rulewright.compiler.scope import Reading, Scope
from rulewright.compiler.symbols import GAME, LIST, THING, Field, type_name
from rulewright.syntax.notation import NotationError, parse_dice
from rulewright.syntax.tree import Term, split

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

CONSTANTS = {"yes": ("truth", True), "no": ("truth", False), "nothing": ("nothing", None)}


def read(reader: Reader, term: Term) -> Iterator[Reading]:
    match term.kind:
        case "word":
            yield from (r for r in _names(reader.scope, term) if not _lacks_key(r))
        case "field":
            for owner in reader.readings(term.items):
                yield from (r for r in field_of(reader.scope, owner, term) if not _lacks_key(r))
        case "index":
            yield from _lookups(reader, term)
        case "group":
            yield from reader.readings(term.items)
        case "list":
            yield from _list(reader, term)
        case "text":
            yield from _text(reader, term)
        case "number" | "dice":
            yield _literal(reader.scope, term)


def _literal(scope: Scope, term: Term) -> Reading:
    if term.kind == "number":
        if len(term.text) >= len(str(limits.INTEGER)):
            message = f"Numbers stay below {limits.INTEGER:,}."
            raise scope.mistake("limit", message, term, "Use a smaller one.")
        return Reading("number", Node("const", int(term.text), (), term.span))
    try:
        parse_dice(term.text)
    except NotationError as error:
        raise scope.mistake(
            "bad-dice", f"`{term.text}` cannot be rolled.", term, str(error)
        ) from None
    return Reading("dice", Node("dice", term.text, (), term.span))


def _text(reader: Reader, term: Term) -> Iterator[Reading]:
    pieces = [reader.readings((piece,)) for piece in term.items]
    if not pieces:
        yield Reading("text", Node("const", term.text, (), term.span))
    elif all(pieces):
        yield Reading("text", Node("text", None, tuple(p[0].node for p in pieces), term.span))


def _list(reader: Reader, term: Term) -> Iterator[Reading]:
    pieces = split(term.items, ",")
    options = [reader.readings(piece) for piece in pieces]
    if not all(options):
        return
    # Overloaded names agree on a type if they can; otherwise the preferred readings are joined.
    types = [first.type for first in options[0]] if options else ["nothing"]
    firsts = (reader.symbols.kind_of(found[0].type) for found in options)
    for type_ in (*types, reduce(reader.symbols.common, firsts, types[0])):
        items = [reader.fit(piece, reader.symbols.kind_of(type_)) for piece in pieces]
        if type_ and all(items):
            node = Node("list", None, tuple(item.node for item in items if item), term.span)
            yield Reading(LIST + reader.symbols.kind_of(type_), node)


def _lacks_key(reading: Reading) -> bool:
    return reading.node.op == "keyed" and len(reading.node.kids) == 1


def read_field(field: Field, owner: Node, term: Term) -> Reading:
    op = "keyed" if field.key else "field"
    return Reading(field.type, Node(op, field.slot, (owner,), term.span))


def field_of(scope: Scope, owner: Reading, term: Term) -> Iterator[Reading]:
    """`owner.name` is a field, or else the attachment that has that name."""
    if found := scope.field(owner.type, term.text):
        yield read_field(found, owner.node, term)
    elif scope.symbols.is_a(owner.type, THING) and not scope.is_event(owner.type):
        for key in scope.shapes(term._replace(kind="word"), "entry", "kind"):
            yield Reading(key, Node("attached", key, (owner.node,), term.span))


def _names(scope: Scope, term: Term) -> Iterator[Reading]:
    name = term.text
    if name in CONSTANTS:
        type_, value = CONSTANTS[name]
        yield Reading(type_, Node("const", value, (), term.span))
    if found := scope.variables.get(name):
        yield Reading(found.type, found.node._replace(span=term.span))
    yield from _from_contexts(scope, term)
    game = Node("game", None, (), term.span)
    if name == "game":
        yield Reading(GAME, game)
    for meaning in scope.symbols.named(name, scope.layer.sees):
        if meaning.sort == "member":
            yield Reading(meaning.key, Node("member", [meaning.key, name], (), term.span))
        elif meaning.sort == "option":
            yield read_field(scope.symbols.slots[meaning.key], game, term)
    for key in scope.shapes(term, "entry") + scope.shapes(term, "action"):
        yield Reading(key, Node("entry", key, (), term.span))


def _from_contexts(scope: Scope, term: Term) -> Iterator[Reading]:
    found: list[tuple[bool, Reading]] = []
    for context in scope.contexts:
        is_event = scope.is_event(context.type)
        field = scope.field(context.type, term.text)
        if field and not (is_event and scope.symbols.slots[field.slot].owner == THING):
            found.append((is_event, read_field(field, context.node, term)))
        if is_event and term.text in map(type_name, scope.symbols.lineage(context.type)[:-1]):
            yield Reading(context.type, context.node._replace(span=term.span))
    for is_event, reading in found:
        own = (r for in_event, r in found if not in_event)
        if is_event and any(scope.symbols.related(r.type, reading.type) for r in own):
            message = (
                f"`{term.text}` belongs both to the event and to the thing that has this rule."
            )
            hint = f"Write `self.{term.text}` or `event.{term.text}`."
            yield Reading(
                reading.type, Node("mistake", scope.mistake("ambiguous", message, term, hint))
            )
        yield reading


def keyed_fields(reader: Reader, term: Term) -> Iterator[Reading]:
    """The fields with keys that a term could name, before the key is given."""
    found: Iterator[Reading] = iter(())
    if term.kind == "word":
        found = _names(reader.scope, term)
    elif term.kind == "field":
        found = (r for o in reader.readings(term.items) for r in field_of(reader.scope, o, term))
    return filter(_lacks_key, found)


def _lookups(reader: Reader, term: Term) -> Iterator[Reading]:
    owner, keys = term.items[0], split(term.items[1].items, ",")
    for reading in keyed_fields(reader, owner):
        declared = reader.symbols.slots[reading.node.value].key
        if declared and len(keys) == 1 and (key := reader.fit(keys[0], declared[1])):
            kids = (*reading.node.kids, key.node)
            yield Reading(reading.type, reading.node._replace(kids=kids, span=term.span))
    for meaning in reader.symbols.named(owner.word, reader.scope.layer.sees):
        table = reader.symbols.signatures.get(meaning.key)
        if meaning.sort == "table" and table and len(table.slots) == len(keys):
            given = [reader.fit(k, slot.type) for k, slot in zip(keys, table.slots, strict=True)]
            if all(given):
                nodes = tuple(key.node for key in given if key)
                yield Reading(table.result, Node("call", table.key, nodes, term.span))
