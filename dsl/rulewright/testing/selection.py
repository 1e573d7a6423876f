"""Turns what a user names (packs, files, folders) into loaded packs and their scenarios."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rulewright.compiler.program import Declaration
from rulewright.diagnostics import InputError
from rulewright.packs.loader import Loaded, load
from rulewright.packs.manifest import (
    MANIFEST,
    Pack,
    find_pack,
    owner_of,
    require_inside,
    rule_files_in,
)


@dataclass(frozen=True)
class Selection:
    loaded: Loaded
    files: frozenset[str] | None
    """None for the whole pack."""

    def includes(self, declaration: Declaration) -> bool:
        return self.files is None or declaration.file in self.files

    def folders(self) -> set[Path]:
        """Where the files that decide its results are."""
        packs = {folder for pack in self.loaded.packs for folder in (pack.root, pack.proof)}
        others = {Path(file).parent for file in self.loaded.program.sources}
        return {folder for folder in packs | others if folder.is_dir()}


def select(targets: Sequence[str], against: str | None = None) -> list[Selection]:
    """A file of a pack runs with that pack. Any other file runs on top of the pack `against`."""
    selections: list[Selection] = []
    files: dict[Pack, list[Path]] = {}
    chosen = find_pack(against) if against else None
    for target in targets or [against or "."]:
        path = Path(target)
        inside = (
            path.is_dir()
            and not (path / MANIFEST).exists()
            and (owner_of(path) or chosen or owner_of(path / "_"))
        )
        if path.is_file() and path.name != MANIFEST:
            home = owner_of(path.parent / "_")
            found = [
                (require_inside(path, home.proof) if home and not home.bundled else path).resolve()
            ]
        elif inside and targets:
            found = rule_files_in(path.resolve())
        elif path.suffix == ".rules":
            raise InputError(f"{target} does not exist. Check its path.")
        else:
            selections.append(Selection(load(target), None))
            continue
        for file in found:
            if not (pack := chosen or owner_of(file)):
                raise InputError(
                    f"{target} is in no pack. Say what it runs against, as in `--pack srd5`."
                )
            files.setdefault(pack, []).append(file)
    return selections + [_some(pack, paths) for pack, paths in files.items()]


def _some(pack: Pack, paths: list[Path]) -> Selection:
    family = {pack.root}
    waiting = [pack]
    while waiting:
        bases = [base for base in waiting.pop().bases() if base.root not in family]
        family |= {base.root for base in bases}
        waiting += bases
    loose = [path for path in paths if not (owner := owner_of(path)) or owner.root not in family]
    return Selection(load(pack, loose=loose, scenarios=paths), frozenset(map(str, paths)))
