"""What could come next: names, fields, stages and the wordings of phrases and actions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rulewright.compiler.headers import SORTS, VERBS
from rulewright.compiler.symbols import STDLIB, Field, Slot, Wording, type_name
from rulewright.compiler.vocabulary import KEYWORDS
from rulewright.lsp.index import Index
from rulewright.packs.manifest import BUNDLE

_LOCAL = re.compile(r"\b(?:let|for|any|each|first) (\w+)|\((\w+):|\bgiven ([\w, ]+):")


class Offer(NamedTuple):
    label: str
    sort: str
    detail: str = ""
    doc: str = ""
    snippet: str = ""
    """For a wording: what to insert, with a tab stop for each slot."""


def offers(index: Index, file: str, lines: list[str]) -> list[Offer]:
    """`lines` is the file up to the cursor."""
    before = re.sub(r"\w*$", "", lines[-1])
    typed = lines[-1][len(before) :]
    if "#" in before or (before.count('"') % 2 and before.rfind("{") <= before.rfind("}")):
        return []
    top = max((i for i, line in enumerate(lines) if line[:1].isalpha()), default=0)
    found = _Offers(index, index.sees(file), "\n".join(lines[top:])).after(before)
    return list(dict.fromkeys(offer for offer in found if offer.label.startswith(typed)))


class _Offers:
    def __init__(self, index: Index, sees: frozenset[str], declaration: str) -> None:
        self.index = index
        self.symbols = index.symbols
        self.sees = sees
        self.declaration = declaration

    def after(self, before: str) -> Iterator[Offer]:
        if owner := re.search(r"(\w*)\W?\.$", before):
            yield from self.fields(self.type_of(owner.group(1)))
        elif before.startswith("use "):
            yield from (Offer(p.stem, "module") for p in sorted((BUNDLE / STDLIB).glob("*.rules")))
        elif before.strip() in ("", *VERBS) and not before[:1].isspace():
            yield from (Offer(word, "keyword") for word in (*SORTS, *(() if before else VERBS)))
            yield from self.names("kind")
        elif re.fullmatch(r"\s+on\s+", before):
            yield from self.names("event", "action")
            yield from self.wordings("trigger")
        elif (head := re.fullmatch(r"\s+on (\w+)[^:]* at ", before)) and (
            events := self.symbols.shapes_named(head.group(1), self.sees)
        ):
            yield from (Offer(stage, "member") for stage in self.symbols.stages(events[0].key))
        else:
            for groups in _LOCAL.findall(self.declaration):
                yield from (Offer(n, "variable") for n in re.findall(r"\w+", " ".join(groups)))
            yield from self.names()
            yield from self.fields("")
            yield from self.wordings("phrase", "action")
            yield from (Offer(word, "keyword") for word in sorted(KEYWORDS))

    def type_of(self, name: str) -> str:
        """A guess from the text, since the line being typed does not compile. Or empty."""
        typed = re.search(rf"\b{name}(?:, \w+)*: (\w+)", self.declaration) if name else None
        for shape in self.symbols.shapes_named(typed.group(1) if typed else name, self.sees):
            return shape.key
        types = [field.type for field in self.index.fields[name] if field.layer in self.sees]
        return max(types, key=types.count, default="")

    def doc(self, key: str) -> str:
        definition = self.index.program.definitions.get(key)
        return definition.doc if definition else ""

    def names(self, *sorts: str) -> Iterator[Offer]:
        for name, meanings in self.symbols.meanings.items():
            for meaning in meanings:
                shape = self.symbols.shapes.get(meaning.key)
                sort = shape.sort if shape else meaning.sort
                if meaning.layer in self.sees and (not sorts or sort in sorts):
                    yield Offer(name, sort, meaning.key.partition("@")[0], self.doc(meaning.key))

    def fields(self, owner: str) -> Iterator[Offer]:
        every = (field for fields in self.index.fields.values() for field in fields)
        first: dict[str, Field] = {}
        for field in self.symbols.fields(owner) if owner else every:
            if field.layer in self.sees:
                first.setdefault(field.name, field)
        yield from (Offer(f.name, "field", type_name(f.type), f.doc) for f in first.values())

    def wordings(self, *sorts: str) -> Iterator[Offer]:
        for wording in (w for group in self.symbols.wordings.values() for w in group):
            signature = wording.signature
            if signature.sort in sorts and signature.layer in self.sees:
                for label, snippet in _spoken(wording):
                    yield Offer(
                        label, "phrase", signature.wording, self.doc(signature.key), snippet
                    )


def _spoken(wording: Wording) -> Iterator[tuple[str, str]]:
    """From its first literal word, in each spelling: any slot before that is already typed."""
    parts = wording.parts
    start = next((i for i, part in enumerate(parts) if not isinstance(part, Slot)), None)
    if start is None:
        return
    for first in parts[start]:
        label = snippet = first
        for stop, part in enumerate(parts[start + 1 :], 1):
            gap = "" if part[0] in ("'s", ",", "%") else " "
            label += gap + (f"({part.name})" if isinstance(part, Slot) else part[0])
            snippet += gap + (f"${{{stop}:{part.name}}}" if isinstance(part, Slot) else part[0])
        yield label, snippet
