"""Prose that remembers which of its words are game terms, and the English that it needs.

Prose is a string in which `term` has marked some stretches. `spans` and `plain` read it back.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

VARIABLE = "*"
"""The key of a name that a rule made up for itself."""
_TERM = re.compile("\x02([^\x1f]*)\x1f([^\x03]*)\x03")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_SHORT_WORD = re.compile(
    "a[hmnstx]|b[ey]|do|ft|go|he|i[fnst]|lb|m[ey]|no|o[fhnrx]|re|so|to|u[nps]|we"
)


class Sentence(NamedTuple):
    """One step of a rule, with the steps that it introduces."""

    prose: str
    steps: tuple[Sentence, ...] = ()

    @property
    def finished(self) -> str:
        """With its capital, and its full stop or colon."""
        return capital(self.prose) + (":" if self.steps else ".")


def term(text: str, key: str) -> str:
    return f"\x02{key}\x1f{text}\x03"


def literal(text: str) -> str:
    """An author's text, with nothing in it that could pass for a mark."""
    return _CONTROL.sub(" ", text)


def spans(prose: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text with its key, which is empty for ordinary words."""
    pieces = _TERM.split(prose)
    yield pieces[0], ""
    for key, text, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield text, key
        yield after, ""


def plain(prose: str) -> str:
    return _TERM.sub(r"\2", prose)


def as_text(sentences: Iterable[Sentence], depth: int = 0) -> str:
    lines = []
    for sentence in sentences:
        lines.append("  " * depth + plain(sentence.finished))
        lines += [as_text(sentence.steps, depth + 1)] if sentence.steps else []
    return "\n".join(lines)


def words(name: str) -> str:
    """`max_hp` as `max HP`: two letters that are not an English word are initials."""
    return " ".join(
        word.upper() if re.fullmatch("[a-z]{2}", word) and not _SHORT_WORD.fullmatch(word) else word
        for word in literal(name).replace("_", " ").split()
    )


def capital(prose: str) -> str:
    at = prose.index("\x1f") + 1 if prose.startswith("\x02") else 0
    return prose[:at] + prose[at : at + 1].upper() + prose[at + 1 :]


def title_of(name: str) -> str:
    return capital(words(name)) or name


def article(prose: str) -> str:
    return ("an " if plain(prose)[:1].lower() in "aeiou" else "a ") + prose


def plural(noun: str) -> str:
    if noun.endswith(("ss", "sh", "ch", "x", "us")):
        return noun + "es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun if noun.endswith(("s", "ment", "gear")) else noun + "s"


def listing(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if items[1:] else "".join(items)


def predicate(name: str, negated: bool = False) -> str:
    """A yes-or-no field as what is said of its owner: `is ranged`, `has failed`, `can hover`."""
    text = words(name)
    first, _, rest = text.partition(" ")
    if first in ("is", "can", "must", "was"):
        return f"{first}{' not' * negated} {rest}".replace("can not", "cannot").strip()
    if first in ("succeeded", "failed", "used", "moved", "acted", "attacked"):
        return f"has{' not' * negated} {text}"
    if first == "has" or re.search("(age|tion|sion|ness|ity|[ae]nce|ment|sight)$", text):
        return f"{'does not have' if negated else 'has'} {rest if first == 'has' else text}"
    if re.search("[^su]s$", first):
        stem = re.sub("ies$", "y", re.sub("(ch|sh|ss|x)es$", r"\1s", first)).removesuffix("s")
        return f"does not {stem} {rest}".strip() if negated else text
    return f"is{' not' * negated} {text}"
