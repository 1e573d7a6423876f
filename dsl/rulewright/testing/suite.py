"""Runs a pack's scenarios for `rulewright test` and pytest: inherited ones, and snapshots."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rulewright.compiler.program import Declaration
from rulewright.diagnostics import did_you_mean
from rulewright.files import short_path
from rulewright.packs.loader import LOOSE, Loaded
from rulewright.runtime.engine import Engine
from rulewright.runtime.trace import as_text
from rulewright.syntax.tree import quoted
from rulewright.testing import runner, snapshots
from rulewright.testing.director import Failure
from rulewright.testing.runner import Outcome

DRAFT_REASON = "TODO: say why"
"""A mark with this reason retires nothing, so that updating never turns a failure green."""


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
        self.fresh: dict[str, dict[str, str]] = {}
        """When updating: the traces to keep, by file and then by title."""

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.program, tracing=True, reverse_ties=self.reverse_ties)

    @cached_property
    def marks(self) -> dict[str, Declaration]:
        """The `supersede` marks of the pack and its bases, by the title that they retire.

        Titles are compared as `quoted` writes them, with odd spaces made plain.
        """
        return {quoted(mark.name): mark for mark in self.program.of_kind("supersede")}

    def scenarios(self) -> list[Declaration]:
        return self.program.of_kind("scenario")

    def is_inherited(self, scenario: Declaration) -> bool:
        return scenario.pack not in (self.loaded.pack.name, LOOSE)

    def mark_of(self, scenario: Declaration) -> Declaration | None:
        """The mark by which a later pack retires this scenario."""
        mark = self.marks.get(quoted(scenario.name))
        sees = self.program.symbols.layers[mark.layer].sees if mark else ()
        return mark if mark and scenario.pack != mark.pack and scenario.pack in sees else None

    def run(self, scenario: Declaration) -> Result:
        inherited = self.is_inherited(scenario)
        outcome = runner.run(self.engine, scenario, lenient=inherited)
        if mark := self.mark_of(scenario):
            own = mark.pack == self.loaded.pack.name
            if not own or not (outcome.passed or mark.clauses[0].node.value == DRAFT_REASON):
                return Result(outcome, "superseded", inherited)
            where = f"{short_path(mark.file)}:{mark.line}"
            if not outcome.passed:
                message = f"its mark at {where} is a draft; write the reason, or mend the rule"
                outcome.failures.append(Failure("mark", message, scenario.line))
            elif not self._namesake_breaks(scenario):
                message = f"it is marked as superseded at {where}, but it holds; remove the mark"
                outcome.failures.append(Failure("mark", message, scenario.line))
        elif self.snapshots and not inherited and outcome.passed:
            self._snapshot(outcome)
        return Result(outcome, "passed" if outcome.passed else "failed", inherited)

    def _namesake_breaks(self, scenario: Declaration) -> bool:
        """Files can share a title, and one mark then stands for them all."""
        return any(
            not runner.run(self.engine, other, lenient=True).passed
            for other in self.scenarios()
            if other.name == scenario.name and other is not scenario and self.mark_of(other)
        )

    def _snapshot(self, outcome: Outcome) -> None:
        scenario, trace = outcome.scenario, as_text(outcome.trace)
        if scenario.file not in self._stored:
            self._stored[scenario.file] = snapshots.read(Path(scenario.file))
        stored = self._stored[scenario.file]
        if self.update:
            self.fresh.setdefault(scenario.file, {})[scenario.name.strip()] = trace
        elif stored or scenario.pack != LOOSE:
            outcome.failures += snapshots.compare(
                stored.get(scenario.name.strip()), trace, scenario.line
            )

    def titles(self) -> dict[str, list[str]]:
        """The titles of the scenarios in each file."""
        found: dict[str, list[str]] = {}
        for scenario in self.scenarios():
            found.setdefault(scenario.file, []).append(scenario.name.strip())
        return found

    def strays(self, files: Collection[str] | None = None) -> list[Result]:
        """A failure for each snapshot or mark with no scenario, in some files or the whole pack.

        When updating, such snapshots are left for `save` to drop.
        """
        pack, titles = self.loaded.pack, self.titles()
        found = self._stray_marks() if files is None else []
        if files is None:
            files = [str(file) for file in snapshots.sources(pack)]
        for file in sorted(files) if self.snapshots else ():
            gone = [name for name in snapshots.read(Path(file)) if name not in titles.get(file, ())]
            if gone and self.update:
                self.fresh.setdefault(file, {})
                continue
            where = str(snapshots.location(Path(file)))
            for name in gone:
                stray = Declaration("", name, "snapshot", name, pack.name, pack.name, where, 1, 1)
                message = "this snapshot has no scenario; drop it with --update"
                found.append(_failed(stray, Failure("snapshot", message, 1)))
        return found

    def _stray_marks(self) -> list[Result]:
        known = {scenario.name for scenario in self.scenarios() if self.is_inherited(scenario)}
        found, titles = [], set(map(quoted, known))
        for title, mark in self.marks.items():
            if mark.pack == self.loaded.pack.name and title not in titles:
                hint = did_you_mean(mark.name, known, "Correct the title, or remove the mark.")
                message = f"this mark names no scenario of a base pack. {hint}"
                found.append(_failed(mark, Failure("mark", message, mark.line)))
        return found

    def save(self) -> list[Path]:
        """Write the snapshots that changed, dropping those of scenarios that are gone."""
        titles = self.titles()
        return [
            snapshots.location(Path(file))
            for file, fresh in self.fresh.items()
            if snapshots.merge(Path(file), fresh, titles.get(file, ()))
        ]


def _failed(subject: Declaration, failure: Failure) -> Result:
    return Result(Outcome(subject, [failure]), "failed", False)
