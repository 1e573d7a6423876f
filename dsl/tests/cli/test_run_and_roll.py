import json

import pytest

from small_packs import OVERLAY, RULES, SCENARIOS


def test_a_roll_adds_up_and_repeats_with_its_seed(cli):
    first, again = (cli("roll", "2d20kh1+7", "--seed", 3, "--format", "json") for _ in "12")
    rolled = json.loads(first.stdout)
    assert rolled["total"] == max(rolled["faces"]) + 7
    assert first.stdout == again.stdout


@pytest.mark.parametrize("expression", ["2d", "1d6/0", "fish"])
def test_what_cannot_be_rolled_is_bad_usage(cli, expression):
    result = cli("roll", expression)
    assert (result.exit_code, expression in result.stderr) == (2, True)


def test_run_plays_a_base_scenario_only_when_asked(cli, make_pack):
    make_pack(RULES, SCENARIOS, name="base")
    make_pack(OVERLAY, 'scenario "ours":\n    expect prize == 3\n', extends="../base")
    assert "there is a prize" not in cli("run", "mine").stdout
    assert "expect prize > 0" in cli("run", "mine", "-k", "there is").stdout
