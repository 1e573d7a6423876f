"""The fix log: what was said, how it was read, and when.

A saved fix is one folder of `fixes/`, so that it arrives, whole, in one rename.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.compiler.program import Declaration, Program
from rulewright.diagnostics import InputError
from rulewright.files import tidy
from rulewright.packs.manifest import Pack, parse_toml, require_inside

FORMAT = 1
LOG, CHANGE, REVERTED = "log.toml", "change.rules", "change.rules.reverted"
_KEYS = ("id", "said", "reading", "when", "compiler")


@dataclass(frozen=True)
class Entry:
    id: str
    said: str
    reading: str
    when: str
    compiler: str
    file: Path

    @property
    def change(self) -> Path:
        """Absent for an entry whose rules are in the pack's other files."""
        return self.file.with_name(CHANGE)

    @property
    def reverted(self) -> bool:
        return self.file.with_name(REVERTED).exists() and not self.change.exists()

    def rules(self, program: Program) -> list[Declaration]:
        return [d for d in program.declarations if self.id in d.cites and d.kind != "scenario"]

    def scenarios(self, program: Program) -> list[Declaration]:
        return [d for d in program.of_kind("scenario") if self.id in d.cites]


def folder_of(pack: Pack) -> Path:
    return require_inside(pack.root / "fixes", pack.root)


def files_of(pack: Pack) -> list[Path]:
    folder = folder_of(pack)
    paths = [folder / LOG, *sorted(fix / LOG for fix in folder.glob("[!.]*"))]
    return [require_inside(path, pack.root) for path in paths if os.path.lexists(path)]


def entries(pack: Pack) -> list[Entry]:
    """The pack's own entries, oldest first."""
    found = []
    for path in files_of(pack):
        tables = read_toml(path, FORMAT).get("fix", [])
        if not isinstance(tables, list) or not all(
            isinstance(table, dict) and "id" in table and "said" in table for table in tables
        ):
            raise InputError(f"{path}: each entry is a `[[fix]]` table with an `id` and a `said`.")
        for table in tables:
            id_, said, reading, when, compiler = (tidy(str(table.get(key, ""))) for key in _KEYS)
            found.append(Entry(id_, said, reading, when, compiler, path))
    return found


def read_toml(path: Path, newest: int) -> dict[str, Any]:
    """A file that begins with its `format`."""
    data = parse_toml(path)
    if not isinstance(data.get("format"), int):
        raise InputError(f"{path}: the format is missing. Add the line `format = {newest}`.")
    if data["format"] > newest:
        raise InputError(f"{path}: its format is newer than this Rulewright. Upgrade it.")
    return data


def as_toml(keys: Mapping[str, object]) -> str:
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
    return "".join(lines).replace("\x7f", " ")
