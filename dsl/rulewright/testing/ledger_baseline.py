"""The committed record of what is proven and by which mutant, and the gate that holds to it."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rulewright.diagnostics import InputError
from rulewright.files import read_text, write_atomically
from rulewright.locks import locked
from rulewright.packs.ledger import folder_of
from rulewright.packs.manifest import Pack, require_inside

if TYPE_CHECKING:
    from rulewright.testing.ledger import Requirement

FORMAT = 1
_MOST_BYTES = 50_000_000
Baseline = dict[str, list[str]]
"""By id: its status, its mutant's key and the title of the scenario that kills that mutant."""


def location(pack: Pack) -> Path:
    return require_inside(folder_of(pack) / "baseline.json", pack.proof)


def read(pack: Pack) -> Baseline:
    path = location(pack)
    if not path.exists():
        return {}
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        data = json.loads(read_text(path, _MOST_BYTES))
        if data["format"] > FORMAT:
            raise InputError(f"{path}: format {data['format']} is newer. Upgrade Rulewright.")
        return {i: [str(a), str(b), str(c)] for i, (a, b, c) in data["proven"].items()}
    raise InputError(
        f"{path} cannot be read. Restore it, or delete it and run `requirements --update-baseline`."
    )


def hints(pack: Pack) -> dict[str, Sequence[str]]:
    """Only the gate needs a sound baseline."""
    try:
        return {id_: record[1:] for id_, record in read(pack).items()}
    except InputError:
        return {}


def update(pack: Pack, found: Sequence[Requirement], in_scope: Callable[[str], bool]) -> Path:
    """One line for each id, so that changes merge and can be reviewed."""
    with locked(folder_of(pack)):
        proven = {id_: record for id_, record in read(pack).items() if not in_scope(id_)}
        for each in found:
            if each.proof or each.status == "duplicate":
                proven[each.id] = [each.status, *(each.proof[:2] if each.proof else ("", ""))]
        lines = (f"{json.dumps(id_)}: {json.dumps(proven[id_])}" for id_ in sorted(proven))
        text = f'{{"format": {FORMAT}, "proven": {{\n' + ",\n".join(lines) + "\n}}\n"
        write_atomically(location(pack), text)
    return location(pack)


def breaches(
    pack: Pack, found: Sequence[Requirement], in_scope: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """Each id that fails the gate, and why."""
    baseline = {id_: record[0] for id_, record in read(pack).items() if in_scope(id_)}
    for each in found:
        was = baseline.pop(each.id, "")
        if each.status in ("failing", "unproven"):
            yield each.id, f"{each.status}: {each.reason}"
        elif was and each.status in ("open", "not-a-rule"):
            yield each.id, f"the baseline records it as {was}, but it is {each.status}"
    for id_, was in baseline.items():
        yield id_, f"the baseline records it as {was}, but it has left the ledger"
