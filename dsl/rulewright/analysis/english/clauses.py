"""A declaration's clauses, as a stat block and as sentences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from rulewright.analysis.english.prose import Sentence, as_text, capital, plain, words
from rulewright.analysis.english.statements import Statements, nest
from rulewright.compiler.program import Clause, Declaration, On, Program


class Stat(NamedTuple):
    """One line of a stat block. A flag has only a label."""

    label: str
    value: str


class English:
    """Reads clauses: those of a `Definition` (what is in force), or of one `Declaration`."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._readers: dict[Declaration, Statements] = {}

    def reader(self, declaration: Declaration) -> Statements:
        if declaration not in self._readers:
            self._readers[declaration] = Statements(self.program, declaration)
        return self._readers[declaration]

    def stats(self, clauses: Iterable[Clause]) -> list[Stat]:
        """Field lines and formulas. Lines that add to one list are run together."""
        stats: list[Stat] = []
        for clause in (c for c in clauses if c.role in ("line", "formula")):
            label, value = self._stat(clause)
            if clause.guards:
                value = f"{value} (if {self.limits(clause)})".strip()
            if clause.node.op == "add" and stats and stats[-1].label == capital(label):
                value = f"{stats.pop().value}, {value}"
            stats.append(Stat(capital(label), value))
        return stats

    def _stat(self, clause: Clause) -> tuple[str, str]:
        reader = self.reader(clause.declaration)
        if clause.role == "formula":
            symbols = self.program.symbols
            shape = symbols.shapes.get(clause.declaration.key)
            usual = "default " if shape and clause.label in dict(shape.parameters) else ""
            return usual + words(symbols.slots[clause.label].name), reader.value(clause.node)
        label, value = reader.line(clause.node)
        if label:
            return label, value
        # The words before a phrase's first slot serve as its label.
        given = [reader.operand(kid) for kid in clause.node.kids if kid.op != "zero"]
        cut = value.find(f" {given[0]}") if given and not value.startswith(given[0]) else -1
        return (value[:cut], value[cut + 1 :]) if cut > 0 else (value, "")

    def rows(self, clauses: Iterable[Clause]) -> list[tuple[str, str]]:
        """A table's rows: the keys as written, and the value."""
        rows = sorted((c for c in clauses if c.role == "row"), key=lambda c: c.label == "else")
        return [
            (
                ("anything else" if row.label == "else" else words(row.label))
                + (f" (if {self.limits(row)})" if row.guards else ""),
                self.reader(row.declaration).value(row.node.kids[1]),
            )
            for row in rows
            if row.node.kids
        ]

    def sentences(self, clauses: Iterable[Clause]) -> list[Sentence]:
        """Requirements first, then the body, then `on` rules."""
        order = {"requires": 0, "body": 1, "on": 2}
        said = [c for c in clauses if c.role in order and c.node.op != "removed"]
        said.sort(key=lambda c: order[c.role])
        found: list[Sentence] = []
        for _, line in groupby(said, lambda c: (c.declaration, c.role, c.node.span)):
            found += self._line(list(line))
        return found

    def _line(self, clauses: Sequence[Clause]) -> list[Sentence]:
        first = clauses[0]
        reader = self.reader(first.declaration)
        if first.node.op == "on":
            return [reader.handler([c.node for c in clauses], clauses[-1].guards)]
        if first.node.op == "return" and first.node.kids:
            steps = [Sentence(reader.value(first.node.kids[0]))]
        else:
            steps = reader.steps(first.node)
        return [nest(f"if {self.limits(first)}", steps, ", ")] if first.guards else steps

    def limits(self, clause: Clause) -> str:
        """The conditions that overlays have put on a clause."""
        reader = Statements(self.program, clause.declaration)
        if clause.node.op == "on":
            on = On(*clause.node.value)
            reader.events[on.variable] = on.event
        return " and ".join(map(reader.condition, clause.guards))


def plain_reading(program: Program, clauses: Sequence[Clause]) -> str:
    """Clauses as lines of plain text, such as those of `program.definitions["rule x"]`."""
    english = English(program)
    pairs = [*english.stats(clauses), *english.rows(clauses)]
    lines = [plain(f"{label}: {value}" if value else label) for label, value in pairs]
    return "\n".join(filter(None, [*lines, as_text(english.sentences(clauses))]))
