"""What a piece of source can see: variables, enclosing events, and the thing that it is part of."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rulewright.compiler.headers import place_of
from rulewright.compiler.program import Node
from rulewright.compiler.symbols import EVENT, Field, Layer, Symbols, chosen
from rulewright.compiler.types import read_type
from rulewright.diagnostics import Diagnostic, Mistake
from rulewright.syntax.tree import Line, Term, Terms


class Reading(NamedTuple):
    """One well-typed way to understand some terms."""

    type: str
    node: Node


@dataclass(frozen=True)
class Scope:
    symbols: Symbols
    layer: Layer
    file: str
    problems: list[Diagnostic]
    variables: Mapping[str, Reading] = field(default_factory=dict)
    contexts: tuple[Reading, ...] = ()
    """Enclosing things and events, innermost first. Their fields need no prefix."""
    returns: str = ""
    scenario: Mapping[str, Callable[[Scope, Line], Node]] = field(default_factory=dict)
    """Inside a scenario: the further statements that it may use."""

    def bind(self, name: str, type_: str, op: str = "var") -> Scope:
        return replace(self, variables={**self.variables, name: Reading(type_, Node(op, name))})

    def enter(self, type_: str) -> Scope:
        """Inside a thing, which is `self`, or an event, which has a variable of its own."""
        if not self.is_event(type_):
            me = Reading(type_, Node("var", "self"))
            return replace(self.bind("self", type_), contexts=(me, *self.contexts))
        depth = sum(self.is_event(context.type) for context in self.contexts)
        event = Reading(type_, Node("var", str(depth + 1)))
        return replace(self, contexts=(event, *self.contexts))

    def is_event(self, type_: str) -> bool:
        return EVENT in self.symbols.lineage(type_)

    def nearest(self, type_: str) -> Reading | None:
        return next((c for c in self.contexts if self.symbols.is_a(c.type, type_)), None)

    def field(self, owner: str, name: str) -> Field | None:
        return self.symbols.field(owner, name, self.layer.sees)

    def shapes(self, term: Term, *sorts: str) -> list[str]:
        """The keys of the kinds, entries, events and actions that a word names."""
        found = self.symbols.shapes_named(term.word, self.layer.sees)
        return [shape.key for shape in found if not sorts or shape.sort in sorts]

    def type(self, terms: Terms) -> str:
        return chosen(read_type(terms, self.symbols, self.layer, self.file))

    def mistake(self, code: str, message: str, at: Terms | Term, help: str) -> Mistake:
        return Mistake(code, message, place_of(self.file, at), help)

    def require_new(self, name: Term) -> str:
        if name.kind != "word" or name.text in self.variables:
            message = f"`{name.text}` cannot name a new value here."
            hint = "Choose a word that is not in use. To change a value, write `name = ...`."
            raise self.mistake("redefined", message, name, hint)
        return name.text
