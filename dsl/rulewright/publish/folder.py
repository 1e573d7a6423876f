"""Puts a site in a folder. It touches only the files that an earlier build put there."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from rulewright.diagnostics import InputError
from rulewright.files import DRAFT, read_text, write_atomically, write_together
from rulewright.locks import locked

RECORD = ".rulewright-site"
FORMAT = 1


def owned(folder: Path) -> set[str]:
    """The files of the site that is there now. Any other folder must be empty, or not exist."""
    advice = "Choose a new or empty folder with `--out`."
    if folder.is_symlink():  # A stranger's pack may come with a `site` that leads elsewhere.
        raise InputError(f"{folder} is a link. {advice}")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. {advice}")
    if not (folder / RECORD).exists():
        names = [path.name for path in folder.glob("*") if not path.name.startswith(DRAFT)]
        if names and RECORD not in names:  # Another build may have just begun.
            raise InputError(f"{folder} holds files that `rulewright docs` did not write. {advice}")
        return set()
    try:
        record = json.loads(read_text(folder / RECORD))
        if record["format"] > FORMAT:
            raise InputError(f"{folder} was built by a newer Rulewright. Upgrade it. {advice}")
        return {name for name in record["files"] if _is_inside(folder, name)}
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{folder / RECORD} is damaged. {advice}") from None


def _is_inside(folder: Path, name: str) -> bool:
    return Path(os.path.realpath(folder / name)).is_relative_to(folder.resolve())


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """A full disk leaves the old site as it was."""
    with locked(folder):
        _write(folder, files)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    before = owned(folder)
    for name in sorted(files.keys() - before):
        if (folder / name).exists() or not _is_inside(folder, name):
            raise InputError(f"{folder / name} is not from an earlier build. Move it away.")
    _record(folder, before | files.keys())  # So that an interrupted build can be run again.
    wanted = {folder / name: content for name, content in files.items()}
    changed = {p: new for p, new in wanted.items() if not (p.is_file() and p.read_bytes() == new)}
    write_together(changed, durable=False)
    for name in before - files.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    _record(folder, files)


def _record(folder: Path, names: Iterable[str]) -> None:
    record = {"format": FORMAT, "files": sorted(names)}
    write_atomically(folder / RECORD, json.dumps(record, indent=0) + "\n")
