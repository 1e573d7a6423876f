"""Whether a pack is ready for play: who approved it, and whether it has changed since."""

from __future__ import annotations

import hashlib
from datetime import UTC, datetime
from typing import NamedTuple

from rulewright.files import composed, read_text, tidy, write_atomically
from rulewright.packs import fixlog, ledger
from rulewright.packs.loader import Loaded, with_bases
from rulewright.packs.manifest import MANIFEST, Pack, require_inside

FORMAT = 1
APPROVAL = "approval.toml"
SHIPPED, APPROVED, IN_REVIEW = "shipped", "approved", "in review"


class Review(NamedTuple):
    status: str
    by: str = ""
    """Who approved it last, even if it has changed since."""
    when: str = ""
    upgraded: str = ""
    """The bundled bases that it was approved on, if their versions have changed since."""

    def __str__(self) -> str:
        if self.status == SHIPPED:
            return "Shipped with Rulewright, and ready for play."
        if self.status == APPROVED:
            since = f" That was on {self.upgraded}, since upgraded." if self.upgraded else ""
            return f"Approved for play by {self.by} on {self.when[:10]}.{since}"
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
    by, when, bundled = (tidy(str(data.get(key, ""))) for key in ("by", "when", "bundled"))
    return Review(found, by, when, "" if bundled == _bundled_bases(pack) else bundled)


def _bundled_bases(pack: Pack) -> str:
    return ", ".join(f"{each.name} {each.version}" for each in with_bases(pack) if each.bundled)


def content_hash(pack: Pack) -> str:
    """Covers the manifest, rules, scenarios, ledger and fix log, of the pack and of its bases.

    Bundled packs are left out, so that an approval outlasts an upgrade. Moving the folder, or a
    checkout that changes line ends or how accents are stored, also leaves it the same.
    """
    entries = []
    for each in (base for base in with_bases(pack) if not base.bundled):
        rows = ledger.files_of(each)
        files = [*each.rule_files(), *each.scenario_files(), *rows, *fixlog.files_of(each)]
        for path in [*each.root.glob(MANIFEST), *files]:
            name = path.relative_to(each.root if path.is_relative_to(each.root) else each.proof)
            entry = f"{each.name}/{name.as_posix()}\0{read_text(path)}\0"
            entries.append(composed(entry).encode(errors="backslashreplace"))
    return "sha256:" + hashlib.sha256(b"".join(sorted(entries))).hexdigest()


def record_approval(pack: Pack, by: str, content: str) -> None:
    keys = {"format": FORMAT, "by": by, "when": now(), "content": content}
    keys["bundled"] = _bundled_bases(pack)
    write_atomically(require_inside(pack.root / APPROVAL, pack.root), fixlog.as_toml(keys))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
