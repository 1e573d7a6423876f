"""The symbol table: every declared name and wording, and which layers can see it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rulewright.diagnostics import Place

THING, EVENT, ACTION, GAME = "kind thing", "event event", "event action", "kind game"
PLAIN_TYPES = ("number", "truth", "text", "dice")
ANY = "T"
"""In a phrase's signature: any type, the same wherever it appears."""
CHOSEN = "chosen T"
"""`T` inside the phrase's body: the one type that its caller chose. No other stands for it."""
LIST = "list of "
STDLIB = "stdlib"
_MOST_REMEMBERED = 50_000


class Layer(NamedTuple):
    """A pack, or one scenario file on top of its pack. It sees itself and what it builds on."""

    name: str
    pack: str
    rank: int
    sees: frozenset[str]


class Window(NamedTuple):
    """The stages of an event in which something works: those `before` or `after` one."""

    side: str
    stage: str


@dataclass(frozen=True)
class Field:
    name: str
    slot: str
    type: str
    owner: str
    layer: str
    place: Place
    doc: str = ""
    roles: tuple[str, ...] = ()
    """Words such as `by` and `against` that name this field of an event."""
    key: tuple[str, str] | None = None
    """The name and type of the key, for a field that has a value per key."""
    modified: str = ""
    """The event that gathers its modifiers."""
    quiet: bool = False
    """Changes to it are bookkeeping, and stay out of the trace."""
    window: Window | None = None


@dataclass
class Shape:
    """A kind, an entry, an event or an action: anything that has fields."""

    key: str
    sort: str
    name: str
    parent: str
    layer: str
    place: Place
    fields: dict[str, list[Field]] = field(default_factory=dict)
    """By name. Two overlays that do not see each other may each add one."""
    stages: list[str] = field(default_factory=list)
    """As declared here: all of them, or only those that it adds to its parent's."""
    insertions: list[tuple[str, str, str]] = field(default_factory=list)
    """A stage, `before` or `after`, and another stage."""
    flags: set[str] = field(default_factory=set)
    granted_by: str = ""
    """For an action declared inside an entry: that entry."""
    parameters: list[tuple[str, bool]] = field(default_factory=list)
    """For an action: the slots in its wording, and whether each may be left out."""


@dataclass
class Scale:
    key: str
    name: str
    ordered: bool
    members: list[str] = field(default_factory=list)


class Slot(NamedTuple):
    name: str
    type: str


Part = Slot | tuple[str, ...]
"""A slot, or a literal word with its spellings."""


@dataclass(frozen=True)
class Signature:
    """A phrase, trigger, table or action, as its callers see it."""

    key: str
    sort: str
    wording: str
    slots: tuple[Slot, ...]
    result: str
    """Empty for a statement. For a trigger, its event."""
    context: str
    layer: str
    place: Place
    window: Window | None = None
    stage: str = ""
    """For a trigger: the stage that it names."""


class Wording(NamedTuple):
    """One way to say a signature. Optional parts give it several."""

    parts: tuple[Part, ...]
    signature: Signature


class Meaning(NamedTuple):
    """Something that a single word can name: a `shape`, `scale`, `member`, `table` or `rule`."""

    sort: str
    key: str
    layer: str


class Symbols:
    def __init__(self, layers: Iterable[Layer]) -> None:
        self.layers = {layer.name: layer for layer in layers}
        self.shapes: dict[str, Shape] = {}
        self.scales: dict[str, Scale] = {}
        self.signatures: dict[str, Signature] = {}
        self.slots: dict[str, Field] = {}
        self.meanings: dict[str, list[Meaning]] = defaultdict(list)
        self.wordings: dict[str, list[Wording]] = defaultdict(list)
        """By one word that a use must contain, or by "" if they have no literal word."""
        self._lineages: dict[str, tuple[str, ...]] = {}
        self._fitting: dict[tuple[tuple[str, ...], str], list[Wording]] = {}

    def named(self, name: str, sees: frozenset[str]) -> list[Meaning]:
        """What a word can mean. A pack's own meanings come before imported ones."""
        found = [m for m in self.meanings.get(name, ()) if m.layer in sees]
        return sorted(found, key=lambda m: -self.layers[m.layer].rank) if found[1:] else found

    def shapes_named(self, name: str, sees: frozenset[str]) -> list[Shape]:
        """Kinds and events first, then actions, then entries."""
        shapes = [self.shapes[m.key] for m in self.named(name, sees) if m.sort == "shape"]
        return sorted(shapes, key=lambda s: {"entry": 2, "action": 1}.get(s.sort, 0))

    def add_wording(self, wording: Wording) -> None:
        literals = [part for part in wording.parts if not isinstance(part, Slot)]
        for word in max(literals, key=lambda spellings: len(spellings[0]), default=("",)):
            self.wordings[word].append(wording)

    def fitting(self, words: tuple[str, ...], sort: str) -> list[Wording]:
        """The wordings whose literal words are all there. Ask only once all are declared."""
        if (found := self._fitting.get((words, sort))) is None:
            if len(self._fitting) > _MOST_REMEMBERED:
                self._fitting.clear()
            present = dict.fromkeys(("", *words))
            found = self._fitting[words, sort] = [
                wording
                for word in present
                for wording in self.wordings.get(word, ())
                if wording.signature.sort == sort and _could_fit(wording.parts, words)
            ]
        return found

    def lineage(self, key: str) -> tuple[str, ...]:
        """A shape and its ancestors, nearest first. Any other type stands alone."""
        if key not in self._lineages:
            chain = [key]
            while chain[-1] in self.shapes and (parent := self.shapes[chain[-1]].parent):
                chain.append(parent)
            self._lineages[key] = tuple(chain)
        return self._lineages[key]

    def is_a(self, found: str, wanted: str) -> bool:
        if found == wanted or wanted == ANY:
            return True
        if found == "nothing":
            return wanted in self.shapes or wanted in self.scales or wanted == CHOSEN
        if found.startswith(LIST) and wanted.startswith(LIST):
            return element(found) == "nothing" or self.is_a(element(found), element(wanted))
        return wanted in self.lineage(found)

    def related(self, a: str, b: str) -> bool:
        return self.is_a(a, b) or self.is_a(b, a)

    def alike(self, a: str, b: str) -> bool:
        """Whether values of these types can be compared."""
        return self.related(self.kind_of(a), self.kind_of(b))

    def common(self, a: str, b: str) -> str:
        """The narrowest type that holds both, or empty."""
        if self.is_a(a, b):
            return b
        if self.is_a(b, a):
            return a
        if {a, b} == {"number", "dice"}:
            return "dice"
        if a.startswith(LIST) and b.startswith(LIST):
            inner = self.common(element(a), element(b))
            return LIST + inner if inner and inner != "dice" else ""
        return next((key for key in self.lineage(a) if key in self.lineage(b)), "")

    def kind_of(self, key: str) -> str:
        """An entry's nearest kind. Any other type is itself."""
        if key.startswith(LIST):
            return LIST + self.kind_of(element(key))
        chain = self.lineage(key)
        return next(k for k in chain if k not in self.shapes or self.shapes[k].sort != "entry")

    def field(self, owner: str, name: str, sees: frozenset[str] | None = None) -> Field | None:
        for key in self.lineage(owner):
            if key in self.shapes:
                for found in reversed(self.shapes[key].fields.get(name, ())):
                    if sees is None or found.layer in sees:
                        return found
        return None

    def fields(self, owner: str, sees: frozenset[str] | None = None) -> Iterator[Field]:
        """Every field of a shape, the narrowest declaration of each first."""
        for key in self.lineage(owner):
            for declared in self.shapes[key].fields.values() if key in self.shapes else ():
                yield from (f for f in declared if sees is None or f.layer in sees)

    def roles(self, event: str, sees: frozenset[str] | None = None) -> dict[str, Field]:
        found: dict[str, Field] = {}
        for each in self.fields(event, sees):
            for role in each.roles:
                found.setdefault(role, each)
        return found

    def stages(self, event: str) -> list[str]:
        stages: list[str] = []
        for key in reversed(self.lineage(event)):
            stages += self.shapes[key].stages
            for stage, side, other in self.shapes[key].insertions:
                if other in stages:
                    stages.insert(stages.index(other) + (side == "after"), stage)
        return stages or ["happening"]

    def first_stage(self, event: str) -> str:
        """Where a rule runs if it names no stage. A stage that is put in later does not move it."""
        listed = (
            stage for key in reversed(self.lineage(event)) for stage in self.shapes[key].stages
        )
        return next(listed, "happening")


def _could_fit(parts: tuple[Part, ...], words: tuple[str, ...]) -> bool:
    if len(parts) > len(words) or not (isinstance(parts[0], Slot) or words[0] in parts[0]):
        return False
    return all(isinstance(part, Slot) or any(map(words.__contains__, part)) for part in parts)


def element(list_type: str) -> str:
    return list_type.removeprefix(LIST)


def chosen(type_: str) -> str:
    """A type of a phrase's signature, as its body sees it."""
    if type_.startswith(LIST):
        return LIST + chosen(element(type_))
    return CHOSEN if type_ == ANY else type_


def type_name(type_: str) -> str:
    """A type as an author writes it."""
    if type_.startswith(LIST):
        return LIST + type_name(element(type_))
    return type_.partition("@")[0].rpartition(" ")[2]


def a_type(type_: str) -> str:
    """A type with its article, for messages."""
    if type_ == CHOSEN:
        return "a `T`"
    name = type_name(type_) or "value"
    special = {"truth": "a yes or no", "nothing": name, "text": name, "dice": name, ANY: "a value"}
    return special.get(name or ANY, f"an {name}" if name[:1] in "aeiou" else f"a {name}")
