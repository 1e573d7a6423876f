import json

import pytest

from rulewright.packs.loader import load
from rulewright.testing.mutation import Lab

GAME = """
scale mood: calm < cross < wild
kind toy
toy ball
toy kite
extend kind creature:
    hp: number
    mood: mood
    bold: truth
    bite: dice
    toy: toy
event sting:
    stages aiming, landing
    by victim: creature
"""


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("creature it:\n    hp 3", {"hp 4", "hp 2", ""}),
        ("creature it:\n    bite 2d6", {"bite 3d6", "bite 2d8", ""}),
        ("creature it:\n    mood cross", {"mood wild", ""}),
        ("creature it:\n    toy ball", {"toy kite", ""}),
        ("creature it:\n    bold", {"not bold", ""}),
        (
            "creature it:\n    bold = hp > 0",
            {"bold = hp >= 0", "bold = hp > 1", "bold = not (hp > 0)"},
        ),
        (
            "rule it:\n    on sting at landing: cancel",
            {"on sting at aiming: cancel", "on sting at landing:"},
        ),
        (
            "phrase it (a: truth) or else (b: truth) -> truth:\n    (a or b)",
            {"(a)", "(b)", "(not (a or b))"},
        ),
        ('rule it:\n    on sting at landing when victim.bold: note "{1 + 2}"', set()),
    ],
)
def test_what_is_mutated(make_pack, rules, expected):
    lab = Lab(load(make_pack(GAME + rules)))
    assert {mutant.after.strip() for mutant in lab.mutants(lab.own()[-1])} == expected


RULES = """
rule stinging:
    on sting:
        if victim.hp >= 5: victim.hp -= 2
        else: victim.bold = yes
rule idle:
    on validation: cancel
"""
TEST = """
scenario "a sting":
    given a: creature with hp 9
    raise sting by a
    expect a.hp == 7
"""


def test_mutate_sorts_its_mutants(make_pack, cli):
    folder = make_pack(GAME + RULES, TEST)
    report = json.loads(cli("mutate", folder, "stinging", "--format", "json").stdout)
    assert (report["mutants"], report["killed"], report["errors"]) == (10, 5, [])
    left = {each["after"].strip(): each["status"] for each in report["survivors"]}
    assert left["if victim.hp > 5: victim.hp -= 2"] == "survived"
    assert left["else: victim.bold = no"] == "unreached"
    result = cli("mutate", folder, "main.rules", "--min-score", 90)
    assert result.exit_code == 1
    assert "+ if victim.hp >= 6: victim.hp -= 2" in result.output
    assert cli("mutate", folder, "nonesuch").exit_code == 2


def test_a_sample_is_repeatable(make_pack, cli):
    command = ("mutate", make_pack(GAME + RULES, TEST), "--sample", 4, "--seed", 1)
    assert cli(*command).output == cli(*command).output
    assert "4 mutants" in cli(*command).output


def test_a_scenario_that_fails_anyway_kills_nothing(make_pack, cli):
    result = cli("mutate", make_pack(GAME + RULES, TEST.replace("7", "1")))
    assert result.exit_code == 1
    assert " 0 killed" in result.output


def test_coverage_lists_what_never_ran(make_pack, cli):
    report = json.loads(cli("coverage", make_pack(GAME + RULES, TEST), "--format", "json").stdout)
    assert [gap["text"] for gap in report["missed"]] == ["else: victim.bold = yes", "rule idle:"]
    assert [report[k] for k in ("rules", "rules_run", "branches", "branches_run")] == [2, 1, 4, 2]


def test_a_dropped_field_line_still_runs(make_pack, cli):
    rules = GAME + 'creature it:\n    hp 3\n    toy new ball with name "red"\n'
    scenarios = 'scenario "made":\n    expect it.hp == 3 and it.toy.name == "red"\n'
    result = cli("mutate", make_pack(rules, scenarios), "creature it")
    assert "0 only errors" in result.output
