"""Characters that come with pasted text: those made plain, and advice on the others."""

from __future__ import annotations

import re
import unicodedata

from rulewright.diagnostics import Mistake, Place

_SPACES = "\u00a0\u202f\u205f\u3000\ufeff\f" + "".join(map(chr, range(0x2000, 0x200C)))
PASTED = str.maketrans(
    dict.fromkeys("“”„‟", '"')
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys(_SPACES, " ")
    | dict(zip("×÷：，（）［］＝＋－＊／＜＞", "*/:,()[]=+-*/<>", strict=True))
)
"""What PDFs and other keyboards put in place of plain characters. Each keeps its column."""

CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]")
"""Refused even in text and comments, where they would steer the terminal that shows them."""

_LIGATURES = "ﬀﬁﬂﬃﬄﬅﬆ"
_JOINERS = "\u200c\u200d·・"
_SPELLINGS = {"≥": ">=", "≤": "<=", "≠": "!=", "→": "->", "&": "and", "|": "or", "!": "not"}
_HINTS = {
    "'": 'Text goes in double quotes: "like this".',
    ";": "Put each statement on its own line.",
    "{": "Open a block with `:` and indent its lines.",
}


def out_of_place(word: str) -> int:
    """Where a word has a sign, a ligature or something invisible, or -1."""

    def belongs(c: str) -> bool:
        letter = c.isalnum() or c == "_" or unicodedata.category(c)[0] == "M"
        return (letter or c in _JOINERS) and c not in _LIGATURES

    return -1 if word.isascii() else next((i for i, c in enumerate(word) if not belongs(c)), -1)


def stray(character: str, place: Place) -> Mistake:
    shown = f"`{character}`" if character.isprintable() else f"`U+{ord(character):04X}`"
    if not character.isascii() and (name := unicodedata.name(character, "")):
        shown += f" ({name.lower()})"
    plain = _SPELLINGS.get(character) or unicodedata.normalize("NFKC", character)
    if plain != character and plain.isascii():
        hint = f"Write `{plain}`."
    elif character.isprintable():
        hint = _HINTS.get(character, "Remove it, or put it inside quotes.")
    else:
        hint = "It is invisible. Delete it, or type the line again."
    return Mistake("syntax", f"{shown} has no meaning here.", place, hint)
