"""What applies each entry, what changes it, what else mentions it, and who enforces it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from rulewright.analysis.english.wordings import is_gm
from rulewright.compiler.program import PROOFS, Node, Program
from rulewright.compiler.symbols import STDLIB, Shape

ENFORCED, JUDGED, TEXT = "Enforced", "GM-judged", "Text only"
_GM = re.compile(r"\bGM\b")
_LONGEST_RELAY = 4
_PASSES_ON = {
    **dict.fromkeys(("describe", "cast", "each", "first", "only"), slice(1)),
    **dict.fromkeys(("list", "join"), slice(None)),
    "choose": slice(1, None),
    "ask": slice(2, None),
}
"""The operands that an operation's value can come from."""


class References:
    """Each mapping is from a key to the keys of other definitions, in the order declared."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.definitions = {
            key: definition
            for key, definition in program.definitions.items()
            if not (definition.removed or definition.original.is_fixture)
            and definition.original.kind not in PROOFS
        }
        self.applied_by: dict[str, list[str]] = defaultdict(list)
        self.changed_by: dict[str, list[str]] = defaultdict(list)
        self.mentioned_by: dict[str, list[str]] = defaultdict(list)
        self._copied: dict[str, frozenset[str]] = {}
        self._handed_on: set[str] = set()
        self._walked: dict[str, list[Node]] = {}
        self._judged: dict[str, bool] = {}
        rules = (d for d in program.declarations if d.key in self.definitions)
        self._used = {use for declaration in rules for use in declaration.uses}
        self.granted: dict[str, list[str]] = defaultdict(list)
        """The actions that are declared inside each entry."""
        for key, shape in program.symbols.shapes.items():
            if shape.granted_by and key in self.definitions:
                self.granted[shape.granted_by].append(key)
        self._link()

    def _nodes(self, key: str) -> list[Node]:
        if key not in self._walked:
            clauses = self.program.definitions[key].clauses
            self._walked[key] = [node for clause in clauses for node in clause.node.walk()]
        return self._walked[key]

    def _link(self) -> None:
        """A field that is copied from passes that on to whatever fills it, so go round again."""
        for _ in range(_LONGEST_RELAY):
            self._copied.clear()
            copied = {key: self.copied(key) for key in self.definitions}
            known = len(self._handed_on)
            self._handed_on.update(o for found in copied.values() for o in found if "." in o)
            if len(self._handed_on) == known:
                break
        for key in self.definitions:
            applies, changes, mentions = set(copied[key]), set[str](), set[str]()
            for node in self._nodes(key):
                if node.op == "on":
                    changes |= {node.value[0], *_named(node.kids[0].walk())}
                elif node.op in ("call", "apply", "new"):
                    mentions.add(node.value)
            mentions.update(_named(self._nodes(key)))
            shapes = self.program.symbols.shapes
            changes = {k for k in changes if shapes[k].sort != "entry" or self._alters(key, k)}
            for found, keys in (
                (self.applied_by, applies),
                (self.changed_by, changes - applies),
                (self.mentioned_by, mentions - changes - applies),
            ):
                for other in keys - {key}:
                    found[other].append(key)

    def _alters(self, key: str, entry: str) -> bool:
        """Whether a rule waits for an event about the entry itself, such as its being gained."""
        guards = (node.kids[0] for node in self._nodes(key) if node.op == "on")
        tests = (test for guard in guards for test in guard.walk() if test.op in ("isa", "like"))
        return entry in _named(part for test in tests for part in (test, *test.kids))

    def copied(self, key: str) -> frozenset[str]:
        """The entries, fields and slots of which a definition makes a copy, to put in play."""
        if key not in self._copied:
            self._copied[key] = frozenset()
            names: dict[str, set[str]] = {}
            found: set[str] = set()
            for node in self._nodes(key):
                if node.op == "for":
                    names[node.value] = _origins(node.kids[0], names)
                elif node.op == "let":
                    names[node.kids[0].value] = _origins(node.kids[1], names)
                for argument in self._copies(node):
                    found |= _origins(argument, names)
            self._copied[key] = frozenset(found)
        return self._copied[key]

    def _copies(self, node: Node) -> list[Node]:
        if node.op == "another":
            return list(node.kids)
        if node.op in ("add", "set", "assign"):
            slot = node.kids[0].value if node.op == "assign" else node.value
            return [node.kids[-1]] if slot in self._handed_on else []
        if node.op not in ("call", "apply"):
            return []
        slots = self.program.symbols.signatures[node.value].slots
        given = zip(reversed(slots), reversed(node.kids), strict=False)
        inner = self.copied(node.value) if node.value.startswith("phrase ") else ()
        return [argument for slot, argument in given if slot.name in inner]

    def is_judged(self, key: str) -> bool:
        """Whether it, or a phrase or action that it uses, turns on something that the GM says."""
        if key not in self._judged:
            self._judged[key] = False
            self._judged[key] = any(map(self._needs_gm, self._nodes(key)))
        return self._judged[key]

    def _needs_gm(self, node: Node) -> bool:
        if node.op == "ask":
            return is_gm(node.kids[0])
        if node.op in ("call", "apply") or (node.op == "new" and node.value.startswith("action ")):
            return self.is_judged(node.value)
        if node.op not in ("field", "keyed", "set"):
            return False
        field = self.program.symbols.slots[node.value]
        if node.op == "set":
            return field.type == "text" and bool(_GM.search(field.doc))
        is_given = self._used.isdisjoint((f"write {field.slot}", f"compute {field.slot}"))
        return is_given and bool(_GM.search(field.doc))

    def mark(self, key: str) -> str:
        """It also has whatever the entries, actions and tag-like kinds that it is based on have."""
        family = [
            shape.key
            for shape in self._above(key)
            if shape.sort in ("entry", "action") or (shape.layer != STDLIB and self._is_tag(shape))
        ]
        if any(map(self.is_judged, (key, *family, *self.granted.get(key, ())))):
            return JUDGED
        return ENFORCED if any(map(self._has_effect, (key, *family))) else TEXT

    def _is_tag(self, shape: Shape) -> bool:
        """A sort of condition, or a kind with no fields: to be one is what matters."""
        is_condition = any("must be applied" in s.flags for s in self._above(shape.key))
        return shape.sort == "kind" and (is_condition or not shape.fields)

    def _above(self, key: str) -> list[Shape]:
        symbols = self.program.symbols
        return [symbols.shapes[parent] for parent in symbols.lineage(key)[1:]]

    def _has_effect(self, key: str) -> bool:
        clauses = self.program.definitions[key].clauses
        rules = [c for c in clauses if c.role not in ("line", "formula")]
        if key.startswith("option "):
            return any(f"read {clause.label}" in self._used for clause in clauses)
        if any(_acts(clause.node) for clause in rules):
            return True
        if self.mentioned_by.get(key) or self.changed_by.get(key):
            return True
        if any(map(self._has_effect, self.granted.get(key, ()))):
            return True
        data = (c for c in clauses if c.node.op == "apply" or f"read {c.label}" in self._used)
        return not rules and any(data)


def _acts(node: Node) -> bool:
    """Whether a statement does more than print a note."""
    if node.op in ("on", "for"):
        return _acts(node.kids[-1])
    if node.op == "if":
        return any(map(_acts, (*node.kids[1::2], node.kids[-1])))
    return any(map(_acts, node.kids)) if node.op == "block" else node.op != "note"


def _named(nodes: Iterable[Node]) -> set[str]:
    found: set[str] = set()
    for node in nodes:
        if node.op in ("entry", "isa", "attached", "only", "ongoing"):
            found.add(node.value)
        elif node.op == "has":
            found.update(node.value)
    return found


def _origins(node: Node, names: dict[str, set[str]]) -> set[str]:
    """The entries, fields and slots that a value may have come from."""
    if node.op == "var":
        return names.get(node.value, {node.value})
    if node.op in ("entry", "new", "field"):
        return {node.value}
    passed = node.kids[_PASSES_ON.get(node.op, slice(0))]
    return {origin for kid in passed for origin in _origins(kid, names)}
