"""Whether a pack is ready for play: who approved it, and whether it has changed since."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import NamedTuple

from rulewright.diagnostics import InputError
from rulewright.files import read_text, write_atomically
from rulewright.packs import fixlog, ledger
from rulewright.packs.loader import Loaded, with_bases
from rulewright.packs.manifest import MANIFEST, Pack, require_inside

FORMAT = 1
APPROVAL = "approval.toml"
SHIPPED, APPROVED, IN_REVIEW = "shipped", "approved", "in review"
_PATIENCE = 120


class Review(NamedTuple):
    status: str
    by: str = ""
    """Who approved it last, even if it has changed since."""
    when: str = ""

    def __str__(self) -> str:
        if self.status == SHIPPED:
            return "Shipped with Rulewright, and ready for play."
        if self.status == APPROVED:
            return f"Approved for play by {self.by} on {self.when[:10]}."
        if self.by:
            return (
                f"Back in review: it has changed since {self.by} approved it on {self.when[:10]}."
            )
        return "In review: nobody has approved it yet."


def status(loaded: Loaded) -> str:
    return review(loaded.pack).status


def review(pack: Pack) -> Review:
    path = require_inside(pack.root / APPROVAL, pack.root)
    if pack.bundled or not path.exists():
        return Review(SHIPPED if pack.bundled else IN_REVIEW)
    data = fixlog.read_toml(path, FORMAT)
    found = APPROVED if data.get("content") == content_hash(pack) else IN_REVIEW
    return Review(found, str(data.get("by", "")), str(data.get("when", "")))


def content_hash(pack: Pack) -> str:
    """Covers the manifest, rules, scenarios, ledger and fix log, of the pack and of its bases.

    Moving the folder, or a checkout that changes line ends, leaves it the same.
    """
    summary = hashlib.sha256()
    for each in with_bases(pack):
        rows = sorted(ledger.folder_of(each).glob("[!.]*.tsv"))
        files = [*each.rule_files(), *each.scenario_files(), *rows, *fixlog.files_of(each)]
        for path in [*each.root.glob(MANIFEST), *files]:
            name = path.relative_to(each.root if path.is_relative_to(each.root) else each.proof)
            summary.update(f"{each.name}/{name.as_posix()}\0{read_text(path)}\0".encode())
    return f"sha256:{summary.hexdigest()}"


def record_approval(pack: Pack, by: str, content: str) -> None:
    keys = {"format": FORMAT, "by": by, "when": now(), "content": content}
    write_atomically(require_inside(pack.root / APPROVAL, pack.root), fixlog.as_toml(keys))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


@contextmanager
def locked(pack: Pack) -> Iterator[None]:
    """One writer at a time. SQLite's lock works on every system, and dies with its process."""
    path = require_inside(pack.root / ".lock", pack.root)
    try:
        with closing(sqlite3.connect(path, _PATIENCE, isolation_level=None)) as lock:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
            yield
    except sqlite3.Error as error:
        raise InputError(
            f"{path} cannot be locked: {error}. If no other save is running, delete it."
        ) from None
