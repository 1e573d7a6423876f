"""Makes runs take turns at reading, changing and writing the files of a folder."""

from __future__ import annotations

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rulewright.diagnostics import InputError
from rulewright.files import making

_PATIENCE = 600
"""In seconds."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder, making it if need be. The lock leaves no file there, and dies with us."""
    with making(folder), ExitStack() as held:
        deadline = time.monotonic() + _PATIENCE
        take: Callable[[Path, ExitStack], bool] = _by_the_system
        while True:
            try:
                if take(folder, held):
                    break
            except OSError:
                if take is _by_sqlite:
                    raise
                take = _by_sqlite
            if time.monotonic() > deadline:
                raise InputError(f"Another run is writing to {folder}. Let it end, and try again.")
            time.sleep(0.05)
        yield


def _by_the_system(folder: Path, held: ExitStack) -> bool:
    if sys.platform == "win32":
        raise OSError("a folder cannot be locked")
    import fcntl

    with ExitStack() as opened:
        descriptor = os.open(folder, os.O_RDONLY)
        opened.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        held.push(opened.pop_all())
    return True


def _by_sqlite(folder: Path, held: ExitStack) -> bool:
    """Windows and some network drives cannot lock a folder, so a file of the user's stands in."""
    import sqlite3

    from platformdirs import user_state_path

    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]
    path = user_state_path("rulewright", ensure_exists=True) / f"{name}.lock"
    with ExitStack() as opened:
        try:
            database = sqlite3.connect(path, timeout=0, isolation_level=None)
            opened.callback(database.close)
            database.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                return False
            raise InputError(f"{path} cannot be locked: {error}. Delete it.") from None
        held.push(opened.pop_all())
    return True
