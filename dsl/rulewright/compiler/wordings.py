"""Reads the wording that a phrase, trigger or action declares."""

from __future__ import annotations

from collections.abc import Callable

from rulewright.compiler.headers import Header, read_slot
from rulewright.compiler.symbols import Part, Slot, type_name
from rulewright.syntax.tree import Terms

TypeReader = Callable[[Terms], str]
Variants = list[tuple[Part, ...]]
_MOST_VARIANTS = 256


def variants(terms: Terms, header: Header, read_type: TypeReader) -> Variants:
    """Every way to say a wording, the fullest first. `[parts]` are optional; `a/b` is either."""
    found: Variants = [()]
    i = 0
    while i < len(terms):
        term = terms[i]
        i += 1
        if term.kind == "list":
            choices = [*variants(term.items, header, read_type), ()]
        elif term.kind == "group":
            name, type_, _ = read_slot(term.items, header.file, term)
            choices = [(Slot(name, read_type(type_)),)]
        elif term.word:
            spellings = [term.word]
            while i + 1 < len(terms) and terms[i].word == "/" and terms[i + 1].word:
                spellings.append(terms[i + 1].word)
                i += 2
            choices = [(tuple(spellings),)]
        else:
            raise header.mistake(
                "bad-declaration",
                "A wording is made of words and slots.",
                "Write a slot like `(amount: number)`, with a space before any `[optional part]`.",
                term,
            )
        found = [before + choice for before in found for choice in choices]
        if len(found) > _MOST_VARIANTS:
            raise header.mistake("limit", "This has too many optional parts.", "Drop some.")
    return found


def slots_of(parts: tuple[Part, ...]) -> tuple[Slot, ...]:
    return tuple(part for part in parts if isinstance(part, Slot))


def outline(parts: tuple[Part, ...]) -> str:
    """A wording without its slots' names: what makes two phrases the same phrase."""
    return " ".join(f"({type_name(p.type)})" if isinstance(p, Slot) else p[0] for p in parts)


def verb_forms(verb: str) -> tuple[str, ...]:
    """`strike` and `strikes`, so that an action reads well with and without its actor."""
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return verb, verb + "es"
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb, verb[:-1] + "ies"
    return verb, verb + "s"


def action_variants(
    header: Header, terms: Terms, read_type: TypeReader
) -> tuple[Variants, Variants]:
    """An action's wordings as a verb (`takes cover`) and by name (`uses take_cover`)."""
    renamed = len(terms) > 1 and terms[0].word == "as" and terms[1].kind == "word"
    words = [terms[1].text] if renamed else header.name.split("_")
    rests = variants(terms[2:] if renamed else terms, header, read_type)
    verb = (verb_forms(words[0]), *((word,) for word in words[1:]))
    named = (("use", "uses"), (header.name,))
    return [verb + rest for rest in rests], [named + rest for rest in rests]
