"""Matches terms against the wordings that libraries declare, and settles between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from rulewright.compiler import describing
from rulewright.compiler.headers import place_of
from rulewright.compiler.program import Node
from rulewright.compiler.scope import Reading
from rulewright.compiler.symbols import (
    ANY,
    LIST,
    PLAIN_TYPES,
    Part,
    Signature,
    Slot,
    Wording,
    element,
)
from rulewright.diagnostics import Mistake
from rulewright.syntax.tree import Term, Terms, span_of, spell

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

Filling = tuple[tuple[Slot, Terms], ...]


class Match(NamedTuple):
    rank: tuple[object, ...]
    signature: Signature
    result: str
    arguments: dict[str, Node]

    @property
    def literals(self) -> tuple[bool, ...]:
        """For each term, whether it was taken as a word of the wording and not for a slot."""
        return cast("tuple[bool, ...]", self.rank[1])


def candidates(reader: Reader, terms: Terms, sort: str) -> Iterator[Wording]:
    sees, words = reader.scope.layer.sees, tuple([term.word for term in terms])
    return (w for w in reader.symbols.fitting(words, sort) if w.signature.layer in sees)


def fillings(reader: Reader, parts: tuple[Part, ...], terms: Terms) -> Iterator[Filling]:
    """Each way to line the literal words up with `terms`, and what that leaves for each slot."""
    if not parts or len(parts) > len(terms):
        if not parts and not terms:
            yield ()
        return
    part, last = parts[0], parts[-1]
    if not isinstance(last, Slot) and terms[-1].word not in last:
        return
    if not isinstance(part, Slot):
        if terms[0].word in part:
            yield from fillings(reader, parts[1:], terms[1:])
        return
    reader.spend(terms)
    for end in range(len(terms) - len(parts) + 1, 0, -1):
        for rest in fillings(reader, parts[1:], terms[end:]):
            yield ((part, terms[:end]), *rest)


def match(reader: Reader, wording: Wording, terms: Terms) -> Match | None:
    for filling in fillings(reader, wording.parts, terms):
        if found := _typed(reader, wording.signature, filling, terms):
            return found
    return None


def _typed(reader: Reader, signature: Signature, filling: Filling, terms: Terms) -> Match | None:
    symbols = reader.symbols
    arguments: dict[str, Node] = {}
    bound = ""
    narrowness = 0
    for slot, given in sorted(filling, key=lambda pair: len(pair[1])):
        reading = reader.fit(
            given, slot.type.replace(ANY, bound) if bound and _generic(slot.type) else slot.type
        )
        if reading is None:
            return None
        if _generic(slot.type):
            given_type = element(reading.type) if slot.type != ANY else reading.type
            bound = bound or symbols.kind_of(given_type)
            narrowness += slot.type != ANY
        else:
            coerced = reading.node.op in ("todice", "list")
            narrowness += len(symbols.lineage(slot.type)) + (not coerced)
        arguments[slot.name] = reading.node
    in_slots = {id(term) for _, given in filling for term in given}
    literals = tuple(id(term) not in in_slots for term in terms)
    rank = (symbols.layers[signature.layer].rank, literals, narrowness)
    result = (
        signature.result.replace(ANY, bound) if _generic(signature.result) else signature.result
    )
    return Match(rank, signature, result, arguments)


def _generic(type_: str) -> bool:
    return type_ in (ANY, LIST + ANY)


def calls(
    reader: Reader,
    terms: Terms,
    wanted: Callable[[Signature], bool],
    contexts: tuple[Reading, ...],
    sort: str = "phrase",
) -> Iterator[Reading]:
    """The best call of each result type.

    A pack's own phrase beats an imported one, and a literal word beats a slot. Then narrower slots
    win, then the narrower context. Any other tie is an error.
    """
    found: list[tuple[Match, tuple[Node, ...]]] = []
    for wording in candidates(reader, terms, sort):
        signature = wording.signature
        if not wanted(signature):
            continue
        fitting = [c for c in contexts if reader.symbols.is_a(c.type, signature.context)][:1]
        if (fitting or not signature.context) and (matched := match(reader, wording, terms)):
            nearness = -contexts.index(fitting[0]) if fitting else -len(contexts) - 1
            rank = (*matched.rank, nearness, len(reader.symbols.lineage(signature.context)))
            found.append((matched._replace(rank=rank), tuple(c.node for c in fitting)))
    found = [pair for pair in found if not any(_hides(other, pair[0]) for other, _ in found)]
    found.sort(key=lambda pair: pair[0].rank, reverse=True)
    for best, context in found:
        given = (
            best.arguments.get(slot.name, Node("zero", slot.type)) for slot in best.signature.slots
        )
        node = Node("call", best.signature.key, (*context, *given), span_of(terms))
        has_zero = best.result in PLAIN_TYPES or best.result.startswith(LIST)
        if best.signature.result == ANY and has_zero:  # Its body knows only `nothing` as unset.
            node = Node("filled", None, (node, Node("zero", best.result)), node.span)
        yield Reading(best.result, unless_tied(reader, terms, best, [m for m, _ in found], node))


def _hides(near: Match, far: Match) -> bool:
    """The same words for two events at hand mean the inner one, whichever pack declares them."""
    both = near.signature.context and far.signature.context and near.result == far.result
    nearness, other = cast("tuple[int, int]", (near.rank[3], far.rank[3]))
    return bool(both) and near.literals == far.literals and nearness > other


def unless_tied(reader: Reader, terms: Terms, best: Match, others: list[Match], node: Node) -> Node:
    for other in others:
        rivals = other.result == best.result or best.signature.sort != "phrase"
        if rivals and other.rank == best.rank and other.signature is not best.signature:
            tie = Mistake(
                "ambiguous",
                f"`{spell(terms)}` can be read in two ways.",
                place_of(reader.scope.file, terms),
                "Add parentheses, or reword one of the two.",
                *((f"as `{m.signature.wording}`", m.signature.place) for m in (best, other)),
            )
            return Node("mistake", tie)
        if rivals and (word := _swallowed(terms, best, other)):
            message = f"`{word.text}` could be a word of the phrase here, or the start of a sum."
            hint = "Put brackets round the sum, or round the signed number."
            return Node("mistake", reader.scope.mistake("ambiguous", message, word, hint))
    return node


def _swallowed(terms: Terms, best: Match, other: Match) -> Term | None:
    """The `dc` of `against dc + 5`, if `best` takes it as a word and leaves `+5` for a slot."""
    ours, theirs = best.literals, other.literals
    for i in range(min(len(ours), len(theirs)) - 1):  # An action's roles are not counted.
        if terms[i + 1].word in ("+", "-") and ours[i] and not (ours[i + 1] or theirs[i]):
            return terms[i]
    return None


def truths(reader: Reader, terms: Terms) -> Iterator[Reading]:
    return calls(reader, terms, lambda s: s.result == "truth", reader.scope.contexts)


def values(reader: Reader, terms: Terms) -> Iterator[Reading]:
    yield from calls(reader, terms, lambda s: s.result not in ("truth", ""), reader.scope.contexts)
    yield from describing.invocation(reader, terms)


def statement(reader: Reader, terms: Terms, contexts: tuple[Reading, ...]) -> Reading | None:
    """A phrase that stands alone: one with no result, or one that hands back what it made."""
    shapes = reader.symbols.shapes
    return next(calls(reader, terms, lambda s: not s.result or s.result in shapes, contexts), None)
