"""What each release's users stored still works. Never change a file in `stored/` to pass these."""

import hashlib
import json
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import rulewright as rw
from compatibility.promised import key_paths, promised
from rulewright.packs.manifest import find_pack
from rulewright.packs.status import review
from rulewright.testing import snapshots

STORED = Path(__file__).parent / "stored"
RELEASES = sorted(path for path in STORED.iterdir() if path.is_dir() and path.name[0].isdigit())


def listed(file):
    """Each release, with each name and value in one of its JSON files."""
    return [
        pytest.param(release, name, value, id=f"{release.name} {name}")
        for release in RELEASES
        for name, value in json.loads((release / file).read_text("utf-8")).items()
    ]


each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture
def copy(release, tmp_path, cli):
    """The working folder holds a copy, so that no test can write to the original."""
    return shutil.copytree(release, tmp_path, dirs_exist_ok=True)


def report(cli, *arguments):
    result = cli(*arguments, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@each_release
def test_no_stored_file_has_changed(release):
    for line in (release / "SHA256SUMS").read_text("utf-8").splitlines():
        checksum, name = line.split("  ")
        assert hashlib.sha256((release / name).read_bytes()).hexdigest() == checksum, name


@each_release
@pytest.mark.parametrize("pack", ["vault", "hard-vault", "skirmish"])
def test_a_pack_checks_and_matches_its_snapshots(cli, copy, pack):
    assert report(cli, "check", pack, "--strict")["diagnostics"] == []
    assert report(cli, "test", pack, "--jobs", "1")["passed"]


@each_release
def test_a_ledger_keeps_its_ids_and_its_proofs(cli, copy):
    assert not report(cli, "ledger", "vault", "vault/list.csv", "--name", "vault")["added"]
    rows = report(cli, "requirements", "vault", "--gate")["requirements"]
    statuses = "not-a-rule verified verified verified duplicate corrected open"
    assert [row["status"] for row in rows] == statuses.split()


@each_release
def test_an_overlay_keeps_its_fixes_marks_and_approval(cli, copy):
    """Its traces are not compared, since a correction to srd5 may rightly change them."""
    assert review(find_pack("our-table"))[:2] == ("approved", "Sam")
    fixes = report(cli, "fix", "our-table", "--log")["fixes"]
    assert [(fix["said"], fix["reverted"]) for fix in fixes] == [
        ("goblins have 12 hit points", False),
        ("half cover gives +3", True),
    ]
    assert "a quick drink" in snapshots.read(copy / "our-table/scenarios/potions.rules")
    tested = report(cli, "test", "our-table", "--no-snapshots", "--jobs", "1", "-k", "action")
    assert tested["superseded"] >= 2
    own = report(cli, "test", "our-table/scenarios", "our-table/fixes", "--no-snapshots")
    assert own["passed"] == 2


@pytest.mark.parametrize(("release", "name", "play"), listed("saves.json"))
@pytest.mark.parametrize("corrected", [False, True], ids=["", "after a correction"])
def test_a_saved_game_plays_on(copy, name, play, corrected):
    if corrected:
        for pack in ("vault", "our-table"):
            (copy / pack / "later.rules").write_text("rule later:\n    on healing: amount += 1\n")
    game = rw.Game.restore(rw.load(play["pack"]), (copy / f"saves/{name}.json").read_bytes())
    for answer in play["answers"]:
        game.answer(answer)
    for line in play["lines"]:
        game.do(line)
    assert game.question is None
    assert {value: game.read(value) for value in play["values"]} == play["values"]


@each_release
def test_a_program_runs(copy):
    runpy.run_path("program.py")


def test_the_newest_program_uses_the_whole_api():
    program = (RELEASES[-1] / "program.py").read_text("utf-8")
    assert [name for name in rw.__all__ if f"rw.{name}" not in program] == []


@pytest.mark.parametrize(("release", "line", "gives"), listed("commands.json"))
def test_a_command_gives_its_status_and_its_keys(cli, copy, line, gives):
    result = cli(*shlex.split(line), "--format", "json")
    assert result.exit_code == gives["status"], result.output
    assert set(gives["keys"].split()) - set(key_paths(json.loads(result.stdout))) == set()


@pytest.mark.parametrize(
    "file", sorted(STORED.glob("*/names/*.txt")), ids=lambda f: f"{f.parts[-3]} {f.stem}"
)
def test_no_name_has_gone(file):
    assert set(file.read_text("utf-8").splitlines()) - promised(file.stem) == set()
