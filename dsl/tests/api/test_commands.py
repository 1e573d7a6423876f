"""`play` and `show`, which are built on the API."""

import json

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from rulewright.cli.table.session import Session
from rulewright.cli.table.terminal import Words

START = "given ann: captain\ngiven bo:\n  creature\n  hp 30\n\n"


def test_an_evening_at_the_table(cli, duel):
    typed = START + "actions ann\nann lunges bo with sabre\n4\nsave game.json\n"
    first = cli("play", duel, "--typed-dice", input=typed)
    assert ". ann lunges bo with sabre" in first.output
    typed = "\nbo.hp\nann lunges bo with sabre\n\ny\n2\nwhy ann.guard\nbo.hp = 1\nundo\n"
    second = cli("play", duel, "--load", "game.json", input=typed + "scenario duel.rules\n")
    assert second.exit_code == 0, second.output
    for words in ("\n26\n", "-> high", "+1 magic  [ring]  does not stack", "which passes"):
        assert words in second.output
    assert "1 passed" in cli("test", "duel.rules", "--pack", duel, "--no-snapshots").output


def test_mistakes_are_explained_and_play_goes_on(cli, duel, tmp_path):
    (tmp_path / "notes.txt").write_text("precious")
    lines = "ann lungs bo\nann lunges ann with sabre\nsave notes.txt\nscenario notes.txt\n"
    result = cli("play", duel, input=START + lines + "load notes.txt\nexpect bo.hp == 1\nbo.hp\n")
    for words in ("`lunges`", "refused: not at oneself", "not JSON", "expected 1, got 30"):
        assert words in result.output
    assert (result.exit_code, (tmp_path / "notes.txt").read_text()) == (1, "precious")


def test_a_public_table_hides_secrets(cli, duel):
    output = cli("play", duel, "--public", input=START + "ann uses vanish\n").output
    assert "something secret" in output and "d20" not in output


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("ann lun", "lunges"), ("why ann.gu", "guard"), ("und", "undo"), ("actions ", "bo")],
)
def test_completion(game, typed, offered):
    found = Words(Session(game)).get_completions(Document(typed), CompleteEvent())
    assert offered in [completion.text for completion in found]


def test_show_lists_the_ruleset(cli, duel):
    data = json.loads(cli("show", duel, "--format", "json").output)
    assert (data["name"], data["status"]) == ("duel", "in review")
    (row,) = (d for d in data["declarations"] if d["name"] == "lunge")
    source = (duel / "main.rules").read_text().splitlines()
    assert source[row["line"] - 1].startswith("action lunge")
    assert "start of turn" in cli("show", duel, "--kind", "trigger").output
    assert "shipped" in cli("show", "srd5").output


def test_show_gives_overrides_a_sheet_and_reasons(cli, duel, make_pack):
    table = make_pack("amend creature captain:\n    agility 5\n", extends="../duel")
    text = " ".join(cli("show", table, "captain").output.split())
    for words in ("A seasoned fencer.", "Overridden by mine", "Overrides duel", "guard 17"):
        assert words in text
    assert "favour high 2" in text and "gear ring, cloak, sabre" in text and "motto" not in text
    assert "base 15" in cli("show", table, "captain", "--why", "guard").output


@pytest.mark.parametrize("words", [["captian"], ["captain", "--why", "gard"], ["--kind", "evnt"]])
def test_show_suggests_a_spelling(cli, duel, words):
    result = cli("show", duel, *words)
    assert result.exit_code == 2 and "Did you mean" in result.output


def test_show_gives_the_stages_that_an_event_inherits(cli):
    assert "Stages: modifying, limiting, counted, rolling" in cli("show", "srd5", "attack").output
