"""The packs that a workbench shows, and what it shows of each."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rulewright.analysis.english import plain_reading, title_of
from rulewright.compiler.program import Program
from rulewright.diagnostics import InputError
from rulewright.fixes.phrasebook import Phrasebook
from rulewright.packs import fixlog
from rulewright.packs.loader import load
from rulewright.packs.manifest import BUNDLE, MANIFEST, Pack, bundled_names, read_manifest
from rulewright.packs.status import content_hash, review
from rulewright.testing.checks import CHECKS, check

_DEPTHS = ("", "[!.]*/", "[!.]*/[!.]*/")


class Shelf:
    """A pack's key is a bundled name, or `./` and its folder. No other path is ever opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def roots(self) -> dict[str, Path]:
        manifests = (path for depth in _DEPTHS for path in self.folder.glob(depth + MANIFEST))
        own = sorted({path.parent.resolve() for path in manifests})
        inside = (r for r in own if r.is_relative_to(self.folder) and r.parent != BUNDLE / "packs")
        bundled = {name: BUNDLE / "packs" / name for name in bundled_names()}
        return {self.key(root): root for root in inside} | bundled

    def key(self, root: Path) -> str:
        return f"./{root.relative_to(self.folder).as_posix()}"

    def pack(self, key: str) -> Pack:
        if key not in (roots := self.roots()):
            raise InputError(f"There is no ruleset `{key}` here. Pick one from the list.")
        return read_manifest(roots[key])

    def listing(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for key, root in self.roots().items():
            try:
                pack = read_manifest(root)
                rows.append({"key": key, "pack": pack, "review": review(pack)})
            except InputError as error:
                rows.append({"key": key, "problem": str(error)})
        return rows


def overview(pack: Pack) -> dict[str, Any]:
    content = content_hash(pack)
    loaded = load(pack)
    program, findings = loaded.program, check(loaded)
    sound = not loaded.errors
    return {
        "pack": pack,
        "program": program,
        "review": review(pack),
        "content": content,
        "findings": findings,
        "clear": [
            t for code, t in CHECKS.items() if sound and all(f.code != code for f in findings)
        ],
        "actions": _read(program, "event action") if sound else [],
        "conditions": _read(program, "kind condition") if sound else [],
        "fixes": fixlog.entries(pack),
        "examples": Phrasebook(loaded.packs).examples(),
    }


def _read(program: Program, kind: str) -> list[tuple[str, str, str]]:
    """The title, description and plain reading of each action, or each entry of a kind."""
    symbols = program.symbols
    return sorted(
        (title_of(shape.name), found.doc, plain_reading(program, found.clauses))
        for key, shape in symbols.shapes.items()
        if shape.sort in ("action", "entry") and symbols.is_a(key, kind)
        if (found := program.definitions.get(key))
        if not (found.removed or found.original.is_fixture)
    )
