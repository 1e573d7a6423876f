"""Expressions that begin with a word of the language, because they bind a name or take a type."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rulewright.compiler import atoms, describing
from rulewright.compiler.operators import cuts, unbounded
from rulewright.compiler.program import NOTHING, YES, Node
from rulewright.compiler.scope import Reading
from rulewright.compiler.symbols import EVENT, LIST, THING, element
from rulewright.syntax.tree import Term, Terms, find, span_of, split

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

Form = Callable[["Reader", Terms], Iterator[Reading]]


def keyword_form(reader: Reader, terms: Terms) -> Iterator[Reading]:
    if form := FORMS.get(terms[0].word):
        yield from form(reader, terms)
    if len(terms) > 2 and terms[-2].word == "as":
        for key in reader.scope.shapes(terms[-1]):
            for value in reader.readings(terms[:-2]):
                if reader.symbols.related(value.type, key):
                    yield Reading(key, Node("cast", key, (value.node,), span_of(terms)))


def binder(reader: Reader, terms: Terms) -> Iterator[tuple[Reader, Reading, Node]]:
    """`x in LIST where CONDITION`: a reader that knows `x`, the list, and the condition."""
    if len(terms) < 3 or terms[0].kind != "word" or terms[1].word != "in":
        return
    cut = find(terms, "where")
    for source in reader.readings(terms[2:cut]):
        if source.type.startswith(LIST):
            inner = reader.within(reader.scope.bind(terms[0].text, element(source.type)))
            test = inner.fit(terms[cut + 1 :], "truth") if terms[cut:] else Reading("truth", YES)
            if test:
                yield inner, source, test.node


def _search(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`any`, `each` or `first x in LIST where CONDITION sorted by KEY`"""
    cut = find(terms, "sorted")
    mode, name, span = terms[0].text, terms[1].text, span_of(terms)
    for inner, source, test in binder(reader, terms[1:cut]):
        items = source.node
        if terms[cut:]:
            keys = inner.readings(terms[cut + 2 :])
            ordered = (k for k in keys if _sortable(reader, k.type))
            if not (key := next(ordered, None)) or terms[cut + 1].word != "by":
                return
            items = Node("sort", name, (items, key.node), span)
        type_ = {"any": "truth", "each": source.type, "first": element(source.type)}[mode]
        kids = (items, test, Node("zero", type_) if mode == "first" else Node("var", name))
        trails = mode == "any" and test.op == "or" and terms[-1].span[2:] == test.span[2:]
        if trails and not any(node[:2] == ("var", name) for node in test.kids[-1].walk()):
            yield unbounded(reader, terms)
        yield Reading(type_, Node(mode, name, kids, span))


def _sortable(reader: Reader, type_: str) -> bool:
    scale = reader.symbols.scales.get(element(type_))
    return element(type_) in ("number", "text", "truth") or bool(scale and scale.ordered)


def mapping(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`VALUE for x in LIST where CONDITION`"""
    for left, _, right in cuts(terms, "for"):
        for inner, source, test in binder(reader, right):
            for value in inner.readings(left):
                node = Node("each", right[0].text, (source.node, test, value.node), span_of(terms))
                yield Reading(LIST + reader.symbols.kind_of(value.type), node)


def _every(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`every KIND` in play, `every KIND of THING`, `every KIND in LIST`, `every SCALE`"""
    span = span_of(terms)
    for key in reader.scope.shapes(terms[1]):
        source: Node | None = Node("inplay") if len(terms) == 2 else None
        if terms[3:] and terms[2].word == "of" and (owner := reader.fit(terms[3:], THING)):
            source = Node("field", "kind thing.attachments", (owner.node,))
        elif terms[3:] and terms[2].word == "in" and (items := reader.fit(terms[3:], LIST + THING)):
            source = items.node
        if source:
            yield Reading(LIST + key, Node("only", key, (source,), span))
    for meaning in reader.symbols.named(terms[1].word, reader.scope.layer.sees):
        if meaning.sort == "scale" and len(terms) == 2:
            yield Reading(LIST + meaning.key, Node("members", meaning.key, (), span))


def _catalogue(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`catalogue of KIND`: every entry of that kind."""
    if len(terms) == 3 and terms[1].word == "of":
        for key in reader.scope.shapes(terms[2], "kind"):
            yield Reading(LIST + key, Node("catalogue", key, (), span_of(terms)))


def made(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """A new thing of a named kind or entry, or of the same entry as a value."""
    readings = [r for r in reader.readings(terms) if r.node.op != "entry"]
    for value in readings:
        if value.type in reader.symbols.shapes and not (
            value.node.op == "var" and value.node.value.isdigit()
        ):
            yield Reading(value.type, Node("another", None, (value.node,), span_of(terms)))
    if len(terms) == 1:
        for key in reader.scope.shapes(terms[0], "kind", "entry") + reader.scope.shapes(
            terms[0], "action", "event"
        ):
            yield Reading(key, Node("new", key, (), terms[0].span))


def new(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`new KIND with FIELD LINES`"""
    cut = find(terms, "with")
    if find(terms, "if") < cut:
        return  # In `new a if b else c`, only the first choice is new.
    for thing in made(reader, terms[1:cut]):
        lines = describing.lines(reader, terms[cut + 1 :], thing.type)
        if lines is not None:
            yield Reading(thing.type, Node("describe", None, (thing.node, *lines), span_of(terms)))


def _raise(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`raise EVENT ROLES, FIELD LINES`"""
    span = span_of(terms)
    for key in reader.scope.shapes(terms[1], "event"):
        given = describing.arguments(reader, terms[2:], key)
        if given is not None:
            event = Node("describe", None, (Node("new", key, (), span), *given), span)
            yield Reading(key, Node("raise", None, (event,), span))


def _perform(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`perform ACTION`: an action written out, or an action or event that was kept as a value."""
    written = describing.invocation(reader, terms[1:])
    if event := next(written, None) or reader.fit(terms[1:], EVENT):
        yield Reading(event.type, Node("raise", None, (event.node,), span_of(terms)))


def _event_at_hand(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`ongoing EVENT`, and in a scenario `last EVENT`. Either may be followed by `.field`."""
    if len(terms) == 2 and (terms[0].word == "ongoing" or reader.scope.scenario):
        yield from _rooted(reader, terms[0].word, terms[1])


def _rooted(reader: Reader, op: str, term: Term) -> Iterator[Reading]:
    if term.kind == "field":
        for owner in _rooted(reader, op, term.items[0]):
            found = atoms.field_of(reader.scope, owner, term)
            yield from (reading for reading in found if reading.node.op != "keyed")
    for key in reader.scope.shapes(term, "event", "action"):
        yield Reading(key, Node(op, key, (), term.span))


def _extreme(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`max(a, b)` and `min(a, b)`, of numbers or of members of an ordered scale."""
    pieces = split(terms[1].items, ",") if len(terms) == 2 and terms[1].kind == "group" else []
    for first in reader.readings(pieces[0]) if pieces[1:] else ():
        values = [reader.fit(piece, first.type) for piece in pieces]
        if all(values) and _sortable(reader, first.type):
            nodes = tuple(value.node for value in values if value)
            yield Reading(first.type, Node("extreme", terms[0].text, nodes, span_of(terms)))


def _ask(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """`ask WHO "prompt"`, then `from LIST` or `for number` or `for text`, then `default VALUE`."""
    at = next((i for i, term in enumerate(terms) if term.kind == "text"), 0)
    cut = find(terms, "default", at)
    who, prompt = reader.fit(terms[1:at], THING), reader.fit(terms[at : at + 1], "text")
    if not (who and prompt):
        return
    middle = terms[at + 1 : cut]
    offers: list[tuple[str, Node]] = [] if middle else [("truth", NOTHING)]
    if len(middle) == 2 and middle[0].word == "for" and middle[1].word in ("number", "text"):
        offers = [(middle[1].word, NOTHING)]
    elif middle and middle[0].word == "from":
        lists = (r for r in reader.readings(middle[1:]) if r.type.startswith(LIST))
        offers = [(element(r.type), r.node) for r in lists]
    for type_, options in offers:
        default = reader.fit(terms[cut + 1 :], type_)
        if default or not terms[cut:]:
            kids = (who.node, prompt.node, options, *([default.node] if default else []))
            yield Reading(type_, Node("ask", type_, kids, span_of(terms)))


FORMS: dict[str, Form] = {
    "any": _search,
    "each": _search,
    "first": _search,
    "every": _every,
    "catalogue": _catalogue,
    "new": new,
    "raise": _raise,
    "perform": _perform,
    "ongoing": _event_at_hand,
    "last": _event_at_hand,
    "max": _extreme,
    "min": _extreme,
    "ask": _ask,
}
