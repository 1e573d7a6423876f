"""What each word of a compiled pack refers to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from rulewright.compiler.program import Declaration, Node, Program
from rulewright.compiler.symbols import Field, Slot
from rulewright.diagnostics import Place
from rulewright.syntax.layout import split_comment

WORD = re.compile(r"\b[^\W\d]\w*")
_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')
_CITING = re.compile(r"\s*(cites|covers|requirement)\s")


class Target(NamedTuple):
    """A declaration's key or a field's slot. `member` picks one member of a scale."""

    key: str
    member: str = ""


def words_of(line: str) -> Iterator[re.Match[str]]:
    """The words of a line that are code: not comments or ids, and in text only `{these}`."""

    def holes(text: re.Match[str]) -> str:
        return re.sub(r"(\{[^{}]*\})|.", lambda found: found.group(1) or " ", text.group())

    if not _CITING.match(line):
        yield from WORD.finditer(_TEXT.sub(holes, split_comment(line)[0]))


class Index:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.symbols = program.symbols
        self._lines: dict[str, list[str]] = {}
        self._nodes: dict[Declaration, dict[int, list[Node]]] = {}

    def lines(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = self.program.sources.get(file, "").split("\n")
        return self._lines[file]

    @cached_property
    def by_file(self) -> dict[str, list[Declaration]]:
        found = defaultdict(list)
        for declaration in self.program.declarations:
            found[declaration.file].append(declaration)
        return found

    @cached_property
    def fields(self) -> dict[str, list[Field]]:
        """By name."""
        found: dict[str, list[Field]] = defaultdict(list)
        for shape in self.symbols.shapes.values():
            for name, declared in shape.fields.items():
                found[name] += declared
        return found

    @cached_property
    def spellings(self) -> dict[Target, set[str]]:
        """The words that can stand for each target."""
        found: dict[Target, set[str]] = defaultdict(set)
        for name, meanings in self.symbols.meanings.items():
            for meaning in meanings:
                found[Target(meaning.key, name if meaning.sort == "member" else "")].add(name)
        for name, fields in self.fields.items():
            for field in fields:
                found[Target(field.slot)].add(name)
        for wording in (w for group in self.symbols.wordings.values() for w in group):
            literals = (w for part in wording.parts if not isinstance(part, Slot) for w in part)
            found[Target(wording.signature.key)].update(literals)
        return found

    def sees(self, file: str) -> frozenset[str]:
        """The layers that a file can use."""
        layers = self.symbols.layers
        if declarations := self.by_file[file]:
            return layers[declarations[0].layer].sees
        return layers[self.program.packs[-1]].sees

    def word_at(self, file: str, line: int, column: int) -> Place | None:
        for text in self.lines(file)[line - 1 : line]:
            for word in words_of(text):
                if word.start() < column <= word.end() + 1:
                    return Place(file, line, word.start() + 1, word.end() + 1)
        return None

    def target(self, at: Place) -> Target | None:
        """What the compiler took a word for; failing that, what has that name."""
        word = self.lines(at.file)[at.line - 1][at.column - 1 : at.end - 1]
        around = [d for d in self.by_file[at.file] if d.line <= at.line <= d.last_line]
        for field in self.fields[word]:
            if field.place[:3] == at[:3]:
                return Target(field.slot)
        for declaration in around:
            if declaration.line == at.line and self.name_of(declaration) == at:
                return Target(declaration.key)
        nodes = (node for d in around for node in self._on_line(d, at.line))
        inside = [n for n in nodes if n.span[:2] <= (at.line, at.column) < n.span[2:]]
        for node in sorted(inside, key=lambda n: (n.span[2] - n.span[0], n.span[3] - n.span[1])):
            if node.op in ("var", "name") and node.value == word:
                return None
            values = node.value if isinstance(node.value, list) else [node.value]
            for key in (value for value in values if isinstance(value, str)):
                for target in (Target(key), Target(key, word)):
                    if word in self.spellings.get(target, ()):
                        return target
        return self._named(word, at, around)

    def _named(self, word: str, at: Place, around: list[Declaration]) -> Target | None:
        sees = self.sees(at.file)
        for declaration in around:
            if declaration.kind == "scale" and Target(declaration.key, word) in self.spellings:
                return Target(declaration.key, word)
        for meaning in self.symbols.named(word, sees):
            return Target(meaning.key, word if meaning.sort == "member" else "")
        for declaration in around:
            if field := self.symbols.field(declaration.key, word, sees):
                return Target(field.slot)
            own = Target(declaration.key)
            if declaration.line == at.line and word in self.spellings.get(own, ()):
                return own
        slots = {field.slot for field in self.fields[word] if field.layer in sees}
        return Target(slots.pop()) if len(slots) == 1 else None

    def _on_line(self, declaration: Declaration, line: int) -> list[Node]:
        if declaration not in self._nodes:
            found = self._nodes[declaration] = defaultdict[int, list[Node]](list)
            for node in (n for clause in declaration.clauses for n in clause.node.walk()):
                last = node.span[0] if node.op == "on" else node.span[2]
                for number in range(node.span[0], last + 1) if node.value else ():
                    found[number].append(node)
        return self._nodes[declaration][line]

    def name_of(self, declaration: Declaration) -> Place:
        """Where a declaration's name is, or the first word of its wording."""
        spellings = self.spellings.get(Target(declaration.key), ())
        words = list(words_of(self.lines(declaration.file)[declaration.line - 1]))
        for word in words[1 + bool(declaration.verb) :]:
            if word.group() == declaration.name or word.group() in spellings:
                return Place(declaration.file, declaration.line, word.start() + 1, word.end() + 1)
        return declaration.place

    def definitions(self, target: Target) -> list[Place]:
        """Where it is declared, then each place that changes it."""
        definition = self.program.definitions.get(target.key)
        if definition is None:
            found = self.symbols.slots.get(target.key) or self.symbols.shapes.get(target.key)
            return [found.place] if found else []
        if not target.member:
            return [self.name_of(declaration) for declaration in definition.declarations]
        return [
            Place(d.file, line, word.start() + 1, word.end() + 1)
            for d in definition.declarations
            for line in range(d.line, d.last_line + 1)
            for word in words_of(self.lines(d.file)[line - 1])
            if word.group() == target.member
        ]

    def references(self, target: Target) -> Iterator[Place]:
        """Each use. A phrase of several words counts once on a line."""
        spellings = self.spellings.get(target, set())
        rough = re.compile(r"\b(?:" + "|".join(map(re.escape, spellings)) + r")\b")
        for file in self.program.sources:
            for line, text in enumerate(self.lines(file), 1):
                for word in words_of(text) if rough.search(text) else ():
                    at = Place(file, line, word.start() + 1, word.end() + 1)
                    if word.group() in spellings and self.target(at) == target:
                        yield at
                        if target.key in self.symbols.signatures:
                            break
