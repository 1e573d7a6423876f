"""Turns an author's list of requirements into a ledger file, keeping ids from the last import.

A ledger holds no copied text, so a row that brought no id is known again by its `fingerprint`:
a digest of its words, then a short digest of each, which tells a rewording from a new row.
"""

from __future__ import annotations

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from rulewright.compiler.fingerprint import digest
from rulewright.diagnostics import InputError
from rulewright.files import read_text, tidy, write_atomically
from rulewright.locks import locked
from rulewright.packs import ledger
from rulewright.packs.ledger import Row
from rulewright.packs.loader import with_bases
from rulewright.packs.manifest import Pack, require_inside
from rulewright.testing import ledger_sources
from rulewright.testing.ledger_sources import Item

_ALIKE = 0.6
_MOST_WORDS = 24


class Imported(NamedTuple):
    path: Path
    items: list[Item]
    """Each with its id."""
    added: list[str]
    left_over: list[str]
    """Rows that the list no longer has. They stay, because rules may cite them."""


def import_list(pack: Pack, source: Path, name: str = "") -> Imported:
    name = _slug(name or source.stem)
    path = require_inside(ledger.folder_of(pack) / f"{name}.tsv", pack.proof)
    if source.resolve().parent == path.resolve().parent and source.suffix == ".tsv":
        raise InputError(f"{source} is inside the ledger already. Move it out, then import it.")
    items = ledger_sources.read(source)
    with locked(path.parent):
        return _merge(pack, source, items, path)


def _merge(pack: Pack, source: Path, items: list[Item], path: Path) -> Imported:
    rows = ledger.rows_of(with_bases(pack))
    old = {row.id: row for row in rows if row.file == str(path)}
    _check_given(items, source, {row.id: row for row in rows if row.id not in old})
    prints = _stored_fingerprints(path)
    items = _recognised(items, old, prints)
    items = _numbered(items, path.stem, {row.id for row in rows})
    ids = {item.id for item in items}
    left_over = [row for row in old.values() if row.id not in ids]
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerows([[ledger.TITLE], [*ledger.COLUMNS, "fingerprint"]])
    writer.writerows([*item[1:6], _fingerprint(item.text)] for item in items)
    writer.writerows([*row[:5], prints.get(row.id, "")] for row in left_over)
    write_atomically(path, text.getvalue())
    added = [item.id for item in items if item.id not in old]
    return Imported(path, items, added, [row.id for row in left_over])


def _slug(text: str) -> str:
    return "-".join(re.findall(r"\w+", text.lower())[:5]) or "list"


def _fingerprint(text: str) -> str:
    words = re.findall(r"\w+", text.lower())
    sketch = "".join(sorted({digest(word)[:3] for word in words})[:_MOST_WORDS])
    return f"{digest(*words)[:8]}-{sketch}" if words else ""


def _likeness(a: str, b: str) -> float:
    first, second = (set(re.findall("...", each.partition("-")[2])) for each in (a, b))
    return len(first & second) / max(len(first), len(second), 1)


def _stored_fingerprints(path: Path) -> dict[str, str]:
    lines = tidy(read_text(path)).split("\n") if path.exists() else []
    return {cells[0]: cells[-1] for line in lines if len(cells := line.split("\t")) > 5}


def _check_given(items: Iterable[Item], source: Path, others: dict[str, Row]) -> None:
    lines: dict[str, int] = {}
    for item in (item for item in items if item.id):
        where = f"{source}:{item.line}: `{item.id}`"
        if not ledger.ID.fullmatch(item.id):
            raise InputError(f'{where} cannot be an id. Take out any space, comma, colon, " or #.')
        if item.id in lines:
            raise InputError(f"{where} is also on line {lines[item.id]}. Give each row its own id.")
        if row := others.get(item.id):
            raise InputError(
                f"{where} is already in {row.file}. Rename it, or update that file with `--name`."
            )
        lines[item.id] = item.line


def _recognised(items: Sequence[Item], old: dict[str, Row], prints: dict[str, str]) -> list[Item]:
    """The same words in the same place, then anywhere, then similar words in the same place."""
    found = list(items)
    given = {item.id for item in items}
    free = {id_: row for id_, row in old.items() if prints.get(id_) and id_ not in given}
    new = {i: _fingerprint(item.text) for i, item in enumerate(items) if not item.id}

    def claim(position: int, id_: str) -> None:
        found[position] = found[position]._replace(id=id_)
        del free[id_], new[position]

    for depth in (4, 0):
        same: dict[object, list[str]] = defaultdict(list)
        for row in free.values():
            same[prints[row.id], row[1 : 1 + depth]].append(row.id)
        for i, fingerprint in list(new.items()):
            if ids := same[fingerprint, items[i][2 : 2 + depth]]:
                claim(i, ids.pop(0))
    pairs = [
        (-_likeness(fingerprint, prints[row.id]), i, row.id)
        for i, fingerprint in new.items()
        for row in free.values()
        if row[1:5] == items[i][2:6]
    ]
    for unlikeness, i, id_ in sorted(pairs):
        if -unlikeness >= _ALIKE and i in new and id_ in free:
            claim(i, id_)
    return found


def _numbered(items: Sequence[Item], name: str, taken: set[str]) -> list[Item]:
    """A new row takes the next number under its heading."""
    highest = Counter[str]()
    for id_ in taken | {item.id for item in items}:
        stem, _, number = id_.rpartition(".")
        highest[stem] = max(highest[stem], int(number[:9]) if number.isdecimal() else 0)
    numbered = []
    for item in items:
        if not item.id:
            heading = item.section or item.chapter or item.feature
            stem = f"{name}.{_slug(heading)}" if heading else name
            highest[stem] += 1
            item = item._replace(id=f"{stem}.{highest[stem]}")
        numbered.append(item)
    return numbered
