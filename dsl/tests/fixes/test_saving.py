"""Saving, reverting and approving, and that nothing is lost on the way."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rulewright.fixes import saving
from rulewright.fixes.proposals import propose
from rulewright.packs import fixlog
from rulewright.packs.loader import load
from rulewright.packs.manifest import find_pack
from rulewright.packs.status import content_hash, review
from rulewright.publish.book import Book
from rulewright.publish.front import front_page
from rulewright.publish.roadmap import Roadmap
from rulewright.testing.ledger import requirements

MORALE, DAMAGE = "give Morale Check a WIL save", "attacks deal a d8"
KILLED = """
import os, sys
from rulewright.fixes import proposals, saving
from rulewright.packs.manifest import find_pack
proposal = proposals.propose(find_pack(sys.argv[1]), sys.argv[2])
renames = []
def die(event, arguments):
    if event == "os.rename":
        renames.append(event)
        if len(renames) == int(sys.argv[3]):
            os._exit(9)
sys.addaudithook(die)
saving.save(proposal)
"""


def test_nothing_is_written_until_it_is_confirmed(cli, skirmish):
    files = sorted(skirmish.rglob("*"))
    for options, answer in ((["--dry-run"], "y\n"), ([], "n\n"), ([], "")):
        assert "Nothing was written" in cli("fix", skirmish, MORALE, *options, input=answer).stdout
    assert sorted(skirmish.rglob("*")) == files


def test_a_fix_is_logged_and_verified_sends_the_pack_to_review_and_reverts(cli, skirmish):
    assert "Approved for play by Sam" in cli("approve", skirmish, "--by", "Sam").stdout
    assert cli("fix", skirmish, MORALE, input="y\n").exit_code == 0
    assert str(review(find_pack(skirmish))).startswith("Back in review")
    assert "3 passed, 0 failed" in cli("test", skirmish).stdout
    assert [(r.id, r.status) for r in requirements(load(skirmish))] == [
        ("skirmish.fix.1", "verified")
    ]
    (entry,) = json.loads(cli("fix", skirmish, "--revert", "1", "--format", "json").stdout)["fixes"]
    assert (entry["said"], entry["reverted"]) == (MORALE, True)
    assert "2 passed, 0 failed" in cli("test", skirmish).stdout
    assert requirements(load(skirmish)) == []


def test_an_edit_to_a_base_sends_its_overlay_back_to_review(cli, skirmish, tmp_path):
    assert cli("fix", skirmish, DAMAGE, "--into", "table", "--yes").exit_code == 0
    assert "1 superseded" in cli("test", "table").stdout
    assert cli("approve", "table", "--by", "Sam").exit_code == 0
    rules = skirmish / "skirmish.rules"
    rules.write_bytes(rules.read_bytes().replace(b"\n", b"\r\n"))
    assert review(find_pack("table")).status == "approved"
    rules.write_text(rules.read_text().replace("= 10", "= 11"))
    assert review(find_pack("table")).status == "in review"


def test_an_approval_outlasts_an_upgrade_of_a_bundled_base(cli, make_pack, tmp_path, monkeypatch):
    monkeypatch.setattr("rulewright.packs.manifest.BUNDLE", tmp_path.resolve())
    (tmp_path / "packs").mkdir()
    base = make_pack("option grit: truth = no\n", name="base").rename(tmp_path / "packs/base")
    ours = make_pack("", 'scenario "calm":\n    expect not grit\n', extends="base")
    assert cli("approve", ours, "--by", "Sam").exit_code == 0
    (base / "main.rules").write_text("## Corrected.\noption grit: truth = yes\n")
    (base / "pack.toml").write_text('format = 1\nname = "base"\nversion = "0.2.0"\n')
    found = review(find_pack(ours))
    assert found.status == "approved" and "on base 0.1.0, since upgraded" in str(found)


def test_a_broken_scenario_of_the_packs_own_is_shown_and_blocks_approval(cli, skirmish):
    assert "will fail until you edit them" in cli("fix", skirmish, DAMAGE, "--yes").stdout
    result = cli("approve", skirmish, "--by", "Sam")
    assert result.exit_code == 1 and "an attack deals a d6" in result.stdout
    assert not (skirmish / "approval.toml").exists()
    assert cli("approve", "srd5", "--by", "Sam").exit_code == 2


def test_a_fix_that_clashes_with_an_earlier_one_asks_for_a_revert(skirmish):
    pack = find_pack(skirmish)
    saving.save(propose(pack, DAMAGE))
    assert "clashes with skirmish.fix.1" in propose(pack, "attacks deal a d10").message


def test_of_two_saves_at_once_one_lands_and_the_other_is_told(skirmish):
    pack = find_pack(skirmish)
    with ThreadPoolExecutor(2) as pool:
        tries = [pool.submit(saving.save, p) for p in [propose(pack, s) for s in (MORALE, DAMAGE)]]
    assert sorted(type(each.exception()).__name__ for each in tries) == ["NoneType", "Stale"]
    saving.save(propose(pack, MORALE if tries[0].exception() else DAMAGE))
    assert {fix.said for fix in fixlog.entries(pack)} == {MORALE, DAMAGE}


@pytest.mark.parametrize("step", [1, 2, 4])
def test_a_kill_in_the_middle_of_a_save_changes_nothing(cli, skirmish, step):
    before = content_hash(find_pack(skirmish))
    ended = subprocess.run([sys.executable, "-c", KILLED, skirmish, MORALE, str(step)])
    assert ended.returncode == 9
    assert content_hash(find_pack(skirmish)) == before
    assert "2 passed, 0 failed" in cli("test", skirmish).stdout
    assert cli("fix", skirmish, MORALE, "--yes").exit_code == 0


def test_the_site_shows_the_log_and_ships_a_done_feature_once_approved(skirmish):
    pack = find_pack(skirmish)
    saving.save(propose(pack, MORALE))
    for stage, other, words in (("Done", "Shipped", "In review"), ("Shipped", "Done", "by Sam")):
        book = Book(load(pack))
        rows = requirements(book.loaded)
        sections = Roadmap(book, rows).features().as_markdown().split("\n## ")
        listed = {part.split()[0] for part in sections[1:] if "Fixes" in part}
        assert stage in listed and other not in listed
        front = front_page(book, [], rows).as_markdown()
        assert MORALE in front and words in front
        assert saving.approve(pack, "Sam") == []


@pytest.mark.parametrize("file", ["fixes/log.toml", "approval.toml", "fix-patterns.toml"])
@pytest.mark.parametrize("text", ["format = 2", "= =", ""])
def test_a_damaged_or_newer_file_is_named(cli, skirmish, file, text):
    (skirmish / "fixes").mkdir()
    (skirmish / file).write_text(text)
    result = cli("show", skirmish) if file == "approval.toml" else cli("fix", skirmish, MORALE)
    assert result.exit_code == 2 and file in result.stderr
