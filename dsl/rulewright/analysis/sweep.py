"""Varies one input of a scenario: a name that `let` gives a number, or a field of a `given`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from rulewright.compiler.program import Clause, Node, Program
from rulewright.diagnostics import InputError, did_you_mean

_MOST = 1_000
_NUMBER = r"\s*(-?\d{1,9})\s*"
_SWEEP = re.compile(rf"\s*(\w+)(?:\.(\w+))?\s*={_NUMBER}(?:\.\.|to){_NUMBER}(?:by{_NUMBER})?")


@dataclass(frozen=True)
class Sweep:
    name: str
    field: str
    values: range

    @classmethod
    def parse(cls, text: str) -> Sweep:
        found = _SWEEP.fullmatch(text.lower())
        if not found:
            raise InputError(f"`{text}` is not a sweep. Write one like `orc.ac=10..25`.")
        values = range(int(found[3]), int(found[4]) + 1, max(int(found[5] or 1), 1))
        if not 0 < len(values) <= _MOST:
            raise InputError(f"A sweep has 1 to {_MOST:,} values, lowest first. Change `{text}`.")
        return cls(found[1], found[2] or "", values)

    def __str__(self) -> str:
        return f"{self.name}.{self.field}" if self.field else self.name

    def cases(self, program: Program, case: Clause) -> Iterator[tuple[int, Clause]]:
        """The case for each value. The input is set just after the step that names it."""
        steps = case.node.kids
        at, target = self._target(program, case)
        for value in self.values:
            span = steps[at].span
            assign = Node("assign", None, (target, Node("const", value)), span)
            setting = Node("step", f"{self} = {value}", (assign,), span)
            kids = (*steps[: at + 1], setting, *steps[at + 1 :])
            yield value, replace(case, node=case.node._replace(kids=kids))

    def _target(self, program: Program, case: Clause) -> tuple[int, Node]:
        name, title = Node("name", self.name), case.declaration.name
        for i, step in enumerate(case.node.kids):
            for node in step.walk():
                if self.field and node.op == "enter" and node.value == self.name:
                    return i, Node("field", self._slot(program, node.kids[0]), (name,))
                named = node.op == "let" and node.kids[0][:2] == name[:2]
                if named and not self.field and type(node.kids[1].value) is int:
                    return i, name
        hint = f"given {self.name}: ..." if self.field else f"let {self.name} = 10"
        raise InputError(f'"{title}" has no `{self}` to sweep. Add `{hint}`, or pick one with -k.')

    def _slot(self, program: Program, made: Node) -> str:
        key = next((node.value for node in made.walk() if node.op in ("new", "entry")), "")
        fields = reversed(list(program.symbols.fields(key)))
        numbers = {f.name: f.slot for f in fields if f.type == "number" and not f.key}
        if self.field not in numbers:
            hint = did_you_mean(self.field, numbers, "Name a field that holds a number.")
            raise InputError(f"`{self.name}` has no number `{self.field}`. {hint}")
        return numbers[self.field]
