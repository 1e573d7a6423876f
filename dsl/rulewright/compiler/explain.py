"""Works out why some terms have no reading, and says so at the smallest part that is wrong."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from rulewright import limits
from rulewright.compiler import atoms, describing, forms, operators, phrases, rewording, slips
from rulewright.compiler.scope import Reading
from rulewright.compiler.symbols import ACTION, ANY, LIST, Slot, a_type, element, type_name
from rulewright.compiler.vocabulary import no_phrase, undeclared, unknown_role, vocabulary
from rulewright.diagnostics import Mistake, did_you_mean
from rulewright.syntax.tree import Term, Terms, find, spell, split

if TYPE_CHECKING:
    from rulewright.compiler.reader import Reader

_MOST_LISTED = 20
_FORMS = {
    "any": "any x in LIST where CONDITION",
    "each": "each x in LIST where CONDITION sorted by KEY",
    "every": "every KIND`, `every KIND of THING` or `every KIND in LIST",
    "ask": 'ask WHO "question" from LIST default VALUE',
    "max": "max(a, b)",
    "min": "min(a, b)",
    "ongoing": "ongoing EVENT",
    "last": "last EVENT.field`, in a scenario, as in `last attack.total",
}


def expression(reader: Reader, terms: Terms, wanted: str, near: Terms) -> Mistake:
    scope = reader.scope
    if not terms:
        return scope.mistake("missing", f"This needs {a_type(wanted)}.", near, "Add it.")
    if found := reader.readings(terms):
        message = f"`{spell(terms)}` is {a_type(found[0].type)}, but {a_type(wanted)} is needed."
        hints = {
            ("dice", "number"): "Write `roll` before it to get a number.",
            ("number", "truth"): "Compare it, as in `> 0`.",
        }
        hint = f"Put {a_type(wanted)} in its place."
        if wanted == "truth":
            hint = "Test it with `exists`, or compare it."
        elif scale := reader.symbols.scales.get(wanted):
            hint = f"Choose from: {_some(scale.members)}."
        elif makers := _makers(reader, wanted, found[0].type):
            hint = f"Write it as `{makers[0]}`."
        return scope.mistake("wrong-type", message, terms, hints.get((found[0].type, wanted), hint))
    if wanted.startswith(LIST) and len(pieces := split(terms, ",")) > 1:
        for piece in pieces:
            if not reader.fit(piece, element(wanted)):
                return expression(reader, piece, element(wanted), near)
    scale = reader.symbols.scales.get(wanted)
    if scale and len(terms) == 1 and terms[0].word in vocabulary(scope):
        message = f"`{spell(terms)}` is not {a_type(wanted)}."
        return scope.mistake("wrong-type", message, terms, f"Choose from: {_some(scale.members)}.")
    return (
        _reworded(reader, terms, lambda each: reader.fit(each, wanted))
        or next(_causes(reader, terms, wanted), None)
        or no_phrase(reader.scope, terms)
    )


def _makers(reader: Reader, wanted: str, given: str) -> list[str]:
    """The phrases that make what is wanted out of a number and something after it."""
    return [
        wording.signature.wording
        for group in reader.symbols.wordings.values()
        for wording in group
        if given in ("number", "dice")
        and wording.signature.layer in reader.scope.layer.sees
        and LIST + wording.signature.result == wanted
        and isinstance(first := wording.parts[0], Slot)
        and first.type in ("number", "dice")
    ]


def _reworded(reader: Reader, terms: Terms, reads: Callable[[Terms], object]) -> Mistake | None:
    if terms[0].word == "new":  # Its field lines are reworded one at a time.
        return None
    better = rewording.repaired(terms, vocabulary(reader.scope), reads)
    if not better:
        return None
    message = f"Nothing reads as `{spell(terms)}`."
    return reader.scope.mistake("no-phrase", message, terms, f"Write `{spell(better)}`.")


def _is_statement(reader: Reader, terms: Terms) -> bool:
    phrase = phrases.statement(reader, terms, reader.scope.contexts)
    return bool(phrase or any(describing.invocation(reader, terms)))


def _describes_action(reader: Reader, terms: Terms) -> Iterator[Mistake]:
    """A field line such as a cost, written among an action's steps."""
    action = reader.scope.nearest(ACTION)
    if not (action and terms[1:] and reader.scope.field(action.type, terms[0].word)):
        return

    def reads(each: Terms) -> object:
        return describing.lines(reader, each, action.type)

    line = terms if reads(terms) else rewording.repaired(terms, vocabulary(reader.scope), reads)
    if line:
        message = f"`{spell(terms)}` describes an action, and is not a step."
        hint = f"Put it on the action's first line, after a comma: `action NAME, {spell(line)}`."
        yield reader.scope.mistake("misplaced", message, terms, hint)


def statement(reader: Reader, terms: Terms) -> Mistake:
    if found := reader.readings(terms):
        message = f"`{spell(terms)}` is {a_type(found[0].type)}, and does nothing by itself."
        hint = "Test it with `if` or `expect`, or change something with `=`."
        return reader.scope.mistake("no-effect", message, terms, hint)
    if misplaced := next(_describes_action(reader, terms), None):
        return misplaced
    if reworded := _reworded(reader, terms, lambda each: _is_statement(reader, each)):
        return reworded
    causes = _in_form(reader, terms), _unknown_words(reader, terms), _near_phrases(reader, terms)
    return next((m for cause in causes for m in cause), None) or no_phrase(reader.scope, terms)


def field_lines(reader: Reader, terms: Terms, owner: str) -> Mistake:
    """The first comma-separated piece that neither is a line nor continues one."""
    scope, start = reader.scope, 0
    ends = [i for i, term in enumerate(terms) if term.word == ","] + [len(terms)]
    for end in ends:
        if describing.lines(reader, terms[:end], owner) is None:
            break
        start = end + 1
    piece = terms[start : find(terms, ",", start + 1)] or terms
    first = piece[0].stem
    field = scope.field(owner, first.word)
    if field and field.key and piece[0].kind != "index":
        return scope.mistake(
            "missing",
            f"`{field.name}` needs a key.",
            piece,
            f"Write `{field.name}[{field.key[0]}] value`.",
        )
    if reworded := _reworded(reader, piece, lambda each: describing.lines(reader, each, owner)):
        return reworded
    if field and not reader.fit(piece[1:], field.type):
        return expression(reader, piece[1:], field.type, piece)
    inside = reader.within(scope.enter(owner))
    names = [each.name for each in reader.symbols.fields(owner, scope.layer.sees)]
    longer = [name for name in names if len(first.word) > 2 and name.startswith(first.word)]
    if len(longer) == 1 and first.word not in vocabulary(scope):
        hint = f"Did you mean `{longer[0]}`?"
        return scope.mistake("unknown-name", f"`{first.text}` is not declared.", first, hint)
    hint = did_you_mean(first.text, names, f"Its fields are: {_some(names)}.")
    if start and terms[start - 1].span[0] < first.span[0]:
        hint = f"The line above ends in a comma, so it goes on here. {hint}"
    causes = _unknown_words(inside, piece), _near_phrases(inside, piece)
    return next((m for cause in causes for m in cause), None) or scope.mistake(
        "unknown-field",
        f"`{spell(piece)}` is not a line that describes {a_type(reader.symbols.kind_of(owner))}.",
        piece,
        hint,
    )


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:_MOST_LISTED]) + (" and more" if distinct[_MOST_LISTED:] else "")


def overloaded(reader: Reader, terms: Terms, readings: list[Reading]) -> Mistake:
    types = [reader.symbols.kind_of(reading.type) for reading in readings]
    message = f"`{spell(terms)}` could be {' or '.join(map(a_type, types))}."
    hint = f"Give the type, as in `let x: {type_name(types[0])} = {spell(terms)}`."
    return reader.scope.mistake("ambiguous", message, terms, hint)


def _causes(reader: Reader, terms: Terms, wanted: str) -> Iterator[Mistake]:
    if len(terms) > limits.EXPRESSION_TERMS:
        message = f"An expression has at most {limits.EXPRESSION_TERMS} words."
        yield reader.scope.mistake("limit", message, terms, "Split it with `let`.")
    yield from slips.in_expression(reader, terms)
    if len(terms) == 1:
        yield from _in_term(reader, terms[0])
    yield from _in_form(reader, terms)
    for word in ("or", "and"):
        for left, _, right in operators.cuts(terms, word):
            if reader.fit(left, "truth") and not reader.fit(right, "truth"):
                yield expression(reader, right, "truth", terms)
    if not any(term.word in ("where", "for") for term in terms):
        yield from _unknown_words(reader, terms)
    if terms[0].word == "not":
        yield expression(reader, terms[1:], "truth", terms)
    if (cut := min(find(terms, "and"), find(terms, "or"))) < len(terms) and cut:
        yield expression(reader, terms[:cut], "truth", terms)
    for signs in ((*operators.COMPARISONS, "in", "is", "has"), ("+", "-"), ("*", "/")):
        yield from _in_operands(reader, terms, signs)
    yield from _near_phrases(reader, terms, wanted)
    for left, _, right in operators.cuts(terms, "for"):
        yield from _in_binder(reader, right, left)


def _in_operands(reader: Reader, terms: Terms, signs: tuple[str, ...]) -> Iterator[Mistake]:
    for left, sign, right in operators.cuts(terms, *signs):
        right = right[1:] if right[0].word == "not" and right[1:] else right
        a, b = reader.readings(left), reader.readings(right)
        if not (a and b):
            if sign.kind == "symbol":
                yield expression(reader, right if a else left, ANY, terms)
            continue
        first, second = (a_type(reader.symbols.kind_of(r[0].type)) for r in (a, b))
        hint = "Write `roll` before dice to get a number." if "dice" in (first, second) else ""
        message = f"`{sign.text}` does not work between {first} and {second}."
        yield reader.scope.mistake(
            "wrong-type", message, terms, hint or "Compare or combine like with like."
        )


def _in_term(reader: Reader, term: Term) -> Iterator[Mistake]:
    scope = reader.scope
    if next(atoms.keyed_fields(reader, term), None):
        yield scope.mistake("missing", f"`{term.text}` needs a key.", term, "Add it: `name[key]`.")
    if term.kind == "group":
        yield expression(reader, term.items, ANY, (term,))
    elif term.kind in ("list", "text"):
        for piece in split(term.items, ",") if term.kind == "list" else [(t,) for t in term.items]:
            if not reader.readings(piece):
                yield expression(reader, piece, ANY, (term,))
        yield scope.mistake("wrong-type", "These items differ in type.", term, "Use one type.")
    elif within := {"index": _in_lookup, "field": _in_field, "word": _in_word}.get(term.kind):
        yield from within(reader, term)


def _in_lookup(reader: Reader, term: Term) -> Iterator[Mistake]:
    scope = reader.scope
    owner, key = term.items[0], term.items[1].items
    for found in atoms.keyed_fields(reader, owner):
        declared = reader.symbols.slots[found.node.value].key
        yield expression(reader, key, declared[1] if declared else ANY, (term,))
    if table := reader.symbols.signatures.get(f"table {owner.word}"):
        yield from _unknown_words(reader, key)
        yield scope.mistake(
            "wrong-type", "These keys do not fit.", term, f"It is `{table.wording}`."
        )
    if not reader.readings((owner,)):
        yield expression(reader, (owner,), ANY, (term,))
    message = f"`{spell([owner])}` is not a table, nor a field with keys."
    yield scope.mistake("wrong-type", message, term, "For a list, write `item 2 of LIST`.")


def _in_field(reader: Reader, term: Term) -> Iterator[Mistake]:
    scope = reader.scope
    owners = reader.readings(term.items)
    if not owners:
        yield expression(reader, term.items, ANY, (term,))
    fields = list(reader.symbols.fields(owners[0].type, scope.layer.sees))
    names = [field.name for field in fields]
    message = f"`{spell(term.items)}` is {a_type(owners[0].type)}, which has no `{term.text}`."
    hint = "If it is of a narrower kind, write `(x as KIND).field`."
    hint = did_you_mean(term.text, names, hint)
    keyed = [
        f"`{spell(term.items)}.{field.name}[{term.text}]`"
        for field in fields
        if field.key
        and (scale := reader.symbols.scales.get(field.key[1]))
        and term.text in scale.members
    ]
    hint = f"It is a key: write {' or '.join(keyed[:4])}." if keyed else hint
    yield scope.mistake("unknown-field", message, term, hint)


def _in_word(reader: Reader, term: Term) -> Iterator[Mistake]:
    scope = reader.scope
    yield from _unknown_words(reader, (term,))
    yield from _near_phrases(reader, (term,))
    if table := reader.symbols.signatures.get(f"table {term.text}"):
        message = f"`{term.text}` is a table, and needs a key."
        yield scope.mistake("missing", message, term, f"It is `{table.wording}`.")
    owners = sorted(
        {type_name(f.owner) for f in reader.symbols.slots.values() if f.name == term.text}
    )
    hint = f"It is a field of {', '.join(owners[:4])}: say whose, as in `x.{term.text}`."
    hint = hint if owners else "To make a thing of a kind, write `new` before it."
    yield scope.mistake("unknown-name", f"`{term.text}` has no value here.", term, hint)


def _in_binder(reader: Reader, terms: Terms, value: Terms = ()) -> Iterator[Mistake]:
    if len(terms) < 3 or terms[1].word != "in":
        return
    end = find(terms, "sorted")
    cut = min(find(terms, "where"), end)
    source = reader.fit(terms[2:cut], LIST + ANY)
    if source is None:
        yield expression(reader, terms[2:cut], LIST + ANY, terms)
        return
    inner = reader.within(reader.scope.bind(terms[0].text, element(source.type)))
    for part, wanted in (
        (terms[cut + 1 : end], "truth"),
        (terms[end + 2 :], "number"),
        (value, ANY),
    ):
        if part and not inner.fit(part, wanted):
            yield expression(inner, part, wanted, terms)


def _in_form(reader: Reader, terms: Terms) -> Iterator[Mistake]:
    word, scope = terms[0].word, reader.scope
    if word in ("any", "each", "first"):
        yield from _in_binder(reader, terms[1:])
    elif word == "new":
        cut = find(terms, "with")
        for thing in forms.made(reader, terms[1:cut]):
            if terms[cut + 1 :]:
                yield field_lines(reader, terms[cut + 1 :], thing.type)
        yield from _in_kind(reader, terms[1:cut])
        yield expression(reader, terms[1:cut], "kind thing", terms)
    elif word == "raise" and terms[1:]:
        for key in scope.shapes(terms[1], "event"):
            yield from _in_arguments(reader, terms[2:], key)
        events = (s.name for s in reader.symbols.shapes.values() if s.sort == "event")
        hint = did_you_mean(terms[1].text, events, "Declare it with `event`.")
        yield scope.mistake("unknown-name", f"There is no event `{terms[1].text}`.", terms[1], hint)
    elif word == "perform" and terms[1:]:
        yield expression(reader, terms[1:], ACTION, terms)
    if word in _FORMS and len(terms) > 1:
        if word not in ("last", "ongoing", "any", "each"):
            yield from _unknown_words(reader, terms)
        if not any(term.word in (*operators.COMPARISONS, "and", "or", "is") for term in terms):
            message = f"`{spell(terms)}` cannot be read."
            yield scope.mistake("no-phrase", message, terms, f"Write `{_FORMS[word]}`.")


def _in_kind(reader: Reader, terms: Terms) -> Iterator[Mistake]:
    """What follows `new` or `given NAME:`, up to any `with`."""
    scope, comma = reader.scope, find(terms, ",")
    if 0 < comma < len(terms) and any(forms.made(reader, terms[:comma])):
        hint = f"Write `{spell(terms[:comma])} with {spell(terms[comma + 1 :])}`."
        yield scope.mistake("missing", "A description begins with `with`.", terms[comma], hint)
    if len(terms) == 1 and terms[0].word in vocabulary(scope) and not reader.readings(terms):
        message = f"`{terms[0].text}` is not a kind or an entry."
        hint = "Name one, such as `creature`. `rulewright show PACK` lists them."
        yield scope.mistake("unknown-name", message, terms, hint)


def _in_arguments(reader: Reader, terms: Terms, event: str) -> Iterator[Mistake]:
    cut = find(terms, ",")
    if describing.arguments(reader, terms[:cut], event) is not None:
        if terms[cut + 1 :]:
            yield field_lines(reader, terms[cut + 1 :], event)
        return
    roles = reader.symbols.roles(event, reader.scope.layer.sees)
    starts = [i for i in range(cut) if terms[i].word in roles]
    for start, end in zip(starts, [*starts[1:], cut], strict=False):
        if not reader.fit(terms[start + 1 : end], roles[terms[start].word].type):
            yield expression(reader, terms[start + 1 : end], roles[terms[start].word].type, terms)
    yield unknown_role(reader.scope, terms, event)


def _unknown_words(reader: Reader, terms: Terms) -> Iterator[Mistake]:
    known = vocabulary(reader.scope)
    known.update(a.text for a, b in pairwise(terms) if b.word == "in")
    for term in terms:
        if term.kind == "word" and term.text not in known:
            yield undeclared(reader.scope, term, known)
    binds = any(term.word in ("where", "for", "last", "ongoing", "sorted") for term in terms)
    for term in terms if len(terms) > 1 and not binds else ():
        if term.kind in ("field", "index", "text") and not reader.readings((term,)):
            yield from _in_term(reader, term)


def _near_phrases(reader: Reader, terms: Terms, wanted: str = ANY) -> Iterator[Mistake]:
    """The wording whose words line up best, and the slot or the context that does not fit."""
    scope = reader.scope
    near = []
    for sort in ("phrase", "action"):
        for wording in phrases.candidates(reader, terms, sort):
            breaks = {",", *reader.symbols.roles(wording.signature.key)} if sort == "action" else ()
            for end in [len(terms)] + [i for i, term in enumerate(terms) if term.word in breaks]:
                for filling in phrases.fillings(reader, wording.parts, terms[:end]):
                    wrong = [(slot, t) for slot, t in filling if not reader.fit(t, slot.type)]
                    literals = len(wording.parts) - len(filling)
                    if literals or (filling and filling[0] not in wrong):
                        made = wording.signature.result
                        unwanted = wanted not in (made, LIST + made)
                        rank = (-literals, unwanted, len(wrong), sum(len(t) for _, t in wrong))
                        near.append((rank, wording, wrong, end))
    for _, wording, wrong, end in sorted(near, key=lambda found: found[0]):
        signature = wording.signature
        for slot, given in wrong:
            if len(given) < len(terms):
                found = expression(reader, given, slot.type, terms).diagnostic
                related = (f"reading it as `{signature.wording}`", signature.place)
                yield Mistake(found.code, found.message, found.place, found.help, related)
        if signature.context and not scope.nearest(signature.context):
            name = type_name(signature.context)
            message = f"`{spell(terms)}` only makes sense for {a_type(signature.context)}."
            hint = (
                f"Use it inside `on {name}:`."
                if scope.is_event(signature.context)
                else f"Use it in a {name}, or after `change x:`."
            )
            yield scope.mistake("wrong-context", message, terms, hint)
        if signature.sort == "action" and not wrong:
            if terms[end:]:
                yield from _in_arguments(reader, terms[end:], signature.key)
            yield scope.mistake(
                "missing", "Nobody is named to do this.", terms, "Put the actor first."
            )
