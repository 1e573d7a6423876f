"""Parsed and compiled files, kept as JSON in the user's cache folder. It is safe to delete."""

from __future__ import annotations

import json
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from rulewright.compiler.fingerprint import digest
from rulewright.files import write_atomically

_UNUSED_SECONDS = 30 * 24 * 3600


@cache
def version(stage: str) -> str:
    """Changes with any change to the code of that stage, `syntax` or `compiler`."""
    package = Path(__file__).parents[1]
    sources = sorted(p for part in {"syntax", stage} for p in (package / part).glob("*.*"))
    return digest(*(p.read_text("utf-8") for p in [*sources, package / "limits.py"]))


class Cache:
    """Any trouble with it counts as a miss: each entry carries a checksum."""

    def __init__(self, stage: str) -> None:
        from platformdirs import user_cache_path

        root = os.environ.get("RULEWRIGHT_CACHE") or user_cache_path("rulewright")
        self.folder = Path(root) / f"{stage}-{version(stage)}"
        self.stage = stage

    def get(self, key: str) -> Any:
        try:
            checksum, _, text = (self.folder / key).read_text("utf-8").partition("\n")
            return json.loads(text) if checksum == digest(key, text) else None
        except (OSError, ValueError):
            return None

    def put(self, key: str, data: Any) -> None:
        text = json.dumps(data, separators=(",", ":"))
        with suppress(OSError):
            if not self.folder.is_dir():
                self._drop_old_versions()
            write_atomically(self.folder / key, f"{digest(key, text)}\n{text}")

    def _drop_old_versions(self) -> None:
        for folder in self.folder.parent.glob(f"{self.stage}-*"):
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
