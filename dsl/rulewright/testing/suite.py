"""Runs a pack's scenarios for `rulewright test` and pytest: inherited ones, and snapshots."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rulewright.compiler.program import Declaration
from rulewright.packs.loader import LOOSE, Loaded
from rulewright.runtime.engine import Engine
from rulewright.runtime.trace import as_text
from rulewright.testing import runner, snapshots
from rulewright.testing.director import Failure
from rulewright.testing.runner import Outcome


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    status: str
    """`passed`, `failed` or `superseded`."""
    inherited: bool

    def as_json(self) -> dict[str, object]:
        scenario = self.outcome.scenario
        return {
            "name": scenario.name,
            "file": scenario.file,
            "line": scenario.line,
            "pack": scenario.pack,
            "status": self.status,
            "covers": list(scenario.cites),
            "inherited": self.inherited,
            "improvised": self.outcome.improvised,
            "failures": [vars(failure) for failure in self.outcome.failures],
        }


class Suite:
    """`update` rewrites the snapshots of scenarios that pass; call `save` afterwards."""

    def __init__(
        self,
        loaded: Loaded,
        *,
        snapshots: bool = True,
        update: bool = False,
        reverse_ties: bool = False,
    ) -> None:
        self.loaded = loaded.sound()
        self.program = loaded.program
        self.snapshots = snapshots and not reverse_ties
        self.update = update
        self.reverse_ties = reverse_ties
        self._stored: dict[str, dict[str, str]] = {}
        self._fresh: dict[str, dict[str, str]] = {}

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.program, tracing=True, reverse_ties=self.reverse_ties)

    @cached_property
    def marks(self) -> dict[str, Declaration]:
        """The `supersede` marks of the pack and its bases, by the title that they retire."""
        return {mark.name: mark for mark in self.program.of_kind("supersede")}

    def scenarios(self) -> list[Declaration]:
        return runner.scenarios_of(self.program)

    def is_inherited(self, scenario: Declaration) -> bool:
        return scenario.pack not in (self.loaded.pack.name, LOOSE)

    def mark_of(self, scenario: Declaration) -> Declaration | None:
        """The mark by which a later pack retires this scenario."""
        mark = self.marks.get(scenario.name)
        sees = self.program.symbols.layers[mark.layer].sees if mark else ()
        return mark if mark and scenario.pack != mark.pack and scenario.pack in sees else None

    def run(self, scenario: Declaration) -> Result:
        inherited = self.is_inherited(scenario)
        outcome = runner.run(self.engine, scenario, lenient=inherited)
        if mark := self.mark_of(scenario):
            if not outcome.passed or mark.pack != self.loaded.pack.name:
                return Result(outcome, "superseded", inherited)
            message = f"it is marked as superseded at {mark.place}, but it holds; remove the mark"
            outcome.failures.append(Failure("script", message, scenario.line))
        elif self.snapshots and not inherited and outcome.passed:
            self._snapshot(outcome)
        return Result(outcome, "passed" if outcome.passed else "failed", inherited)

    def _snapshot(self, outcome: Outcome) -> None:
        scenario, trace = outcome.scenario, as_text(outcome.trace)
        if scenario.file not in self._stored:
            self._stored[scenario.file] = snapshots.read(Path(scenario.file))
        stored = self._stored[scenario.file]
        if self.update:
            self._fresh.setdefault(scenario.file, {})[scenario.name.strip()] = trace
        elif stored or scenario.pack != LOOSE:
            outcome.failures += snapshots.compare(
                stored.get(scenario.name.strip()), trace, scenario.line
            )

    def save(self) -> list[Path]:
        """Write the snapshots that changed, dropping those of scenarios that are gone."""
        written = []
        for file, fresh in self._fresh.items():
            stored = snapshots.read(Path(file))
            titles = {s.name.strip() for s in self.scenarios() if s.file == file}
            traces = {name: trace for name, trace in (stored | fresh).items() if name in titles}
            if traces != stored:
                snapshots.write(Path(file), traces)
                written.append(snapshots.location(Path(file)))
        return written
