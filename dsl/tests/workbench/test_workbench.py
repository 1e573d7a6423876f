"""The workbench, through a test client and in real Chromium."""

import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright
from starlette.testclient import TestClient

from rulewright.packs import fixlog
from rulewright.packs.manifest import find_pack
from rulewright.workbench.app import application

CHROMIUM = shutil.which("chromium")
FIX = {"pack": "./skirmish", "said": "give Morale Check a WIL save"}


@pytest.fixture
def client(skirmish):
    return TestClient(application(skirmish.parent), base_url="http://127.0.0.1:8020")


def hidden(response, name):
    return {name: re.search(f'name="{name}" value="(.*?)"', response.text)[1]}


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")
def test_type_a_fix_save_it_and_approve_the_pack_by_keyboard(cli, skirmish):
    cli("approve", skirmish, "--by", "Ines")
    command = [sys.executable, "-m", "rulewright", "serve", skirmish.parent, "--port", "0"]
    expect.set_options(timeout=30_000)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            with sync_playwright() as playwright:
                page, fetched = playwright.chromium.launch(executable_path=CHROMIUM).new_page(), []
                page.on("request", lambda request: fetched.append(request.url))
                page.goto(address)
                page.get_by_role("link", name="Skirmish").press("Enter")
                expect(page.locator("#status")).to_have_text("approved")
                page.get_by_label("Say it as you would").press_sequentially(FIX["said"] + "\n")
                expect(page.locator("#preview")).to_contain_text("makes a WIL save")
                page.get_by_role("button", name="Save & re-check").press("Enter")
                expect(page.locator("#status")).to_have_text("in review")
                expect(page.locator("ol")).to_contain_text(FIX["said"])
                page.get_by_label("Your name").press_sequentially("Sam\n")
                expect(page.get_by_text("Approved for play by Sam")).to_be_visible()
                assert all(url.startswith(address) for url in fetched)
        finally:
            server.terminate()


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rules.example:8020"},
        {"origin": "http://rules.example"},
        {"origin": "http://127.0.0.1:9"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_a_foreign_host_or_origin_is_rejected(client, skirmish, headers):
    token = hidden(client.post("/preview", data=FIX), "token")
    assert client.post("/save", data=FIX | token, headers=headers).status_code == 403
    assert not (skirmish / "fixes").exists()


def test_a_stale_preview_saves_nothing_and_is_made_afresh(client, skirmish):
    first, second = (client.post("/preview", data=FIX) for _ in range(2))
    (skirmish / "notes.rules").write_text("# Edited meanwhile.\n")
    stale = client.post("/save", data=FIX | hidden(first, "token"))
    assert stale.status_code == 409 and not fixlog.entries(find_pack(skirmish))
    approval = FIX | {"by": "Sam"} | hidden(second, "content")
    assert client.post("/approve", data=approval).status_code == 409
    assert "Saved." in client.post("/save", data=FIX | hidden(stale, "token")).text
    assert "Reverted" in client.post("/revert", data=FIX | {"id": "1"}).text


def test_it_reaches_nothing_outside_its_folder(skirmish, tmp_path):
    served = tmp_path / "served"
    served.mkdir()
    for link in ("linked", "my-srd5"):
        (served / link).symlink_to(skirmish)
    client = TestClient(application(served), base_url="http://localhost:8020")
    for key in ("./linked", "./../skirmish", str(skirmish), "srd5"):
        assert client.post("/preview", data=FIX | {"pack": key}).status_code == 400


def test_what_is_typed_is_escaped_and_a_broken_pack_shows_its_errors(client, skirmish):
    assert "<script>" not in client.post("/preview", data=FIX | {"said": "<script> attack"}).text
    (skirmish / "broken.rules").write_text("rule\n")
    assert "broken.rules:1" in client.get("/ruleset", params={"pack": "./skirmish"}).text
