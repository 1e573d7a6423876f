"""Finds every way in which a pattern accounts for the whole of a sentence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from rulewright.diagnostics import InputError
from rulewright.fixes.grammar import Form
from rulewright.fixes.phrasebook import Pattern
from rulewright.fixes.vocabulary import Vocabulary, dice_of
from rulewright.fixes.words import Word

Bound = frozenset[tuple[str, Any]]
Found = tuple[int, Bound]
_NONE: Bound = frozenset()
_LONGEST_NAME, _LONGEST_GUESS, _MOST_GUESSES, _MOST_WAYS = 6, 3, 2, 20_000


class Unknown(NamedTuple):
    """Words that stand where a name should, and name nothing of that type."""

    written: str
    type: str


class Matcher:
    """When `guessing`, a slot for a name also takes words that the pack does not know."""

    def __init__(self, vocabulary: Vocabulary, words: Sequence[Word], guessing: bool = False):
        self.vocabulary, self.book = vocabulary, vocabulary.book
        self.words, self.guessing = words, guessing
        self.keys = [word.key for word in words]
        self.furthest = 0
        """How many words the best attempt accounted for."""
        self._known: dict[tuple[int, int], list[Found]] = {}

    def matches(self) -> Iterator[tuple[Pattern, dict[str, Any]]]:
        for pattern in self.book.patterns.values():
            try:
                ways = self._match(pattern.form, 0)
            except (RecursionError, OverflowError):
                raise InputError(f"{pattern.file}: `{pattern}` is too tangled. Split it.") from None
            yield from ((pattern, dict(bound)) for end, bound in ways if end == len(self.words))

    def _match(self, form: Form, at: int) -> list[Found]:
        if form.sort == "word":
            fits = self.keys[at : at + 1] == [form.name]
            self.furthest = max(self.furthest, at + fits)
            return [(at + 1, _NONE)] if fits else []
        if (id(form), at) not in self._known:
            self._known[id(form), at] = list(dict.fromkeys(self._ways(form, at)))
        return self._known[id(form), at]

    def _ways(self, form: Form, at: int) -> Iterator[Found]:
        if form.sort == "words":
            yield from self._match(self.book.words[form.name], at)
        elif form.sort == "slot":
            yield from self._slot(form, at)
        elif form.sort == "any":
            yield from (way for part in form.parts for way in self._match(part, at))
        else:
            ways = [(at, _NONE)]
            for part in form.parts:
                joined = ((end, b | more) for i, b in ways for end, more in self._match(part, i))
                ways = [way for way in dict.fromkeys(joined) if _consistent(way[1])]
                if len(ways) > _MOST_WAYS:
                    raise OverflowError
                if not ways:
                    return
            yield from ways

    def _slot(self, form: Form, at: int) -> Iterator[Found]:
        type_ = self.book.slots[form.name]
        if form.choice:
            yield at, frozenset([(form.name, self.book.terms[type_][form.choice])])
        elif type_ in self.book.terms:
            for choice in self.book.terms[type_].values():
                for end, bound in self._match(choice.form, at):
                    yield end, bound | {(form.name, choice)}
        else:
            for end, value in self._values(type_, at):
                self.furthest = max(self.furthest, end)
                yield end, frozenset([(form.name, value)])

    def _values(self, type_: str, at: int) -> Iterator[tuple[int, Any]]:
        first, sign, flat, *_ = [*self.keys[at : at + 3], "", "", ""]
        if type_ in ("number", "ordinal"):
            digits = first[:-2] if type_ == "ordinal" and first[-2:].isalpha() else first
            yield from [(at + 1, int(digits))] if _is_number(digits) else []
        elif type_ == "dice":
            yield from [(at + 1, dice)] if (dice := dice_of(first)) else []
            if dice and sign in ("+", "-") and _is_number(flat):
                yield at + 3, dice_of(first, int(sign + flat))
        else:
            names = self.vocabulary.names(type_)
            for end in range(at + 1, min(at + _LONGEST_NAME, len(self.keys)) + 1):
                if found := names.get("".join(key.rstrip("s") for key in self.keys[at:end])):
                    yield end, found
                elif self.guessing and end - at <= _LONGEST_GUESS:
                    yield end, Unknown(" ".join(w.written for w in self.words[at:end]), type_)


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdecimal() and len(word) <= 4


def _consistent(bound: Bound) -> bool:
    """A slot that is filled twice must be filled alike."""
    guesses = sum(isinstance(value, Unknown) for _, value in bound)
    return len(dict(bound)) == len(bound) and guesses <= _MOST_GUESSES
