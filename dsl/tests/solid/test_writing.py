"""A full disk, Ctrl-C or a second run leaves nothing half written, and loses nothing."""

import errno
import json
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rulewright import locks
from rulewright.cli.table.terminal import _KeptIfPossible
from rulewright.diagnostics import InputError
from rulewright.packs.manifest import BUNDLE, find_pack
from rulewright.publish import folder
from rulewright.testing import snapshots
from rulewright.testing.ledger_import import import_list
from rulewright.testing.scaffold import start_pack

FIX = ["fix", "skirmish", "give Morale Check a WIL save", "--yes", "--offline"]
WRITERS = {
    "new": ["new", "deep/fresh"],
    "import": ["import", "open5e", BUNDLE / "examples/creatures/bog_drake.json", "--out", "drakes"],
    "update": ["test", "skirmish", "--update"],
    "junit": ["test", "skirmish", "--no-snapshots", "--junit", "reports/junit.xml"],
    "fmt": ["fmt", "skirmish"],
    "fix": FIX,
    "fix into": [*FIX, "--into", "table"],
    "approve": ["approve", "skirmish", "--by", "Sam"],
    "ledger": ["ledger", "skirmish", "list.md"],
    "baseline": ["requirements", "skirmish", "--update-baseline"],
}
FULL = OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(("failure", "status"), [(FULL, 2), (KeyboardInterrupt(), 130)])
@pytest.mark.parametrize("command", WRITERS.values(), ids=list(WRITERS))
def test_a_failure_at_any_file_changes_nothing(
    cli, skirmish, tmp_path, contents, monkeypatch, command, failure, status
):
    (tmp_path / "list.md").write_text("- Armour stops harm\n")
    shutil.rmtree(skirmish / "scenarios/__snapshots__")
    for file in skirmish.rglob("*.rules"):
        file.write_text(file.read_text() + "\n\n")
    before = contents(tmp_path)
    for room in range(9):
        left = iter(range(room))

        def fsync(_, left=left):
            if next(left, None) is None:
                raise failure

        monkeypatch.setattr(os, "fsync", fsync)
        result = cli(*command)
        if result.exit_code == 0:
            break
        assert result.exit_code == status
        assert ("cannot be written: No space left" in result.stderr) == (failure is FULL)
        assert contents(tmp_path) == before
    assert room and result.exit_code == 0


def test_a_full_disk_leaves_the_old_site(tmp_path, contents, monkeypatch):
    folder.write(tmp_path, {"a.html": b"old", "b.html": b"old"})
    before, opening = contents(tmp_path), Path.open

    def fill(path, mode="r", *rest):
        if path.parent.name == "new" and mode == "xb":
            raise FULL
        return opening(path, mode, *rest)

    monkeypatch.setattr(Path, "open", fill)
    with pytest.raises(InputError, match="No space left"):
        folder.write(tmp_path, {"a.html": b"new", "new/c.html": b"new"})
    assert contents(tmp_path) | {folder.RECORD: b""} == before | {folder.RECORD: b""}


def test_a_history_that_cannot_be_kept_does_not_end_the_game(tmp_path):
    history = _KeptIfPossible(tmp_path / "gone" / "history")
    history.append_string("help")
    assert history.get_strings() == ["help"]


def at_once(work, count=6):
    """What each of several simultaneous calls raised, or None."""
    gate = threading.Barrier(count)
    with ThreadPoolExecutor(count) as pool:
        tries = [pool.submit(lambda n: (gate.wait(), work(n)), n) for n in range(count)]
    return [each.exception() for each in tries]


@pytest.mark.parametrize("lockable", [True, False])
def test_updates_at_once_keep_each_others_snapshots(tmp_path, monkeypatch, lockable):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    if not lockable:
        monkeypatch.setattr(locks, "_by_the_system", refuse)
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    file, titles = tmp_path / "a.rules", list("012345")
    assert not any(at_once(lambda n: snapshots.merge(file, {str(n): "trace"}, titles)))
    assert sorted(snapshots.read(file)) == titles


def test_of_new_packs_at_once_one_is_made(cli, tmp_path):
    raised = at_once(lambda _: start_pack(tmp_path / "fresh"), 3)
    assert ["already exists" in str(error) for error in raised if error] == [True, True]
    assert "1 passed" in cli("test", "fresh").output


def test_builds_at_once_leave_one_whole_site(tmp_path, contents):
    site = tmp_path / "site"
    assert not any(at_once(lambda n: folder.write(site, {"index": b"%d" % n, f"{n}": b"%d" % n})))
    found = contents(site)
    assert json.loads(found.pop(folder.RECORD))["files"] == sorted(found)
    assert len(found) == 2 and len(set(found.values())) == 1


def test_imports_at_once_into_a_ledger_keep_every_row(make_pack, tmp_path):
    pack = find_pack(make_pack("rule a\n"))
    for n in range(6):
        (tmp_path / f"{n}.csv").write_text(f"id\nrow.{n}\n")
    assert not any(at_once(lambda n: import_list(pack, tmp_path / f"{n}.csv", "all")))
    assert (pack.root / "ledger/all.tsv").read_text().count("row.") == 6


def test_a_wait_for_another_run_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "_PATIENCE", 0)
    with locks.locked(tmp_path), pytest.raises(InputError, match="Another run"):
        folder.write(tmp_path, {})
