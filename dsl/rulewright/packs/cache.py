"""Parsed and compiled files, as compressed JSON in the user's cache folder. Safe to delete."""

from __future__ import annotations

import json
import os
import re
import shutil
import time
import zlib
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from rulewright.compiler.fingerprint import digest
from rulewright.diagnostics import InputError
from rulewright.files import read_bytes, write_atomically

MOST_BYTES = 256_000_000
_BLOCK = 4096
_UNUSED_SECONDS = 30 * 24 * 3600
_PRUNING_SECONDS = 300
_OURS = re.compile(r"(syntax|compiler)-[0-9a-f]{32}")


@cache
def version(stage: str) -> str:
    """Changes with any change to the code of that stage, `syntax` or `compiler`."""
    package = Path(__file__).parents[1]
    found = (p for part in {"syntax", stage} for p in (package / part).iterdir())
    sources = sorted(p for p in found if p.suffix in (".py", ".tx"))
    return digest(*(p.read_text("utf-8") for p in [*sources, package / "limits.py"]))


class Cache:
    """Any trouble with it counts as a miss: each entry carries a checksum."""

    def __init__(self, stage: str) -> None:
        from platformdirs import user_cache_path

        self.root = Path(os.environ.get("RULEWRIGHT_CACHE") or user_cache_path("rulewright"))
        self.folder = self.root / f"{stage}-{version(stage)}"

    def get(self, key: str) -> Any:
        path = self.folder / key
        try:
            checksum, _, packed = read_bytes(path, path.stat().st_size).partition(b"\n")
        except (InputError, OSError):
            return None
        if checksum != _checksum(key, packed):
            return None
        with suppress(OSError):
            os.utime(path)  # Pruning keeps what was used last.
        return json.loads(zlib.decompress(packed))

    def put(self, key: str, data: Any) -> None:
        path = self.folder / key
        packed = zlib.compress(json.dumps(data, separators=(",", ":")).encode(), level=1)
        with suppress(InputError, OSError):
            if self.folder.is_file():
                self.folder.unlink()
            if os.path.lexists(path) and (path.is_symlink() or not path.is_file()):
                _remove(path)
            self._prune_if_due()
            write_atomically(path, _checksum(key, packed) + b"\n" + packed, durable=False)

    def _prune_if_due(self) -> None:
        stamp = self.folder / "pruned"
        if not stamp.exists() or abs(time.time() - stamp.stat().st_mtime) > _PRUNING_SECONDS:
            prune(self.root)
            self.folder.mkdir(parents=True, exist_ok=True)
            stamp.touch()


def _checksum(key: str, packed: bytes) -> bytes:
    return sha256(key.encode() + packed).hexdigest().encode()


def prune(root: Path) -> None:
    """Keep the entries used last, of any version, as far as `MOST_BYTES` and a month back."""
    folders = [f for f in root.glob("*-*") if _OURS.fullmatch(f.name) and not f.is_symlink()]
    entries = []
    for path in (path for folder in folders for path in folder.glob("*")):
        with suppress(OSError):
            status = path.lstat()
            entries.append((status.st_mtime, status.st_size + _BLOCK, path))
    room, oldest = MOST_BYTES, time.time() - _UNUSED_SECONDS
    for used, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0 or used < oldest:
            _remove(path)
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _remove(path: Path) -> None:
    try:
        path.unlink()
    except OSError:
        shutil.rmtree(path, ignore_errors=True)
