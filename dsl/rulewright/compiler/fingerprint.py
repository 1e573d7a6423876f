"""What a file's compiled form depends on: its text, and the meaning of each word in it.

A file is compiled again only when one of those changes, so an edit elsewhere in a large pack
leaves it cached.
"""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from rulewright.compiler.symbols import LIST, Layer, Slot, Symbols, element

_IMPLIED = ("", "is", "actor", "parent", "bearer")


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode("utf-8", "replace")).hexdigest()[:32]


class Fingerprints:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.facts: dict[str, list[tuple[str, frozenset[str], str]]] = defaultdict(list)
        """By word: the layer that declares something, the other words it needs, and what it is."""
        free: frozenset[str] = frozenset()
        for word, meanings in symbols.meanings.items():
            for meaning in meanings:
                fact = f"{meaning.sort} {self.type(meaning.key)} {self.signature(meaning.key)}"
                self.facts[word].append((meaning.layer, free, fact))
        for shape in symbols.shapes.values():
            for stage in symbols.stages(shape.key) if shape.stages or shape.insertions else ():
                self.facts[stage].append((shape.layer, free, shape.key))
            for each in (f for fields in shape.fields.values() for f in fields):
                key = each.key and (each.key[0], self.type(each.key[1]))
                fact = f"{each.owner} {each.slot} {self.type(each.type)} {each.roles} {key}"
                fact += f" {symbols.slots[each.slot].window} {each.modified}"
                for word in (each.name, *each.roles) if shape.sort != "action" else ():
                    self.facts[word].append((each.layer, free, fact))
        for word, wordings in symbols.wordings.items():
            for parts, signature in wordings:
                needs = frozenset(p[0] for p in parts if not isinstance(p, Slot) and len(p) == 1)
                fact = f"{parts} {self.signature(signature.key)}"
                self.facts[word].append((signature.layer, needs, fact))

    def type(self, type_: str) -> str:
        if type_.startswith(LIST):
            return LIST + self.type(element(type_))
        if scale := self.symbols.scales.get(type_):
            return f"{type_} {scale.ordered}"
        lineage, shapes = self.symbols.lineage(type_), self.symbols.shapes
        described = "<".join(lineage)
        # Most actions have a `target`, so their fields count with the action, not the word.
        for action in (shapes[k] for k in lineage if k in shapes and shapes[k].sort == "action"):
            own = (f for fields in action.fields.values() for f in fields)
            described += str([(f.name, f.slot, self.symbols.lineage(f.type), f.key) for f in own])
            described += "<".join(self.symbols.lineage(action.granted_by))
        return described

    def signature(self, key: str) -> str:
        found = self.symbols.signatures.get(key)
        if found is None:
            return ""
        types = (*(slot.type for slot in found.slots), found.result, found.context)
        names = [slot.name for slot in found.slots]
        return f"{key} {names} {list(map(self.type, types))} {found.window} {found.stage}"

    def of(self, text_digest: str, words: Iterable[str], layer: Layer, keys: Iterable[str]) -> str:
        present = {*words, *_IMPLIED}
        facts = [
            f"{word} {owner} {fact}"
            for word in sorted(present)
            for owner, needs, fact in self.facts.get(word, ())
            if owner in layer.sees and needs <= present
        ]
        order = sorted(layer.sees, key=lambda name: self.symbols.layers[name].rank)
        return digest(text_digest, layer.name, *order, *keys, *facts)
