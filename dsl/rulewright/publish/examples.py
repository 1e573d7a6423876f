"""Chooses, for each definition, the passing scenario that shows it best."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from rulewright.compiler.program import Definition
from rulewright.runtime.trace import Step, as_text
from rulewright.testing.suite import Result

_LONGEST = 60


class Examples:
    def __init__(self, results: Iterable[Result]) -> None:
        self._by_clue: dict[tuple[str, str], list[Result]] = defaultdict(list)
        for result in results:
            if result.status == "passed" and not result.outcome.improvised:
                scenario = result.outcome.scenario
                uses = (use.partition(" ") for use in scenario.uses)
                clues = {("uses", key) for verb, _, key in uses if verb in ("name", "make", "call")}
                clues |= {("covers", cited) for cited in scenario.cites}
                clues |= {(s.pack, s.rule) for s in first_row(result.outcome.trace) if s.rule}
                for clue in clues:
                    self._by_clue[clue].append(result)

    def best(self, definition: Definition) -> Result | None:
        """One that covers what it cites, names it and has it in its trace; then the shortest."""
        declarations = definition.declarations
        runs = any(clause.role in ("on", "body") for clause in definition.clauses)
        evidence = (
            (3, [("covers", cited) for d in declarations for cited in d.cites]),
            (1, [("covers", cited) for cited in declarations[-1].cites]),
            (2, [("uses", definition.original.key)]),
            (4, [(d.pack, d.name) for d in declarations if runs]),
        )
        scores: dict[int, int] = defaultdict(int)
        found: dict[int, Result] = {}
        for weight, clues in evidence:
            matches = {id(r): r for clue in clues for r in self._by_clue.get(clue, ())}
            found |= matches
            for identity in matches:
                scores[identity] += weight

        def rank(result: Result) -> tuple[int, bool, int, str]:
            outcome = result.outcome
            return -scores[id(result)], result.inherited, len(outcome.trace), outcome.scenario.key

        return min(found.values(), key=rank, default=None)


def first_row(trace: Sequence[Step]) -> Sequence[Step]:
    """A scenario with a table of rows is shown for its first row."""
    starts = [i for i, s in enumerate(trace) if s.kind == "step" and s.text.startswith("row ")]
    return trace[starts[0] + 1 : (*starts, len(trace))[1]] if starts[:1] == [0] else trace


def trace_text(trace: Sequence[Step]) -> str:
    telling = (step for step in first_row(trace) if not re.fullmatch(r"(\w+) = \1", step.text))
    steps = [replace(step, text=" ".join(step.text.split())) for step in telling]
    if len(steps) > _LONGEST:
        gap = Step("note", f"… {len(steps) - _LONGEST} more steps …", 1)
        steps = [*steps[: _LONGEST - 10], gap, *steps[-10:]]
    return as_text(steps)
