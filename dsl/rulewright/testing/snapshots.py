"""Golden traces: one syrupy file for each scenario file, in `__snapshots__` beside it."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Mapping
from pathlib import Path

from rulewright.diagnostics import InputError
from rulewright.packs.manifest import Pack, owner_of, require_inside
from rulewright.testing.director import Failure


def location(scenario_file: Path) -> Path:
    path = scenario_file.parent / "__snapshots__" / f"{scenario_file.stem}.ambr"
    return require_inside(path, scenario_file.parent)


def sources(pack: Pack) -> set[Path]:
    """The rule files that the pack's snapshot files stand for, whether or not they still exist."""
    stored = {*(pack.proof / "scenarios").rglob("__snapshots__/*.ambr")}
    for folder in {file.parent for file in pack.rule_files()}:
        stored.update(folder.glob("__snapshots__/*.ambr"))
    files = (path.parents[1] / f"{path.stem}.rules" for path in stored)
    # Syrupy keeps the snapshots of Python tests in the same place.
    return {f for f in files if not f.with_suffix(".py").exists() and owner_of(f) == pack}


def read(scenario_file: Path) -> dict[str, str]:
    from syrupy.extensions.amber.serializer import AmberDataSerializer, MalformedAmberFile

    path = location(scenario_file)
    try:
        found = AmberDataSerializer.read_file(str(path))
    except (MalformedAmberFile, UnicodeDecodeError, OSError):
        raise InputError(
            f"{path} cannot be read. Delete it, then run `rulewright test --update`."
        ) from None
    return {snapshot.name: str(snapshot.data) for snapshot in found}


def write(scenario_file: Path, traces: Mapping[str, str]) -> None:
    """Syrupy writes to a temporary file and then renames it."""
    from syrupy.data import Snapshot, SnapshotCollection
    from syrupy.extensions.amber.serializer import AmberDataSerializer

    path = location(scenario_file)
    if not traces:
        path.unlink(missing_ok=True)
        return
    collection = SnapshotCollection(location=str(path))
    for name, trace in traces.items():
        collection.add(Snapshot(name=name, data=trace))
    path.parent.mkdir(exist_ok=True)
    require_inside(Path(f"{path}.tmp"), path.parent)
    AmberDataSerializer.write_file(collection)


def merge(scenario_file: Path, fresh: Mapping[str, str], titles: Collection[str]) -> bool:
    """Store `fresh` over what is there, keeping only `titles`. True if that changed the file."""
    stored = read(scenario_file)
    traces = {name: trace for name, trace in {**stored, **fresh}.items() if name in titles}
    if traces != stored:
        write(scenario_file, traces)
    return traces != stored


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
