import json
import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest

import rulewright
from rulewright.diagnostics import InputError
from rulewright.publish import folder, site
from rulewright.publish.manual import manual


def test_a_folder_of_someone_elses_is_left_alone(cli, make_pack, tmp_path):
    pack = make_pack("## Bow.\nrule manners")
    result = cli("docs", pack, "--out", pack)
    assert (result.exit_code, "did not write" in result.output) == (2, True)
    assert sorted(path.name for path in pack.iterdir()) == ["main.rules", "pack.toml"]


def test_a_rebuild_drops_its_own_stale_pages_and_keeps_what_was_added(tmp_path):
    folder.write(tmp_path, {"index.html": b"1", "old/page.html": b"1"})
    (tmp_path / "CNAME").write_text("mine")
    folder.write(tmp_path, {"index.html": b"2"})
    assert {path.name for path in tmp_path.iterdir()} == {folder.RECORD, "CNAME", "index.html"}
    with pytest.raises(InputError, match="not from an earlier build"):
        folder.write(tmp_path, {"CNAME": b"theirs"})
    assert (tmp_path / "CNAME").read_text() == "mine"


@pytest.mark.parametrize("record", ["", "[]", '{"format": 1}', '{"format": 2, "files": []}'])
def test_a_record_that_cannot_be_read_stops_the_build(tmp_path, record):
    (tmp_path / folder.RECORD).write_text(record)
    with pytest.raises(InputError, match="Choose a new or empty folder"):
        folder.write(tmp_path, {"index.html": b""})


def test_a_record_reaches_nothing_outside_its_folder(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "site" / folder.RECORD).write_text('{"format": 1, "files": ["../notes"]}')
    folder.write(tmp_path / "site", {"index.html": b""})
    assert (tmp_path / "notes").exists()


def test_strict_writes_nothing_when_a_scenario_fails(cli, make_pack, tmp_path):
    pack = make_pack("", 'scenario "sums":\n    expect 1 == 2')
    result = cli("docs", pack, "--strict", "--format", "json")
    assert result.exit_code == 1
    assert '"sums" fails' in json.loads(result.stdout)["warnings"][0]
    assert not (tmp_path / "site").exists()


def test_broken_links_are_found():
    page = b'<h1 id="top"></h1><a href="#top"></a><a href="../b.html#no"></a><img src="c.png">'
    found = site.broken_links({"x/a.html": page, "b.html": b""})
    assert [re.findall("links to (.*),", each) for each in found] == [["../b.html#no"], ["c.png"]]


def test_the_manual_builds_with_its_library_page_and_no_broken_link():
    book = site.Site({"index.html": b"A rulebook"})
    built = manual(Path(__file__).parents[3] / "docs", [("srd5", book)])
    assert built.warnings + site.broken_links(built.files) == []
    assert b"Healing stops at the maximum" in built.files["stdlib.html"]
    assert b'href="rulebooks/srd5/index.html"' in built.files["rulebooks.html"]
    assert b'href="publishing.html"' in built.files["language.html"]


def test_serve_rebuilds_on_a_change_and_outlives_a_mistake(make_pack, tmp_path):
    pack = make_pack("## Bow first.\nrule manners")
    server = subprocess.Popen(
        [sys.executable, "-m", "rulewright", "docs", pack, "--serve", "--port", "0"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(Path(rulewright.__file__).parents[1])},
        stdout=subprocess.PIPE,
        text=True,
    )

    def until(words):
        return next(line for line in server.stdout if words in line)

    def get(**headers):
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request("GET", "/rules/main.html", headers=headers)
        return connection.getresponse().read().decode()

    try:
        port = int(re.findall(r"127\.0\.0\.1:(\d+)", until("serving"))[0])
        (pack / "main.rules").write_text("rule manners:\n    on nonsense: stop")
        until("1 error")
        assert "Bow first." in get()
        (pack / "main.rules").write_text("## Shake hands.\nrule manners")
        until("wrote")
        assert "Shake hands." in get()
        assert "only on localhost" in get(Host="elsewhere.test")
    finally:
        server.kill()
        server.wait()
        server.stdout.close()
