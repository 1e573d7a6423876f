"""A pack as it is being written: its declarations, their names, and what was left out."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from rulewright.compiler.program import Program
from rulewright.compiler.vocabulary import KEYWORDS
from rulewright.syntax import tree

_WIDTH = 100


class Omission(NamedTuple):
    """Something in the file that no rule enforces. The pack keeps its text."""

    creature: str
    name: str
    text: str


def word(name: str) -> str:
    """`Adult Red Dragon` is `adult_red_dragon`."""
    plain = unicodedata.normalize("NFKC", name).lower().replace("'", "")
    return "_".join(re.findall(r"[^\W_]+", plain))[:80]


def quoted(text: str) -> str:
    return tree.quoted(_one_line(text))


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() and c not in "␤␎␏" else " " for c in text).split())


def declaration(doc: list[str], head: str, lines: list[str]) -> str:
    wrapped = (part for text in doc for part in textwrap.wrap(_one_line(text), _WIDTH - 3))
    body = [f"    {line}" for line in lines if line]
    return "\n".join([*(f"## {part}" for part in wrapped), head + ":" * bool(body), *body])


def listing(lead: str, values: list[str], separator: str = ", ") -> list[str]:
    """Field lines for a list, as many as it takes to stay narrow."""
    rows = [values[i : i + 3] for i in range(0, len(values), 3)]
    whole = f"{lead} {separator.join(values)}"
    if not values or len(whole) <= _WIDTH - 4:
        return [whole] * bool(values)
    return [f"{lead} {separator.join(row)}" for row in rows]


class Vocabulary:
    """What the base pack already has a word for."""

    def __init__(self, base: Program) -> None:
        self.base = base
        fields = (field.name for field in base.symbols.slots.values())
        self.reserved = {*KEYWORDS, *base.symbols.meanings, *fields}
        self.taken = set(self.reserved)

    def members(self, scale: str) -> list[str]:
        return self.base.symbols.scales[f"scale {scale}"].members

    def has(self, kind: str, name: str) -> bool:
        """Whether the base has an entry of that kind, or of one based on it, by that name."""
        symbols = self.base.symbols
        found = (m.key for m in symbols.meanings.get(name, ()) if m.sort == "shape")
        return any(
            symbols.shapes[k].sort == "entry" and symbols.is_a(k, f"kind {kind}") for k in found
        )

    def fresh(self, name: str) -> str:
        """A name that hides nothing of the base's, nor of an earlier record's."""
        wanted = word(name) or "creature"
        if wanted in self.reserved or wanted[0].isdigit() or re.match(r"d\d", wanted):
            wanted = f"imported_{wanted}"
        chosen, copies = wanted, 1
        while chosen in self.taken:
            copies += 1
            chosen = f"{wanted}_{copies}"
        self.taken.add(chosen)
        return chosen


@dataclass
class Draft:
    """One creature: the lines of its entry, and the declarations that follow it."""

    title: str
    name: str
    topic: str
    """The file that it goes in."""
    lines: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)

    def omit(self, name: str, text: str) -> None:
        if text.strip():
            self.omissions.append(Omission(self.title, name, _one_line(text)))

    def source(self) -> str:
        texts: dict[str, list[str]] = {}
        for each in self.omissions:
            texts.setdefault(each.name, []).append(each.text)
        notes = [f"Not modelled: {name}. {'; '.join(said)}" for name, said in texts.items()]
        entry = declaration([f"{self.title}.", *notes], f"monster {self.name}", self.lines)
        return "\n\n".join([entry, *self.parts])
