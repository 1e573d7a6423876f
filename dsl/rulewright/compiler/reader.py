"""Finds what a run of terms means.

Every well-typed reading is collected, loosest operator first, and the type that the place needs
picks among them. So precedence is a preference: `1d8 + 3 slashing` cannot be a sum of dice and
damage, so it is the phrase `(dice) (damage type)`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rulewright import limits
from rulewright.compiler import atoms, explain, forms, operators, phrases
from rulewright.compiler.program import Node
from rulewright.compiler.scope import Reading, Scope
from rulewright.compiler.symbols import ANY, LIST, element
from rulewright.syntax.tree import Terms, span_of, split

Level = Callable[["Reader", Terms], Iterable[Reading]]
_LEVELS: tuple[Level, ...] = (
    forms.keyword_form,
    forms.mapping,
    operators.choice,
    operators.logic,
    operators.comparison,
    phrases.truths,
    operators.equality,
    operators.arithmetic,
    phrases.values,
)
_MOST_READINGS = 50_000


class Reader:
    """Reads expressions in one scope, remembering each stretch of terms that it has read."""

    def __init__(self, scope: Scope, spent: list[int] | None = None) -> None:
        self.scope = scope
        self.symbols = scope.symbols
        self._known: dict[tuple[int, ...], tuple[Terms, list[Reading]]] = {}
        self._spent = spent or [0]

    def within(self, scope: Scope) -> Reader:
        return Reader(scope, self._spent)

    def readings(self, terms: Terms) -> list[Reading]:
        """At most one reading of each type, the preferred first."""
        key = tuple(map(id, terms))
        if key not in self._known:
            by_type: dict[str, Reading] = {}
            for reading in self._read(terms):
                by_type.setdefault(reading.type, _weighed(reading))
            self._known[key] = (terms, list(by_type.values()))
        return self._known[key][1]

    def _read(self, terms: Terms) -> Iterable[Reading]:
        if not terms:
            return ()
        self.spend(terms)
        if len(terms) == 1:
            return [
                *atoms.read(self, terms[0]),
                *phrases.truths(self, terms),
                *phrases.values(self, terms),
            ]
        if len(terms) > limits.EXPRESSION_TERMS:
            return ()
        for level in _LEVELS:
            if found := list(level(self, terms)):
                return found
        return ()

    def spend(self, terms: Terms) -> None:
        self._spent[0] += 1
        if self._spent[0] > _MOST_READINGS:
            hint = "Split it with `let`, or add parentheses."
            raise self.scope.mistake("limit", "This line is too tangled to read.", terms, hint)

    def fit(self, terms: Terms, wanted: str) -> Reading | None:
        """The preferred reading that can serve as `wanted`. `a, b and c` can serve as a list."""
        readings = self.readings(terms)
        for reading in readings:
            if self.symbols.is_a(reading.type, wanted):
                return reading
        if wanted == "dice":
            number = next((r.node for r in readings if r.type == "number"), None)
            return number and Reading("dice", Node("todice", None, (number,), number.span))
        if wanted.startswith(LIST) and element(wanted) != ANY and terms:
            return self._listed(terms, wanted)
        return None

    def _listed(self, terms: Terms, wanted: str) -> Reading | None:
        inner = terms[0].items if len(terms) == 1 and terms[0].kind == "list" else terms
        for separators in ((), (",",), (",", "and")):
            items = [self.fit(piece, element(wanted)) for piece in split(inner, *separators)]
            if items and all(items):
                nodes = tuple(item.node for item in items if item)
                return Reading(wanted, Node("list", None, nodes, span_of(terms)))
        return None

    def expect(self, terms: Terms, wanted: str, near: Terms) -> Node:
        """Read `terms` as `wanted`, or say why not. `near` places the error if they are missing."""
        found = self.fit(terms, wanted)
        if found is None:
            raise explain.expression(self, terms, wanted, near)
        return self.settled(found.node)

    def infer(self, terms: Terms, near: Terms) -> Reading:
        """Read `terms` where no type is called for, so a name must have one meaning."""
        readings = self.readings(terms)
        if not readings:
            raise explain.expression(self, terms, ANY, near)
        if len(readings) > 1 and readings[0].node.op in ("member", "entry"):
            raise explain.overloaded(self, terms, readings)
        self.settled(readings[0].node)
        return readings[0]

    def settled(self, node: Node) -> Node:
        """Ties are only errors in the reading that is chosen."""
        for part in node.walk():
            if part.op == "mistake":
                raise part.value
        return node


def _weighed(reading: Reading) -> Reading:
    """A list of lists is as big as everything in it, so making one is marked for measuring."""
    node = reading.node
    if node.op in ("list", "each", "join") and reading.type.startswith(LIST + LIST):
        return reading._replace(node=Node("weigh", None, (node,), node.span))
    return reading
