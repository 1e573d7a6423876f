import json

import pytest

from rulewright.packs.loader import load
from rulewright.testing import runner
from rulewright.testing.ledger import requirements

GAME = """
extend kind creature:
    hp: number = 10
    luck: number = 7
event sting:
    by victim: creature
"""
STING = "rule stinging:\n    cites {}\n    on sting: victim.hp -= 2\n"


def ledger(*ids):
    rows = "".join(f"{id_}\tBook\tChapter {id_[0]}\tSection\tbees\n" for id_ in ids)
    return {"ledger/main.tsv": "id\tbook\tchapter\tsection\tfeature\n" + rows}


def scenario(covers, expect="a.hp == 8", title="a sting hurts", step="raise sting by a"):
    last = f"    expect {expect}\n" if expect else ""
    return f'scenario "{title}":\n    covers {covers}\n    given a: creature\n    {step}\n{last}'


@pytest.fixture
def bees(make_pack):
    def make(rules=None, scenarios=None, ids=("a.1",)):
        rules = STING.format("a.1") if rules is None else rules
        scenarios = scenario("a.1") if scenarios is None else scenarios
        return make_pack(GAME + rules, scenarios, files=ledger(*ids))

    return make


def statuses(folder, wanted=None):
    return {each.id: each.status for each in requirements(load(folder), wanted)}


def test_each_of_the_seven_statuses(bees):
    marks = """
requirement a.2: corrected "The book says 2."
requirement a.3: duplicates a.1
requirement a.4: not a rule "Advice."
requirement a.8: duplicates a.7
requirement a.9: corrected "Unproven all the same."
"""
    folder = bees(
        STING.format("a.1, a.2, a.5, a.6") + marks,
        scenario("a.1, a.2, a.5") + scenario("a.5", "a.hp == 0", "a sting kills"),
        [f"a.{n}" for n in range(1, 10)],
    )
    assert list(statuses(folder).values()) == [
        *("verified", "corrected", "duplicate", "not-a-rule", "failing", "unproven", "open"),
        *("unproven", "unproven"),
    ]


def test_an_unrelated_expectation_proves_nothing(bees):
    (found,) = requirements(load(bees(scenarios=scenario("a.1", "a.luck == 7"))))
    assert found.status == "unproven"
    assert "no `expect` fails" in found.reason


def test_a_snapshot_proves_nothing(bees, cli):
    folder = bees(scenarios=scenario("a.1", ""))
    assert cli("test", folder, "--update").exit_code == 0
    assert statuses(folder) == {"a.1": "unproven"}
    bees(STING.format("a.1").replace("2", "3"), scenario("a.1", ""))
    assert "snapshot" in cli("test", folder).output


def test_one_broad_rule_cannot_prove_everything(bees):
    ids = [f"a.{n}" for n in range(20)]
    folder = bees(STING.format(", ".join(ids)), scenario(", ".join(ids)), ids)
    # Its number, its sign and its one statement each prove three.
    assert list(statuses(folder).values()) == ["verified"] * 9 + ["unproven"] * 11
    assert statuses(folder, lambda row: row.id == "a.19") == {"a.19": "unproven"}


def test_a_mutant_that_only_causes_an_error_proves_nothing(bees):
    rules = "phrase pick (xs: list of number) -> number:\n    cites a.1\n    item 1 of xs\n"
    (found,) = requirements(load(bees(rules, scenario("a.1", "pick [5] == 5"))))
    assert found.status == "unproven"
    assert "2 only cause an error" in found.reason


def test_an_id_gives_up_its_mutant_to_one_that_has_no_other(bees):
    rules = "creature bee:\n    cites a.1, a.2, a.3, a.4\n    luck = 1\n    hp = 2\n"
    both = scenario("a.1, a.2, a.3", "bee.luck + bee.hp == 3")
    folder = bees(
        rules, both + scenario("a.4", "bee.luck == 1", "luck"), ["a.1", "a.2", "a.3", "a.4"]
    )
    assert set(statuses(folder).values()) == {"verified"}


def test_a_prohibition_in_a_nested_action_proves_its_entry(bees):
    rules = "creature bee:\n    cites a.1\n    action buzz:\n"
    rules += '        requires actor.hp > 10 else "weak"\n'
    test = (
        'scenario "weak":\n    covers a.1\n    given b: bee\n    expect refusal "weak": b uses buzz'
    )
    assert statuses(bees(rules, test)) == {"a.1": "verified"}


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("amend rule stinging:\n    cites b.1\n", ["verified", "verified"]),
        (
            "replace rule stinging:\n    cites b.1\n    on sting: victim.hp = 8\n",
            ["unproven", "verified"],
        ),
        (
            "replace rule stinging when victim.luck > 7:\n    cites b.1\n    on sting: stop\n",
            ["verified", "verified"],
        ),
        ("remove rule stinging\n", ["failing", "failing"]),
        (
            'amend rule stinging:\n    cites b.1\nsupersede "a sting hurts": "Gone."\n',
            ["unproven", "verified"],
        ),
    ],
)
def test_an_overlay_has_its_bases_rows(bees, make_pack, rules, expected):
    bees()
    own = scenario("b.1", title="still")
    folder = make_pack(rules, own, name="house", extends="../mine", files=ledger("b.1"))
    assert list(statuses(folder).values()) == expected


def test_a_fixture_cannot_prove_anything(bees):
    test = "creature bee:\n    cites a.1\n    hp 3\n" + scenario("a.1", "bee.hp == 3")
    assert statuses(bees("", test)) == {"a.1": "unproven"}


@pytest.mark.parametrize(
    "rules", [STING.format("bees.stnig"), "requirement bees.sting: duplicates bees.stnig"]
)
def test_an_unknown_id_is_an_error(bees, rules):
    (error,) = load(bees(rules, "", ["bees.sting"])).errors
    assert (error.code, error.help) == ("unknown-id", "Did you mean `bees.sting`?")


def test_a_base_cannot_use_an_overlays_ids(bees, make_pack):
    bees(STING.format("b.1"))
    folder = make_pack(name="house", extends="../mine", files=ledger("b.1"))
    assert [error.code for error in load(folder).errors] == ["unknown-id"]


def test_a_repeated_row_is_an_error(bees):
    (error,) = load(bees(ids=["a.1", "a.1"])).errors
    assert (error.code, error.place.line) == ("bad-ledger", 3)


def test_a_filter_runs_only_what_it_needs_and_proofs_are_remembered(bees, monkeypatch):
    tests = scenario("a.1") + scenario("b.1", title="other")
    folder = bees(STING.format("a.1, b.1"), tests, ["a.1", "b.1"])
    statuses(folder)
    bees("\n# Lines move.\n" + STING.format("a.1, b.1"), tests, ["a.1", "b.1"])
    ran, run = [], runner.run
    monkeypatch.setattr(runner, "run", lambda e, s, **how: ran.append(s.name) or run(e, s, **how))
    assert statuses(folder, lambda row: row.id < "b") == {"a.1": "verified"}
    assert ran == ["a sting hurts"] * 2


def test_an_overlay_starts_from_its_bases_baseline(bees, make_pack, cli, monkeypatch, tmp_path):
    cli("requirements", bees(), "--update-baseline")
    monkeypatch.setenv("RULEWRIGHT_CACHE", str(tmp_path / "empty"))
    ran, run = [], runner.run
    monkeypatch.setattr(runner, "run", lambda e, s, **how: ran.append(s.name) or run(e, s, **how))
    assert statuses(make_pack(name="house", extends="../mine")) == {"a.1": "verified"}
    assert ran == ["a sting hurts"] * 2


def test_a_remembered_proof_is_not_trusted(bees):
    assert statuses(bees()) == {"a.1": "verified"}
    assert statuses(bees(scenarios=scenario("a.1", "a.luck == 7"))) == {"a.1": "unproven"}


def test_many_requirements_are_spread_over_workers(bees):
    ids = [f"a.{n}" for n in range(30)]
    rules = "".join(f"creature b{n}:\n    cites a.{n}\n    hp {n}\n" for n in range(30))
    tests = "".join(scenario(f"a.{n}", f"b{n}.hp == {n}", f"bee {n}") for n in range(30))
    assert statuses(bees(rules, tests, ids)) == dict.fromkeys(ids, "verified")


def test_the_gate_holds_to_the_baseline(bees, cli):
    folder = bees()
    assert cli("requirements", folder, "--gate", "--update-baseline").exit_code == 0
    for ids, words in ((["a.1"], "but it is open"), (["a.2"], "has left the ledger")):
        bees("# Nothing.", "# Nothing.", ids)
        result = cli("requirements", folder, "--gate")
        assert (result.exit_code, words in result.output) == (1, True)
    (folder / "ledger/baseline.json").write_text("<<<<<<< HEAD")
    assert cli("requirements", folder, "--gate").exit_code == 2


@pytest.mark.parametrize("expect", ["a.luck == 7", "a.hp == 0"])
def test_the_gate_needs_no_baseline_to_fail(bees, cli, expect):
    assert cli("requirements", bees(scenarios=scenario("a.1", expect)), "--gate").exit_code == 1


def test_filters_roll_ups_and_one_id(bees, cli):
    folder = bees(ids=["a.1", "a.10", "b.1"])

    def report(*arguments):
        return json.loads(cli("requirements", folder, *arguments, "--format", "json").stdout)

    assert [r["id"] for r in report("a.", "--status", "open")["requirements"]] == ["a.10"]
    assert report("--by", "chapter")["groups"]["Book / Chapter a"]["verified"] == 1
    assert report("--by", "feature")["groups"]["bees"]["open"] == 2
    shown = cli("requirements", folder, "a.1").output
    assert "cited by rule stinging" in shown
    assert "+ on sting: victim.hp" in shown
    assert cli("requirements", folder, "c.").exit_code == 2
