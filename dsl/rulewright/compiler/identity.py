"""`is` and `has`, after which one word may name a value, a kind, an entry or a trait."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from rulewright.compiler import phrases
from rulewright.compiler.program import Node
from rulewright.compiler.scope import Reading
from rulewright.compiler.symbols import THING, a_type, type_name
from rulewright.syntax.tree import Term, Terms, span_of

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader


class _Sense(NamedTuple):
    test: Node
    layer: str
    advice: str
    """How to write this sense and no other."""


def named(reader: Reader, left: Terms, word: Term, name: Term) -> Iterator[Reading]:
    """`x is NAME`. A name made with `let` comes first, then the pack's own; a tie is an error."""
    scope, terms = reader.scope, (*left, word, name)
    for subject in reader.readings(left):
        senses = list(_values(reader, subject, word.text, name, terms))
        if not (senses and (name.text in scope.variables or name.kind != "word")):
            shapes = _shapes(reader, subject, word.text, name, terms)
            senses += [s for s in shapes if not (senses and _foregone(reader, subject, s.test))]
            senses += _members(reader, name, terms) if senses else ()
        layers = reader.symbols.layers
        senses = [s for s in senses if layers[s.layer].pack == scope.layer.pack] or senses
        if senses[1:]:
            message = f"`{name.text}` can mean {len(senses)} things here."
            hint = "Write " + ", or ".join(sense.advice for sense in senses) + "."
            yield Reading("truth", Node("mistake", scope.mistake("ambiguous", message, name, hint)))
        elif senses:
            yield Reading("truth", senses[0].test)


def _foregone(reader: Reader, subject: Reading, test: Node) -> bool:
    """Nobody asks whether a spell is a spell."""
    return test.op == "isa" and reader.symbols.is_a(subject.type, test.value)


def with_article(reader: Reader, left: Terms, word: Term, right: Terms) -> Iterator[Reading]:
    """`x is a NAME` means the kind, entry, event or action, whatever else has that name."""
    for subject in (
        reader.readings(left) if len(right) == 2 and right[0].word in ("a", "an") else ()
    ):
        for sense in _shapes(reader, subject, word.text, right[1], (*left, word, *right)):
            yield Reading("truth", sense.test)


def _values(
    reader: Reader, subject: Reading, word: str, name: Term, terms: Terms
) -> Iterator[_Sense]:
    scope, symbols = reader.scope, reader.symbols
    for value in reader.readings((name,)):
        held = value.node.op in ("var", "name", "field") and value.type in symbols.shapes
        fits = symbols.alike(subject.type, value.type) if word == "is" else True
        if held and fits and subject.type in symbols.shapes and not scope.is_event(value.type):
            op, sign = ("like", "==") if word == "is" else ("bears", None)
            test = Node(op, sign, (subject.node, value.node), span_of(terms))
            if value.node.op != "field":
                yield _Sense(test, scope.layer.name, "")
                return
            owner = "self" if value.node.kids[0].value == "self" else "event"
            advice = f"`{word} {owner}.{name.text}` for that field"
            yield _Sense(test, symbols.slots[value.node.value].layer, advice)
            return


def _shapes(
    reader: Reader, subject: Reading, word: str, name: Term, terms: Terms
) -> Iterator[_Sense]:
    symbols = reader.symbols
    if word == "is":
        kind = symbols.kind_of(subject.type)
        keys = [key for key in reader.scope.shapes(name) if symbols.related(kind, key)][:1]
        test = Node("isa", "".join(keys), (subject.node,), span_of(terms))
    else:
        keys = reader.scope.shapes(name, "kind", "entry") * symbols.is_a(subject.type, THING)
        test = Node("has", keys, (subject.node,), span_of(terms))
    for shape in (symbols.shapes[key] for key in keys[:1]):
        yield _Sense(test, shape.layer, f"`{word} {a_type(shape.key)}` for the {shape.sort}")


def _members(reader: Reader, name: Term, terms: Terms) -> Iterator[_Sense]:
    """A library gives `is` a meaning for a scale's members, as `core` does for traits."""
    meanings = reader.symbols.named(name.word, reader.scope.layer.sees)
    scales = {meaning.key: meaning.layer for meaning in meanings if meaning.sort == "member"}
    for call in phrases.truths(reader, terms) if scales else ():
        last = call.node.kids[-1] if call.node.kids else call.node
        if last.op == "member" and (scale := last.value[0]) in scales:
            sort = type_name(scale)
            yield _Sense(call.node, scales[scale], f"`{name.text} in x.{sort}s` for the {sort}")
            return
