"""Saving, reverting and approving. Each takes the pack's lock, and ends in a single rename."""

from __future__ import annotations

import shutil
import textwrap
from pathlib import Path

from rulewright.diagnostics import InputError, did_you_mean
from rulewright.files import short_path, write_together
from rulewright.fixes.checking import Checked, told
from rulewright.fixes.proposals import Proposal, printable
from rulewright.locks import locked
from rulewright.packs import fixlog, status
from rulewright.packs.loader import Loaded, load
from rulewright.packs.manifest import MANIFEST, Pack, read_manifest
from rulewright.testing import snapshots, superseded
from rulewright.testing.checks import check
from rulewright.testing.scaffold import manifest_text
from rulewright.testing.suite import Suite


class Stale(InputError):
    """The pack is no longer what was read."""


def save(proposal: Proposal) -> Path:
    """Write a compiled proposal, and give its folder."""
    pack, fix, request = proposal.pack, proposal.checked, proposal.request
    if fix is None:
        raise InputError("Only a fix that has compiled can be saved.")
    with locked(pack.root):
        _require_unchanged(pack, proposal.content)
        staging = fixlog.folder_of(pack) / ".saving"
        if staging.is_symlink():
            staging.unlink()
        shutil.rmtree(staging, ignore_errors=True)  # Left by a save that was killed.
        entry = {"id": request.id, "said": request.said, "reading": fix.reading}
        entry |= {"when": status.now(), "compiler": fix.compiler}
        log = f"format = {fixlog.FORMAT}\n\n[[fix]]\n{fixlog.as_toml(entry)}"
        change = staging / fixlog.CHANGE
        texts = {staging / fixlog.LOG: log, change: _source(fix, request.id)}
        if fix.traces:
            texts[snapshots.location(change)] = snapshots.as_text(fix.traces)
        if not (pack.root / MANIFEST).exists():
            texts[pack.root / MANIFEST] = manifest_text(pack)
        write_together(texts)
        staging.rename(proposal.folder)
    return proposal.folder


def _source(fix: Checked, id_: str) -> str:
    marks = [superseded.mark_text(title, f"Changed by {id_}.") for title in fix.superseded]
    return "\n\n".join([fix.change, fix.scenario, *marks]) + "\n"


def _require_unchanged(pack: Pack, content: str) -> None:
    if status.content_hash(pack) != content:
        raise Stale(f"{pack.name} has changed since you read it. Nothing was written: look again.")


def revert(pack: Pack, which: str) -> fixlog.Entry:
    """Take a fix out of force, by its id or number. Its entry and its text stay in the log."""
    _require_own(pack)
    with locked(pack.root):
        fixes = [fix for fix in fixlog.entries(pack) if fix.change.exists()]
        found = next((f for f in fixes if which in (f.id, f.id.rpartition(".")[2])), None)
        if found is None:
            hint = did_you_mean(which, (fix.id for fix in fixes), "`--log` lists the fixes.")
            raise InputError(f"{pack.name} has no fix `{which}` that can be reverted. {hint}")
        rest = load(pack, unsaved={found.change: ""})
        if rest.errors and not load(pack).errors:
            error = rest.errors[0]
            where = f"{short_path(error.place.file)}:{error.place.line}"
            raise InputError(f"{where} depends on {found.id}: {error.message} Change that first.")
        found.change.rename(found.change.with_name(fixlog.REVERTED))
    return found


def objections(loaded: Loaded) -> list[str]:
    """Whatever stands in the way of approval: findings of `check`, and failing scenarios."""
    found = [
        f"{Path(d.place.file).name}:{d.place.line}: {d.severity}: {d.message}"
        for d in check(loaded)
    ]
    if loaded.errors:
        return found
    suite = Suite(loaded, snapshots=False)
    results = [*map(suite.run, suite.scenarios()), *suite.strays()]
    failed = (result.outcome for result in results if result.status == "failed")
    found += [f"“{each.scenario.name}” fails: {told(each.failures[0])}" for each in failed]
    return found if results else [*found, "It has no scenario, so nothing shows that it works."]


def approve(pack: Pack, by: str, content: str | None = None) -> list[str]:
    """Approve it, or give the objections. `content` is the hash of what the approver read."""
    _require_own(pack)
    if not (by := textwrap.shorten(printable(by), 200)):
        raise InputError("An approval needs a name. Say who gives it.")
    with locked(pack.root):
        content = content or status.content_hash(pack)
        _require_unchanged(pack, content)
        if not (found := objections(load(read_manifest(pack.root)))):
            _require_unchanged(pack, content)
            status.record_approval(pack, by, content)
    return found


def _require_own(pack: Pack) -> None:
    if pack.bundled:
        raise InputError(f"{pack.name} is shipped as it is. Name your own overlay on it.")
