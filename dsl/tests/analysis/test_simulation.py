"""`rulewright simulate`, on a game small enough to work out."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import rulewright as rw

RULES = """
use tactics

extend scale damage_type: blunt

action jab (target: creature):
    if roll d2 == 2: target takes 1 blunt

effect acrobat:
    action tumble

tactic jabber:
    on decision with self:
        if ask fighter "Hold back?": stop
        fighter jabs first of opponents of fighter

tactic hopeless:
    on decision with self: refuse "it cannot be done"
"""
FIGHT = """
## Whoever goes first wins two times in three.
scenario "duel":
    given ann: creature with hp 1, has acrobat, tactics hopeless, jabber
    given bob: creature with hp 1, side "blues", tactic jabber
    fight
"""


@pytest.fixture
def duel(make_pack, tmp_path):
    (tmp_path / "duel.rules").write_text(FIGHT)
    return tmp_path / "duel.rules", "--pack", make_pack(RULES)


def test_results_match_the_exact_odds_and_do_not_depend_on_jobs(cli, duel):
    one, two = (cli("simulate", *duel, "-n", 400, "-j", n, "--format", "json") for n in (1, 2))
    assert one.stdout == two.stdout
    data = json.loads(one.stdout)
    assert data["runs"] == 400
    for figure, exact in [
        (data["results"]["winner"]["values"]["ann"], 2 / 3),
        (data["results"]["ann dies"], 1 / 3),
        (data["results"]["rounds"], 4 / 3),
    ]:
        low, high = figure["interval"]
        assert low < exact < high < low + 0.15
    assert data["not_modelled"] == {
        "defaulted": {'"Hold back?" no': 400},
        "unused_actions": {"ann": ["tumble"]},
    }


def test_any_executor_and_another_seed(duel):
    simulate = partial(rw.simulate, duel[0], duel[2], runs=60)
    with ThreadPoolExecutor(3) as pool:
        assert simulate(executor=pool) == simulate()
    assert simulate(seed=1)[0]["results"] != simulate()[0]["results"]


def test_two_packs_side_by_side(cli, duel, make_pack):
    sure = make_pack(
        "amend action jab:\n    target takes 1 blunt\n", name="sure", extends="../mine"
    )
    text = cli("simulate", *duel, "--compare", sure, "-n", 100, "-j", 1).stdout
    (line,) = (line.split() for line in text.splitlines() if "winner: blues" in line)
    assert (line[3], line[-1]) == ("0.0%", "*")


@pytest.mark.parametrize("run", [1, 2, 3])
def test_a_saved_run_is_a_scenario_that_passes(cli, duel, tmp_path, run):
    assert cli("simulate", *duel, "--save-run", run, "--out", "saved.rules").exit_code == 0
    assert ".hp == 0" in (tmp_path / "saved.rules").read_text()
    assert "1 passed, 0 failed" in cli("test", "saved.rules", *duel[1:]).stdout
    assert "already there" in cli("simulate", *duel, "--save-run", 1, "--out", "saved.rules").stderr


def test_a_saved_run_keeps_a_title_with_quotes(cli, duel):
    duel[0].write_text(FIGHT.replace('"duel"', r'"the \"last\" duel"'))
    assert cli("simulate", *duel, "--save-run", 1, "--out", "saved.rules").exit_code == 0
    assert "1 passed, 0 failed" in cli("test", "saved.rules", *duel[1:]).stdout


def test_a_saved_run_is_the_run_that_was_counted(cli, duel):
    saved = [cli("simulate", *duel, "--save-run", run).stdout for run in range(1, 9)]
    data = json.loads(cli("simulate", *duel, "-n", 8, "-j", 1, "--format", "json").stdout)
    assert data["results"]["winner"]["values"]["ann"]["count"] == sum(
        "# winner: ann" in text for text in saved
    )


def test_a_stalemate_stops_at_the_round_limit(cli, duel):
    duel[0].write_text(
        'scenario "s":\n    given a, b: creature with hp 1\n    fight for 3 rounds\n'
    )
    data = json.loads(cli("simulate", *duel, "-n", 2, "-j", 1, "--format", "json").stdout)
    assert list(data["results"]["winner"]["values"]) == ["undecided"]
    assert data["results"]["rounds"]["mean"] == 3


def test_a_run_that_goes_wrong_in_a_worker_is_named(cli, duel):
    duel[0].write_text('scenario "s":\n    observe 1 / (roll d20 - 1) as "x"\n')
    one, two = (cli("simulate", *duel, "-j", jobs) for jobs in (1, 2))
    assert (two.exit_code, two.stderr) == (1, one.stderr)
    assert "duel.rules:2: in run " in two.stderr
    with pytest.raises(rw.RuleError, match=":2: in run "):
        rw.simulate(duel[0], duel[2])


def test_bad_input(cli, duel):
    assert "is not a file" in cli("simulate", "absent.rules").stderr
    assert "no scenario" in cli("simulate", *duel, "-k", "zzz").stderr
    duel[0].write_text('scenario "s":\n    given a: creature\n')
    assert "observes nothing" in cli("simulate", *duel, "-j", 1).stderr
