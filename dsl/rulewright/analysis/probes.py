"""Lends an overlay's probes to its base, so that their odds have a "before"."""

from __future__ import annotations

from pathlib import Path

from rulewright.compiler.program import PROOFS, Declaration, Program
from rulewright.packs.loader import Loaded, load
from rulewright.packs.manifest import Pack


def with_probes(base: Pack, overlay: Loaded) -> Program:
    """The base, with those of the overlay's probes that mean something without the overlay."""
    program, folder = overlay.program, base.proof / "scenarios" / f"({overlay.pack.name})"
    own = [d for d in program.declarations if d.pack == overlay.pack.name]
    files = dict.fromkeys(d.file for d in own if d.kind == "probe")
    homes = {file: folder / f"{i}-{Path(file).name}" for i, file in enumerate(files)}
    kept = [
        d
        for d in own
        if d.file in homes and (d.kind == "probe" or (d.is_fixture and d.kind not in PROOFS))
    ]
    inherited = [Path(d.file) for d in program.of_kind("probe") if d.pack != overlay.pack.name]
    while True:
        texts = {home: _only(program, file, kept) for file, home in homes.items()}
        loaded = load(base, scenarios=[*inherited, *texts], unsaved=texts)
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
