"""The rows of a pack's ledger, and the check that rules and scenarios name no others."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rulewright.compiler.program import Declaration, Program
from rulewright.diagnostics import Diagnostic, InputError, Place, did_you_mean
from rulewright.files import read_text, tidy
from rulewright.packs import fixlog
from rulewright.packs.manifest import Pack, require_inside

FORMAT = 1
TITLE = f"# rulewright ledger, format {FORMAT}"
COLUMNS = ("id", "book", "chapter", "section", "feature")
ID = re.compile(r'[^\s,:"#]+')
_MOST_SUGGESTIONS = 20


class Row(NamedTuple):
    id: str
    book: str = ""
    chapter: str = ""
    section: str = ""
    feature: str = ""
    pack: str = ""
    file: str = ""
    line: int = 1


def folder_of(pack: Pack) -> Path:
    return require_inside(pack.proof / "ledger", pack.proof)


def files_of(pack: Pack) -> list[Path]:
    return [require_inside(path, pack.proof) for path in sorted(folder_of(pack).glob("[!.]*.tsv"))]


def rows_of(packs: Sequence[Pack]) -> list[Row]:
    """In the order written, bases first. Each fix in force is a row, unless it has one already."""
    rows: list[Row] = []
    for pack in packs:
        for path in files_of(pack):
            rows += read(path, pack.name)
        listed = {row.id for row in rows}
        rows += [
            Row(fix.id, pack.title, "Fix log", fix.said, "Fixes", pack.name, str(fix.file))
            for fix in fixlog.entries(pack)
            if fix.id not in listed and not fix.reverted
        ]
    return rows


def read(path: Path, pack: str) -> Iterator[Row]:
    file = str(path)
    positions: list[int] = []
    for number, line in enumerate(tidy(read_text(path)).split("\n"), 1):
        if line.lstrip('"').startswith("#"):
            found = re.search(r"rulewright ledger, format (\d{1,9})", line)
            if found and int(found[1]) > FORMAT:
                raise InputError(f"{path}:{number}: this format is newer. Upgrade Rulewright.")
        elif line.strip() and not positions:
            positions = _positions(_cells(line), f"{path}:{number}")
        elif line.strip():
            cells = _cells(line)
            id_, book, chapter, section, feature = (
                cells[i] if 0 <= i < len(cells) else "" for i in positions
            )
            yield Row(id_, book, chapter, section, feature, pack, file, number)


def _cells(line: str) -> list[str]:
    quoted = '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], "excel-tab")) if quoted else line.split("\t")
    return [cell.strip() for cell in cells]


def _positions(header: list[str], where: str) -> list[int]:
    names = [name.lower() for name in header]
    if "id" not in names:
        raise InputError(
            f"{where}: a ledger begins with the header `{' '.join(COLUMNS)}`, tab-separated. "
            "To convert another list, move it out of this folder and run `rulewright ledger`."
        )
    return [names.index(name) if name in names else -1 for name in COLUMNS]


def check_ids(program: Program, packs: Sequence[Pack]) -> Iterator[Diagnostic]:
    """A declaration may name the ids of its own pack and of that pack's bases."""
    known: dict[str, Row] = {}
    for row in rows_of(packs):
        if not ID.fullmatch(row.id):
            hint = "An id has no space, comma, colon, quote or `#`. Put tabs between the columns."
            message = f"`{row.id}` cannot be an id."
            yield Diagnostic("bad-ledger", message, Place(row.file, row.line), hint)
        elif (first := known.setdefault(row.id, row)) is not row:
            message = f"The ledger already has `{row.id}`."
            related = (("the first", Place(first.file, first.line)),)
            place = Place(row.file, row.line)
            yield Diagnostic("bad-ledger", message, place, "Rename or remove one.", related)
    unknown = 0
    for declaration in program.declarations:
        sees = program.symbols.layers[declaration.layer].sees
        for id_, line in _named(declaration):
            if id_ in known and known[id_].pack in sees:
                continue
            unknown += 1
            near = (i for i, row in known.items() if row.pack in sees)
            hint = "Add its row to a `.tsv` file in the pack's `ledger` folder."
            hint = did_you_mean(id_, near, hint) if unknown <= _MOST_SUGGESTIONS else hint
            column = program.sources[declaration.file].split("\n")[line - 1].find(id_) + 1 or 1
            place = Place(declaration.file, line, column, column + len(id_))
            yield Diagnostic("unknown-id", f"The ledger has no requirement `{id_}`.", place, hint)


def _named(declaration: Declaration) -> Sequence[tuple[str, int]]:
    if declaration.kind != "requirement":
        return declaration.ids
    originals = (c.node for c in declaration.clauses if c.label == "duplicate")
    return [(declaration.name, declaration.line), *((n.value, n.span[2]) for n in originals)]
