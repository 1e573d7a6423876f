"""Golden traces: one syrupy file for each scenario file, in `__snapshots__` beside it."""

from __future__ import annotations

import difflib
import os
import re
import tempfile
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from pathlib import Path

from rulewright.diagnostics import InputError
from rulewright.files import composed, read_text, write_atomically
from rulewright.locks import locked
from rulewright.packs.manifest import MANIFEST, Pack, owner_of, require_inside
from rulewright.testing.director import Failure

FORMAT = 1
_MOST_BYTES = 50_000_000


def location(scenario_file: Path) -> Path:
    path = scenario_file.parent / "__snapshots__" / f"{scenario_file.stem}.ambr"
    return require_inside(path, scenario_file.parent)


def sources(pack: Pack) -> set[Path]:
    """The rule files that the pack's snapshot files stand for, whether or not they still exist."""
    folders = {file.parent for file in pack.rule_files()}
    for folder, inner, _ in os.walk(require_inside(pack.proof / "scenarios", pack.proof)):
        inner[:] = [n for n in inner if n[0] != "." and not Path(folder, n, MANIFEST).exists()]
        folders.add(Path(folder))
    stored = (path for folder in folders for path in folder.glob("__snapshots__/[!.]*.ambr"))
    files = (path.parents[1] / f"{path.stem}.rules" for path in stored)
    # Syrupy keeps the snapshots of Python tests in the same place.
    return {f for f in files if not f.with_suffix(".py").exists() and owner_of(f) == pack}


def read(scenario_file: Path) -> dict[str, str]:
    from syrupy.extensions.amber.serializer import AmberDataSerializer, MalformedAmberFile

    path = location(scenario_file)
    if not path.exists():
        return {}
    text = composed(read_text(path, _MOST_BYTES))
    advice = "Delete it, then run `rulewright test --update`."
    if (marked := re.match(r"# serializer version: (\d{1,9})", text)) and int(marked[1]) > FORMAT:
        raise InputError(f"{path}: its format is newer than this Rulewright. Upgrade it.")
    if re.search(r"(?m)^<{7} ", text):
        raise InputError(f"{path} holds a merge conflict. {advice}")
    with ExitStack() as stack:
        plain = path
        if path.read_bytes() != text.encode():  # Syrupy reads only plain UTF-8, and from a file.
            plain = Path(stack.enter_context(tempfile.TemporaryDirectory()), "plain")
            plain.write_text(text, "utf-8")
        try:
            found = AmberDataSerializer.read_file(str(plain))
        except MalformedAmberFile:
            raise InputError(f"{path} cannot be read. {advice}") from None
    return {snapshot.name: str(snapshot.data) for snapshot in found}


def as_text(traces: Mapping[str, str]) -> str:
    """What a snapshot file holds. Syrupy writes only to a file, by a name that runs would share."""
    from syrupy.data import Snapshot, SnapshotCollection
    from syrupy.extensions.amber.serializer import AmberDataSerializer

    with tempfile.TemporaryDirectory() as folder:
        collection = SnapshotCollection(location=str(Path(folder, "draft")))
        for name, trace in traces.items():
            collection.add(Snapshot(name=name, data=trace))
        AmberDataSerializer.write_file(collection)
        return Path(collection.location).read_text("utf-8")


def merge(scenario_file: Path, fresh: Mapping[str, str], titles: Collection[str]) -> bool:
    """Store `fresh` over what is there, keeping only `titles`. True if that changed the file."""
    with locked(scenario_file.parent):
        stored = read(scenario_file)
        traces = {name: trace for name, trace in {**stored, **fresh}.items() if name in titles}
        if traces == stored:
            return False
        if traces:
            write_atomically(location(scenario_file), as_text(traces))
        else:
            location(scenario_file).unlink()
        return True


def _lines(trace: str) -> list[str]:
    """Editors add and trim spaces at the ends of lines, so those do not count."""
    return [line.rstrip() for line in trace.split("\n")]


def compare(stored: str | None, trace: str, line: int) -> list[Failure]:
    if stored is not None and _lines(stored) == _lines(trace):
        return []
    if stored is None:
        return [
            Failure(
                "snapshot", "it has no snapshot yet; read its trace, then run with --update", line
            )
        ]
    changes = difflib.unified_diff(_lines(stored), _lines(trace), lineterm="", n=2)
    shown = "\n".join(change for change in list(changes)[2:] if not change.startswith("@@"))
    return [
        Failure(
            "snapshot",
            f"its trace differs from the snapshot (accept it with --update):\n{shown}",
            line,
        )
    ]
