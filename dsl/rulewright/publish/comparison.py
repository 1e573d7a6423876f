"""What an overlay changes: each declaration's before and after, and the odds of its probes."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from rulewright.analysis.diff import OddsChange, odds_changes
from rulewright.compiler.program import Clause, Declaration, Program
from rulewright.packs.loader import Loaded, load
from rulewright.packs.manifest import Pack
from rulewright.publish.blocks import is_change
from rulewright.publish.topics import PROOFS, VOCABULARY, file_name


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
    bases = [_with_probes(base, loaded) for base in reversed(loaded.pack.bases())]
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


def _with_probes(base: Pack, overlay: Loaded) -> Program:
    """The base, with those of the overlay's probes that mean something without the overlay."""
    program, folder = overlay.program, base.proof / "scenarios" / f"({overlay.pack.name})"
    own = [d for d in program.declarations if d.pack == overlay.pack.name]
    homes = {d.file: folder / file_name(overlay, d) for d in own if d.kind == "probe"}
    kept = [
        d
        for d in own
        if d.file in homes and (d.kind == "probe" or (d.is_fixture and d.kind not in PROOFS))
    ]
    with_probes = [Path(d.file) for d in program.of_kind("probe") if d.pack != overlay.pack.name]
    while True:
        texts = {home: _only(program, file, kept) for file, home in homes.items()}
        loaded = load(base, scenarios=[*with_probes, *texts], unsaved=texts)
        wrong = {(Path(e.place.file), e.place.line) for e in loaded.errors}
        sound = [
            d
            for d in kept
            if wrong.isdisjoint((homes[d.file], n) for n in range(d.line, d.last_line + 1))
        ]
        if len(sound) == len(kept):
            return loaded.sound().program
        kept = sound


def _only(program: Program, file: str, declarations: list[Declaration]) -> str:
    """A file with all but these declarations blanked, and without the ids that they cover."""
    here = [d for d in declarations if d.file == file]
    numbers = {n for d in here for n in range(d.line, d.last_line + 1)}
    numbers -= {line for d in here for _, line in d.ids}
    lines = program.sources[file].split("\n")
    return "\n".join(line if n in numbers else "" for n, line in enumerate(lines, 1))
