"""The compiler that needs no key. It accounts for every word of a sentence, or it asks."""

from __future__ import annotations

import re
import textwrap
from typing import Any

from rulewright.analysis.english.prose import capital, listing, words
from rulewright.diagnostics import InputError, did_you_mean
from rulewright.fixes.drafts import REFUSED, Declined, Draft, Request
from rulewright.fixes.matching import Matcher, Unknown
from rulewright.fixes.phrasebook import PATTERNS, Pattern, Phrasebook
from rulewright.fixes.templates import Filler
from rulewright.fixes.vocabulary import Vocabulary
from rulewright.fixes.words import DICE, Word
from rulewright.packs.loader import Loaded
from rulewright.runtime.values import Refusal, RuleError

NAME = "patterns"
_NEAREST = 3


def compile_fix(loaded: Loaded, request: Request) -> Draft:
    """Raises `Declined` unless the sentence has exactly one meaning."""
    vocabulary = Vocabulary(loaded.program, Phrasebook(loaded.packs))
    said = vocabulary.book.read(request.said)
    matcher = Matcher(vocabulary, said)
    matches = list(matcher.matches())
    matches = [match for match in matches if not match[0].keys.get("fallback")] or matches
    drafts: dict[str, Draft] = {}
    doubts: list[Declined] = []
    for pattern, bound in matches:
        try:
            draft = _draft(vocabulary, pattern, bound, request)
            drafts[draft.change] = draft
        except Declined as doubt:
            if "ask" in pattern.keys:
                raise
            doubts.append(doubt)
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError) as error:
            raise InputError(f"{pattern.file}: `{pattern}` cannot be filled in: {error}.") from None
        except (Refusal, RuleError) as error:
            raise Declined(f"The present rule cannot be worked out: {error}.") from None
    if len(drafts) == 1:
        return next(iter(drafts.values()))
    if drafts:
        readings = "".join(f"\n- {draft.reading}" for draft in drafts.values())
        raise Declined(f"That can be read in more than one way. Which do you mean?{readings}")
    raise doubts[0] if doubts else _not_understood(vocabulary, said, matcher.furthest)


def _draft(
    vocabulary: Vocabulary, pattern: Pattern, bound: dict[str, Any], request: Request
) -> Draft:
    given = {"name": request.name, "serial": request.serial, "cites": f"cites {request.id}"}
    filler = Filler(vocabulary, pattern, bound | given)
    keys, forms = pattern.keys, [filler.text(form) for form in pattern.keys.get("offer", ())]
    if "ask" in keys:
        raise Declined(filler.text(keys["ask"]), forms=forms)
    for test, question in keys.get("check", ()):
        if not filler.evaluate(test):
            raise Declined(filler.text(question))
    change = filler.text(keys["change"])
    # Words that were recognised, but would leave no mark on the change, are not accounted for.
    for slot in sorted(set(bound) - filler.read):
        if str(bound[slot]) != vocabulary.book.defaults.get(slot):
            raise Declined(
                f"A fix of this sort cannot take “{words(str(bound[slot]))}” into account. "
                "Should it hold without that?",
                forms=_nearest(vocabulary, vocabulary.book.read(request.said)),
            )
    rule, numbers = (" ".join(filler.text(keys.get(k, "")).split()) for k in ("rule", "numbers"))
    rule = capital(re.sub(r" ([,.])", r"\1", rule))
    comment = textwrap.fill(rule, 84, initial_indent="## ", subsequent_indent="## ")
    reading = f"{rule} {numbers}".strip()
    return Draft(f"{comment}\n{change}", filler.text(keys["scenario"]), reading, NAME)


def _not_understood(vocabulary: Vocabulary, said: list[Word], furthest: int) -> Declined:
    book, forms = vocabulary.book, _nearest(vocabulary, said)
    named = _named(vocabulary, said)
    if not named:
        message = (
            "That names no rule, roll or number of this pack, so there is nothing to enforce. "
            "To publish it as a note, not enforced, write a rule with a description and no body."
        )
        return Declined(message, REFUSED, forms)
    if not book.patterns:
        return Declined(f"This pack has no {PATTERNS}. Can you add one, or use a key?")
    literal = {part.name for form, _ in book.forms for part in form.walk() if part.sort == "word"}
    strange = [w.written for i, w in enumerate(said) if i not in named and w.key not in literal]
    if missing := _missing_names(vocabulary, said, strange):
        return Declined(missing, forms=forms)
    if strange:
        problem = "I do not know " + listing([f"“{word}”" for word in dict.fromkeys(strange)], "or")
    elif rest := " ".join(word.written for word in said[furthest:]):
        problem = f"I cannot place “{rest}”"
    else:
        problem = "That stops before it says what changes"
    return Declined(f"{problem}. Can you say it another way, one change at a time?", forms=forms)


def _named(vocabulary: Vocabulary, said: list[Word]) -> set[int]:
    """The positions of numbers, dice, and the words of the pack's names."""
    found = {i for i, word in enumerate(said) if word.key.isdecimal() or DICE.fullmatch(word.key)}
    for start in range(len(said)):
        for end in range(start + 1, min(start + 6, len(said)) + 1):
            if "".join(w.key.rstrip("s") for w in said[start:end]) in vocabulary.everything:
                found.update(range(start, end))
    return found


def _missing_names(vocabulary: Vocabulary, said: list[Word], strange: list[str]) -> str:
    """A question, if the sentence would be understood but for names that the pack lacks."""
    matches = Matcher(vocabulary, said, guessing=True).matches() if strange else ()
    guesses = [
        sorted(value for value in bound.values() if isinstance(value, Unknown))
        for _, bound in matches
    ]
    guesses = [g for g in guesses if g and all(u.written.split()[0] in strange for u in g)]
    if not guesses:
        return ""
    lacks, hints = [], []
    for written, type_ in min(guesses, key=_likelihood):
        names = sorted({words(str(name)) for name in vocabulary.names(type_).values()})
        noun = words(type_.rpartition(" ")[2])
        lacks.append(f"no {noun} called “{written}”")
        few = f"Is “{written}” one of {listing(names, 'or')}?" if 0 < len(names) < 9 else ""
        hints.append(did_you_mean(written, names, few or f"Which {noun} is “{written}”?"))
    return f"This pack has {listing(lacks)}. {' '.join(hints)}"


def _likelihood(guess: list[Unknown]) -> tuple[int, list[str]]:
    """Fewest words guessed at, and then an action before any kind of entry."""
    return sum(len(each.written.split()) for each in guess), [each.type for each in guess]


def _nearest(vocabulary: Vocabulary, said: list[Word]) -> list[str]:
    book, mine = vocabulary.book, {word.key for word in said}
    theirs = {example: {word.key for word in book.read(example)} for example in book.examples()}
    ranked = sorted(theirs, key=lambda e: -len(theirs[e] & mine) / (len(theirs[e] | mine) or 1))
    return ranked[:_NEAREST]
