"""Describes a thing or event as it is made: field lines, roles, and an action's arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rulewright.compiler import phrases
from rulewright.compiler.program import Node
from rulewright.compiler.scope import Reading
from rulewright.compiler.symbols import ACTION, LIST, Field, Slot, Wording
from rulewright.syntax.tree import Terms, find, span_of

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

ACTOR, PARENT = "event action.actor", "event action.parent"
MANAGED = ("kind thing.bearer", "kind thing.attachments", "event event.cancelled")
"""Slots that only `attach`, `detach` and `cancel` change."""


def lines(reader: Reader, terms: Terms, owner: str) -> tuple[Node, ...] | None:
    """Field lines between commas. A line may hold commas itself, as in `traits a, b`."""
    ends = [i for i, term in enumerate(terms) if term.word == ","] + [len(terms)]
    done: dict[int, tuple[Node, ...]] = {len(terms) + 1: (), len(terms): ()}
    for start in reversed([0] + [end + 1 for end in ends[:-1]]):
        for end in reversed(ends):
            if end > start and end + 1 in done and (one := line(reader, terms[start:end], owner)):
                done[start] = (one, *done[end + 1])
                break
    return done.get(0)


def line(reader: Reader, terms: Terms, owner: str) -> Node | None:
    """A phrase for this kind, `field value`, `field[key] value`, `flag` or `not flag`."""
    described = (Reading(owner, Node("described")),)
    for found in phrases.calls(
        reader, terms, lambda s: bool(s.context) and not s.result, described
    ):
        call = found.node
        return call if call.op == "mistake" else call._replace(op="apply", kids=call.kids[1:])
    negated = terms[0].word == "not" and len(terms) == 2
    first, rest = terms[negated], terms[1 + negated :]
    named = first.stem
    field = reader.scope.field(owner, named.word)
    if not field or field.slot in MANAGED or bool(field.key) != (first.kind == "index"):
        return None
    value = reader.fit(rest, field.type)
    if not rest and field.type == "truth":
        value = Reading("truth", Node("const", not negated, (), first.span))
    if value and field.key:
        key = reader.fit(first.items[1].items, field.key[1])
        return key and Node("setkey", field.slot, (key.node, value.node), span_of(terms))
    op = "add" if field.type.startswith(LIST) else "set"
    return value and Node(op, field.slot, (value.node,), span_of(terms))


def roles(
    reader: Reader, terms: Terms, event: str, read: Callable[[Field, Terms], Node | None]
) -> tuple[Node, ...] | None:
    """`by aria against orc`: each role word, and what `read` makes of the terms after it."""
    if not terms:
        return ()
    reader.spend(terms)
    known = reader.symbols.roles(event, reader.scope.layer.sees)
    if terms[0].word not in known:
        return None
    for end in range(len(terms), 1, -1):
        if end == len(terms) or terms[end].word in known:
            node = read(known[terms[0].word], terms[1:end])
            if node and (rest := roles(reader, terms[end:], event, read)) is not None:
                return (node, *rest)
    return None


def arguments(reader: Reader, terms: Terms, event: str) -> tuple[Node, ...] | None:
    """Roles, then field lines after a comma."""

    def read(field: Field, given: Terms) -> Node | None:
        value = reader.fit(given, field.type)
        return value and Node("give", field.slot, (value.node,), span_of(given))

    cut = find(terms, ",")
    named = roles(reader, terms[:cut], event, read)
    described = lines(reader, terms[cut + 1 :], event) if named is not None else None
    return None if named is None or described is None else named + described


def invocation(reader: Reader, terms: Terms) -> Iterator[Reading]:
    """An action, ready to perform. Without an actor, it is part of the enclosing action."""
    found: list[tuple[phrases.Match, Node]] = []
    for wording in phrases.candidates(reader, terms, "action"):
        found += _invoke(reader, wording, terms)
    found.sort(key=lambda pair: pair[0].rank, reverse=True)
    for best, node in found[:1]:
        others = [other for other, _ in found]
        yield Reading(best.signature.key, phrases.unless_tied(reader, terms, best, others, node))


def _invoke(reader: Reader, wording: Wording, terms: Terms) -> list[tuple[phrases.Match, Node]]:
    key = wording.signature.key
    given: list[Node] = []
    if not isinstance(wording.parts[0], Slot):
        outer = reader.scope.nearest(ACTION)
        if outer is None:
            return []
        given = [
            Node("set", ACTOR, (Node("field", ACTOR, (outer.node,)),)),
            Node("set", PARENT, (outer.node,)),
        ]
    breaks = {",", *reader.symbols.roles(key, reader.scope.layer.sees)}
    for end in range(len(terms), 0, -1):
        if end < len(terms) and terms[end].word not in breaks:
            continue
        matched = phrases.match(reader, wording, terms[:end])
        rest = arguments(reader, terms[end:], key) if matched else None
        if matched and rest is not None:
            for name, node in matched.arguments.items():
                if field := reader.symbols.field(key, name):
                    given.append(Node("give", field.slot, (node,), node.span))
            made = Node("new", key, (), span_of(terms))
            return [(matched, Node("describe", None, (made, *given, *rest), span_of(terms)))]
    return []
