"""What an overlay changes: each declaration's before and after, and the odds of its probes."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from rulewright.analysis.diff import OddsChange, odds_changes
from rulewright.analysis.probes import with_probes
from rulewright.compiler.program import PROOFS, Clause, Declaration, Program
from rulewright.packs.loader import Loaded
from rulewright.publish.blocks import is_change
from rulewright.publish.topics import VOCABULARY


@dataclass
class Change:
    declaration: Declaration
    doc_before: str
    before: list[Clause]
    """What gives way, as the base has it."""
    after: list[Clause]
    odds: list[OddsChange] = field(default_factory=list)

    @property
    def label(self) -> str:
        return {"": "New", "remove": "Removed"}.get(self.declaration.verb, "Changed")


@dataclass
class Comparison:
    changes: list[Change]
    odds: list[OddsChange]
    """Odds that changed, but belong to no one change."""
    warnings: list[str]


def compare(loaded: Loaded) -> Comparison:
    bases = [with_probes(base, loaded) for base in reversed(loaded.pack.bases())]
    own = (d for d in loaded.program.declarations if d.layer == loaded.pack.name)
    changes = [_change(loaded.program, bases, d) for d in own if _matters(d)]
    comparison = Comparison(changes, [], [])
    probes = {probe.name: probe for probe in loaded.program.of_kind("probe")}
    for odds in odds_changes(bases[0], loaded.program):
        if odds.problem and not odds.after:
            comparison.warnings.append(f'The probe "{odds.probe}" cannot be played: {odds.problem}')
        elif odds.changed and odds.after:
            home = _home(changes, probes[odds.probe])
            (home.odds if home else comparison.odds).append(odds)
    return comparison


def _matters(declaration: Declaration) -> bool:
    """New vocabulary is no difference in itself."""
    if declaration.kind in PROOFS or not is_change(declaration):
        return False
    if declaration.kind in VOCABULARY and declaration.verb == "extend":
        return any(clause.role != "formula" for clause in declaration.clauses)
    return declaration.kind not in VOCABULARY or bool(declaration.verb)


def _change(program: Program, bases: list[Program], declaration: Declaration) -> Change:
    key = declaration.key
    old = next((base.definitions[key] for base in bases if key in base.definitions), None)
    before = list(old.clauses) if old and declaration.verb != "extend" else []
    if declaration.verb == "amend":
        touched = {_target(clause) for clause in declaration.clauses}
        before = [clause for clause in before if _target(clause) in touched]
    after = [c for c in program.definitions[key].clauses if c.declaration is declaration]
    return Change(declaration, old.doc if old else "", before, after)


def _target(clause: Clause) -> tuple[str, str]:
    return "line" if clause.role == "formula" else clause.role, clause.label


def _home(changes: list[Change], probe: Declaration) -> Change | None:
    """The change that cites what the probe covers, or else the last in a file of the same name."""
    citing = [c for c in changes if set(c.declaration.cites) & set(probe.cites)]
    beside = [c for c in changes if Path(c.declaration.file).name == Path(probe.file).name]
    return next(iter(citing + beside[::-1]), None)
