"""What the compiler produces, and everything later reads.

Whatever is declared has a key: its sort and its name, as in `rule critical_damage`,
`spell fireball` or `event attack`. A type is `number`, `truth`, `text`, `dice`, `list of TYPE`,
or the key of a scale, kind, entry, event or action. A field's slot is `OWNER KEY.name`.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rulewright.diagnostics import Place
from rulewright.syntax.tree import Span

if TYPE_CHECKING:
    from rulewright.compiler.symbols import Symbols

NOWHERE: Span = (0, 0, 0, 0)
PROOFS = ("scenario", "probe", "requirement", "supersede")
"""The sorts of declaration that are about the rules, and no part of them."""


class Node(NamedTuple):
    """One checked expression or statement. `docs/architecture.md` lists the operations."""

    op: str
    value: Any = None
    kids: tuple[Node, ...] = ()
    span: Span = NOWHERE

    def walk(self) -> Iterator[Node]:
        yield self
        for kid in self.kids:
            yield from kid.walk()

    @property
    def is_yes(self) -> bool:
        """Whether it is the plain `yes` that stands in for a missing `where`."""
        return self.op == "const" and self.value is True

    def bare(self) -> object:
        """All of it but its positions."""
        return self.op, str(self.value), tuple(kid.bare() for kid in self.kids)


YES = Node("const", True)
NOTHING = Node("const", None)


class On(NamedTuple):
    """The `value` of an `on` node, whose kids are its guard and its body."""

    event: str
    stage: str
    """Empty for the trigger's stage, or else the event's first."""
    trigger: str
    role: str
    """The slot that must hold `holder` for the rule to apply, by which it is indexed."""
    holder: str
    """`bearer`, `self` or empty."""
    variable: str


@dataclass(frozen=True, eq=False)
class Clause:
    """The smallest part of a declaration that an overlay can name.

    `role` is `line` (a field line), `formula`, `on`, `requires`, `body`, `row` or `case` (one run
    of a scenario). `label` tells clauses of one role apart: a slot, a head, a reason, a row's key.
    """

    role: str
    label: str
    node: Node
    declaration: Declaration
    guards: tuple[Node, ...] = ()
    """Conditions that overlays put on it. It applies only when all of them hold."""
    overrides: tuple[Declaration, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.declaration.file, *self.node.span[:2])


@dataclass(frozen=True, eq=False)
class Declaration:
    """One declaration as written. `verb` is empty, `extend`, `amend`, `replace` or `remove`."""

    verb: str
    key: str
    kind: str
    name: str
    pack: str
    layer: str
    file: str
    line: int
    last_line: int
    doc: str = ""
    ids: tuple[tuple[str, int], ...] = ()
    """The requirements that it cites or covers, each with its line."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    waivers: tuple[tuple[str, str], ...] = ()
    """A warning's code, and why it does not apply here."""
    uses: frozenset[str] = frozenset()
    """A summary of the clauses, such as `read SLOT` and `raise KEY`: see `compiler.summary`."""
    encoded: str = field(default="[]", repr=False)

    @property
    def place(self) -> Place:
        return Place(self.file, self.line)

    @property
    def cites(self) -> tuple[str, ...]:
        return tuple(cited for cited, _ in self.ids)

    @property
    def is_fixture(self) -> bool:
        """Whether it belongs to one scenario file, and not to the pack's rules."""
        return self.layer != self.pack

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """Decoded on first use: most commands look at few of them."""
        return tuple(
            Clause(role, label, _node_from_data(node), self)
            for role, label, node in json.loads(self.encoded)
        )


def _node_from_data(data: Any) -> Node:
    op, value, kids, span = data
    return Node(op, value, tuple(map(_node_from_data, kids)), tuple(span))


@dataclass(eq=False)
class Definition:
    """What a key means once every overlay has had its say."""

    declarations: list[Declaration]
    """The original, then each one that changed it, in order."""
    changed: tuple[Clause, ...] | None = None
    removed: bool = False

    @property
    def original(self) -> Declaration:
        return self.declarations[0]

    @property
    def clauses(self) -> tuple[Clause, ...]:
        return self.original.clauses if self.changed is None else self.changed

    @property
    def doc(self) -> str:
        docs = (d.doc for d in reversed(self.declarations) if d.verb in ("", "replace"))
        return next(filter(None, docs), "")


@dataclass(frozen=True, eq=False)
class Program:
    """A pack with everything that it builds on, checked and linked."""

    packs: tuple[str, ...]
    """Their names, bases first. The last is the pack that was asked for."""
    symbols: Symbols
    declarations: tuple[Declaration, ...]
    definitions: Mapping[str, Definition]
    sources: Mapping[str, str]
    """The text of each file."""
    digest: str
    """Changes whenever a rule file does, wherever the files are."""
    shared: dict[object, Any] = field(default_factory=dict, repr=False)
    """Where later stages keep what they work out from it once, such as generated code."""

    def of_kind(self, *kinds: str) -> list[Declaration]:
        return [d for d in self.declarations if d.kind in kinds]

    @cached_property
    def computed(self) -> frozenset[str]:
        """The slots that have a live formula in some kind or entry."""
        uses = (use for d in self.declarations for use in d.uses)
        return frozenset(use[8:] for use in uses if use.startswith("compute "))

    def source_of(self, declaration: Declaration) -> str:
        lines = self.sources[declaration.file].split("\n")
        return "\n".join(lines[declaration.line - 1 : declaration.last_line])
