"""`rulewright diff`, and the function behind it."""

import json
from fractions import Fraction

import pytest

from rulewright.analysis.diff import compare
from rulewright.packs.loader import load

RULES = """
extend kind creature:
    energy: number = 30

## Mounting takes half of your energy.
action mount:
    actor.energy -= half actor.energy

## A kick tires you.
action kick:
    actor.energy -= roll d4

action bow

probe "a kick":
    given aria: creature
    aria kicks
    observe 30 - aria.energy as "cost"
"""
SCENARIOS = """
scenario "mounting":
    given aria: creature
    aria mounts
    expect aria.energy == 15

scenario "kicking":
    given aria: creature
    dice d4: 2
    aria kicks
    expect aria.energy < 30

scenario "bowing":
    given aria: creature
    aria bows
"""
HOUSE = """
use effects

## Mounting takes all of your energy.
replace action mount:
    actor.energy = 0

amend action kick:
    actor.energy -= roll d8

remove action bow

## Say hello.
action wave

supersede "mounting": "it is meant to be tiring"
"""


@pytest.fixture
def packs(make_pack):
    base = make_pack(RULES, SCENARIOS, name="base")
    return base, make_pack(HOUSE, name="house", extends="../base")


def test_rules_scenarios_and_odds(packs):
    found = compare(*(load(pack).sound().program for pack in packs))
    assert {rule.name: rule.change for rule in found.rules} == {
        "mount": "replaced",
        "kick": "amended",
        "bow": "removed",
        "wave": "added",
    }
    mounting, bowing = found.scenarios
    assert mounting.superseded == "it is meant to be tiring"
    assert [(e.before, e.after) for e in mounting.expectations] == [(("15",), ("0",))]
    assert mounting.steps[0].after == ("aria.energy: 30 -> 0",)
    assert bowing.expectations[0].after == ('refused: "house removes bow"',)
    (kick,) = found.odds
    assert kick.worst == (4, Fraction(1, 4), Fraction(5, 8))


def test_the_report_tells_a_gm_what_changed(cli, packs):
    done = cli("diff", *packs, "--exit-code")
    text = " ".join(done.stdout.split())
    assert done.exit_code == 1
    assert "was: Mounting takes half of your energy. now: Mounting takes all of your" in text
    assert "aria mounts aria.energy: 30 -> 15 aria.energy: 30 -> 0" in text
    assert "a kick: cost mean 2.50 mean 4.50 4 or more 25.0% 62.5%" in text


def test_the_other_way_round_and_no_change(cli, packs):
    data = json.loads(cli("diff", *reversed(packs), "--format", "json").stdout)
    changes = {rule["name"]: rule["change"] for rule in data["rules"]}
    assert (changes["bow"], changes["wave"]) == ("added", "removed")
    assert [s["expectations"][0]["after"] for s in data["scenarios"]] == [["15"], ["allowed"]]
    assert cli("diff", packs[0], packs[0], "--exit-code").exit_code == 0


def test_text_that_is_not_saved_yet(packs):
    base = packs[0]
    draft = {base / "main.rules": RULES.replace("roll d4", 'roll d4\n    refuse "too tired"')}
    found = compare(load(base).program, load(base, unsaved=draft).sound().program)
    assert [(rule.name, rule.change) for rule in found.rules] == [("kick", "replaced")]
    assert "too tired" in found.odds[0].problem
