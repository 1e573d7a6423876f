"""`rulewright odds`"""

import csv
import json

import pytest

DUEL = """
use checks

extend kind creature:
    guard: number = 10

probe "a swing":
    given orc: creature
    let bonus = 2
    let swing = raise check against orc, dc orc.guard, base bonus
    observe swing.succeeded as "hits"
    observe (roll d4 if swing.succeeded else 0) as "harm"
    observe swing.outcome as "outcome"
"""


def test_dice(cli):
    data = json.loads(cli("odds", "--dice", "2d2+1", "--format", "json").stdout)
    assert (data["exact"], data["mean"]) == (True, "4")
    assert data["distribution"] == {"3": "1/4", "4": "1/2", "5": "1/4"}
    text = cli("odds", "--dice", "8d6/2", "--at-least", "24").stdout
    assert "mean 13.75 (55/4)" in text
    assert "24 or more: <0.1% (1/1679616)" in text


def test_a_wide_histogram_is_binned(cli):
    assert len(cli("odds", "--dice", "100d20").stdout.splitlines()) < 50


def test_a_packs_probes_and_one_value(cli, make_pack):
    pack = make_pack(DUEL)
    text = cli("odds", pack).stdout
    assert "chance 65.0% (13/20)" in text
    assert "success 65.0%" in " ".join(text.split())
    data = json.loads(cli("odds", pack, "--value", "harm", "--format", "json").stdout)
    assert (data["mean"], len(data["results"])) == ("13/8", 1)
    data = json.loads(cli("odds", pack, "--of", "swing.total", "--format", "json").stdout)
    assert data["mean"] == "25/2"


@pytest.mark.parametrize(
    ("sweep", "chances"),
    [("orc.guard=10..14 by 2", ["13/20", "11/20", "9/20"]), ("bonus=-1 to 0", ["1/2", "11/20"])],
)
def test_a_sweep_as_csv(cli, make_pack, sweep, chances):
    done = cli("odds", make_pack(DUEL), "--sweep", sweep, "--format", "csv")
    assert done.exit_code == 0
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [r["fraction"] for r in rows if (r["label"], r["value"]) == ("hits", "yes")] == chances


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--dice", "2x6"], "cannot be rolled"),
        (["--dice", "6/(d2-1)"], "divide by zero"),
        ([], "Give either"),
        (["mine", "--value", "harms"], "Did you mean `harm`"),
        (["mine", "--sweep", "orc.gaurd=1..2"], "Did you mean `guard`"),
        (["mine", "--sweep", "elf.guard=1..2"], "has no `elf.guard`"),
        (["mine", "--sweep", "bonus=5..1"], "lowest first"),
        (["mine", "--of", "elf"], "`elf` cannot be observed"),
        (["mine", "-k", "nothing"], "observes nothing"),
    ],
)
def test_bad_input(cli, make_pack, arguments, words):
    make_pack(DUEL)
    done = cli("odds", *arguments)
    assert done.exit_code == 2
    assert words in done.stderr


def test_a_step_that_some_dice_refuse(cli, make_pack):
    done = cli("odds", make_pack('probe "p":\n    requires roll d6 < 6 else "too high"\n'))
    assert done.exit_code == 1
    assert "main.rules:2: for some fall of the dice" in done.stderr
