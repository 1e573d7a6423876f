"""Splits a sentence into words, evening out spelling that carries no meaning."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SAME = (
    {word: str(n) for n, word in enumerate(_SMALL.split())}
    | {word: str(20 + 10 * n) for n, word in enumerate(_TENS.split())}
    | {"plus": "+", "minus": "-", "&": "and", "feet": "ft", "foot": "ft", "versus": "vs"}
    | {"just": "only", "simply": "only"}
)
_REWRITES = (
    (r"[’‘`]", "'"),
    (r"[−–]", "-"),
    (r"\bcan'?t\b|\bcannot\b", "can not"),
    (r"\bwon't\b", "will not"),
    (r"n't\b", " not"),
    (r"'re\b", " are"),
    (r"'ll\b", " will"),
    (r"'ve\b", " have"),
    (r"'m\b", " am"),
    (r"\b(d\d+)'s\b", r"\1s"),
    (r"'s\b", ""),
    (r"\b(\d+)-(?=\d)", r"\1 to "),
    (r"(?<=\w)-(?=[a-z])|(?<!d\d)(?<!d\d\d) -+ (?!\d)", " "),
)
_WORD = re.compile(
    r"\d*d\d+s?\b|\d+(?:[.,]\d+)*(?:st|nd|rd|th)?|[^\W\d_]+|[^\s.,;:!()\"'“”—_]", re.I
)
DICE = re.compile(r"([1-9]\d?)?d([1-9]\d{0,2})(s?)")


class Word(NamedTuple):
    key: str
    """In lower case, with a number in digits and no final `s`."""
    written: str


def split(sentence: str) -> list[Word]:
    text = unicodedata.normalize("NFKC", sentence)
    for old, new in _REWRITES:
        text = re.sub(old, new, text, flags=re.I)
    words: list[Word] = []
    for written in _WORD.findall(text):
        key = _key(written.lower())
        if words and words[-1].written.lower() in _TENS.split() and written in _SMALL.split()[1:10]:
            tens = words.pop()
            words.append(Word(str(int(tens.key) + int(key)), f"{tens.written} {written}"))
        else:
            words.append(Word(key, written))
    return words


def _key(word: str) -> str:
    if word in _SAME or DICE.fullmatch(word):
        return _SAME.get(word, word)
    return word[:-1] if len(word) > 2 and word.endswith("s") and word[-2] != "s" else word


def keys(text: str) -> tuple[str, ...]:
    return tuple(word.key for word in split(text))
