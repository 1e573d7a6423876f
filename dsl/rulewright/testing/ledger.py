"""The status of each requirement, computed from scenarios that were run and can fail."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rulewright.compiler.fingerprint import digest
from rulewright.compiler.program import Declaration
from rulewright.files import short_path
from rulewright.packs.cache import Cache
from rulewright.packs.ledger import COLUMNS, Row, rows_of
from rulewright.packs.loader import Loaded
from rulewright.testing import ledger_baseline
from rulewright.testing.ledger_proofs import Claims, Proof, Prover
from rulewright.testing.mutation import Lab
from rulewright.testing.parallel import Progress, quietly, spread
from rulewright.testing.runner import Outcome

PROVEN = ("verified", "corrected", "duplicate")
STATUSES = (*PROVEN, "not-a-rule", "failing", "unproven", "open")


@dataclass(frozen=True)
class Requirement:
    row: Row
    status: str
    reason: str
    """What its mark says, or why it is failing or unproven."""
    rules: Sequence[Declaration]
    scenarios: Sequence[Declaration]
    proof: Proof | None = None

    @property
    def id(self) -> str:
        return self.row.id

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self.row, name) for name in (*COLUMNS, "pack")} | {
            "status": self.status,
            "reason": self.reason,
            "rules": [{"name": d.key, "file": d.file, "line": d.line} for d in self.rules],
            "scenarios": [scenario.name for scenario in self.scenarios],
            "proof": self.proof and {"mutant": self.proof.change, "scenario": self.proof.scenario},
        }


def requirements(
    loaded: Loaded,
    wanted: Callable[[Row], bool] | None = None,
    progress: Progress = quietly,
    ran: Iterable[Outcome] = (),
) -> list[Requirement]:
    """Every row of the pack and its bases, or those `wanted`, running only what they need.

    The scenarios in `ran` have just been run as `test` runs them, with no snapshot.
    """
    ledger = _Ledger(loaded)
    ledger.failures = {outcome.scenario: _failure(outcome) for outcome in ran}
    rows = list(filter(wanted, ledger.rows))
    ledger.settle({row.id for row in rows}, progress)
    return [ledger.requirement(row) for row in rows]


def _failure(outcome: Outcome) -> str:
    for failure in outcome.failures:
        where = f"{short_path(outcome.scenario.file)}:{failure.line}"
        got = f" (expected {failure.expected}, got {failure.actual})" if failure.expected else ""
        return f'"{outcome.scenario.name}" fails at {where}: {failure.message}{got}'
    return ""


class _Ledger:
    def __init__(self, loaded: Loaded) -> None:
        self.packs = loaded.packs
        self.lab = Lab(loaded)
        self.claims = Claims(self.lab)
        self.rows = rows_of(loaded.packs)
        self.marks = {
            d.name: (d.clauses[0].label, str(d.clauses[0].node.value))
            for d in loaded.program.of_kind("requirement")
        }
        self.failures: dict[Declaration, str] = {}
        self.proofs: dict[str, Proof] = {}

    def mark(self, id_: str) -> tuple[str, str]:
        return self.marks.get(id_, ("", ""))

    def settle(self, ids: set[str], progress: Progress) -> None:
        citing, covering = self.claims.citing, self.claims.covering
        ids = ids | {said for mark, said in map(self.mark, ids) if mark == "duplicate"}
        claimed = [
            row.id
            for row in self.rows
            if citing[row.id] and covering[row.id] and self.mark(row.id)[0] in ("", "corrected")
        ]
        groups = [group for group in self.claims.rivals(claimed) if not ids.isdisjoint(group)]
        needed = {scenario for id_ in ids.union(*groups) for scenario in covering[id_]}
        needed -= self.failures.keys()
        scenarios = [scenario for scenario in self.lab.scenarios if scenario in needed]
        failures = spread(lambda s: _failure(self.lab.run(s)), scenarios, "scenarios", progress)
        self.failures |= dict(zip(scenarios, failures, strict=True))
        self._prove([[id_ for id_ in group if not self.failure(id_)] for group in groups], progress)

    def failure(self, id_: str) -> str:
        return next(filter(None, (self.failures[s] for s in self.claims.covering[id_])), "")

    def _prove(self, groups: list[list[str]], progress: Progress) -> None:
        cache, hints = Cache("syntax"), dict[str, Sequence[str]]()
        for pack in self.packs:  # Under an overlay, most of a base's proofs still hold.
            key = digest("proofs", str(pack.root))
            hints |= ledger_baseline.hints(pack) | (cache.get(key) or {})

        def prove(group: list[str]) -> dict[str, Proof]:
            return Prover(self.lab, self.claims, hints).prove(group)

        for proofs in spread(prove, sorted(groups, key=len, reverse=True), "proofs", progress):
            self.proofs |= proofs
        found = {id_: proof[:2] for id_, proof in self.proofs.items() if proof.mutant}
        cache.put(key, hints | found)

    def requirement(self, row: Row) -> Requirement:
        status, reason = self.status(row.id)
        proof = self.proofs[row.id] if status in ("verified", "corrected") else None
        rules, scenarios = self.claims.citing[row.id], self.claims.covering[row.id]
        return Requirement(row, status, reason, rules, scenarios, proof)

    def status(self, id_: str) -> tuple[str, str]:
        mark, said = self.mark(id_)
        cited, covered = self.claims.citing[id_], self.claims.covering[id_]
        if failure := self.failure(id_):
            return "failing", failure
        if mark == "not-a-rule":
            return mark, said
        if mark == "duplicate":
            return self._duplicate(said)
        if not (cited or covered):
            return (
                ("unproven", "no rule cites it and no scenario covers it") if mark else ("open", "")
            )
        if not (cited and covered):
            return "unproven", "no scenario covers it" if cited else "no rule cites it"
        proof = self.proofs[id_]
        return (mark or "verified", said) if proof.mutant else ("unproven", proof.text)

    def _duplicate(self, original: str) -> tuple[str, str]:
        if self.mark(original)[0] == "duplicate":
            return "unproven", f"it repeats {original}, itself a duplicate; name the original"
        if (status := self.status(original)[0]) in PROVEN:
            return "duplicate", f"it repeats {original}"
        return "unproven", f"it repeats {original}, which is {status}"
