import pytest

from rulewright.codes import CODES
from rulewright.compiler.crosschecks import WARNINGS
from rulewright.packs.loader import load
from rulewright.testing.checks import check

DAZED = "use effects\ncondition dazed\n"
WARDS = """
extend kind creature:
    wards: list of condition
phrase proof against (what: condition) in creature: wards += what
rule warding:
    on gain when any ward in target.wards where effect is ward: cancel
creature golem, proof against dazed
"""
VENOM = """
kind fang:
    venom: list of condition
phrase inflicts (what: condition) in fang: venom += what
action bite (target: creature) with (fang: fang):
    for one in fang.venom: target gains one
fang asp, inflicts dazed
"""
PAIR = "extend kind creature:\n    a: number = b + 1\n    b: number = {}\n"


def codes(folder):
    return [each.code for each in check(load(folder))]


@pytest.mark.parametrize("code", [*WARNINGS, "bad-waiver", "invalid-entry", "unknown-id"])
def test_the_explained_examples(make_pack, code):
    for text, expected in ((CODES[code].example, [code]), (CODES[code].fixed, [])):
        found = check(load(make_pack(text, extends="srd5"), scenarios=False))
        assert [each.code for each in found] == (expected if text else [])


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (DAZED + "action wake (target: creature): target loses dazed", ["never-applied"]),
        (DAZED + "rule r:\n    on action when actor is dazed: cancel", ["never-applied"]),
        (DAZED + WARDS, ["never-applied"]),
        (DAZED + VENOM, []),
        (DAZED + "creature sot, is dazed", []),
        (DAZED + "dazed reeling\ncreature sot, is reeling", []),
        (DAZED + "condition out, includes dazed\ncreature sot, is out", []),
        ('use effects\ncondition dazed:\n    waive never-applied "The GM does."', []),
        ("option gritty: truth = no", ["never-used"]),
        ("option g: truth = no\nrule r:\n    on action: stop\nremove rule r when g", []),
        ("table toll[n: number] -> number:\n    else: 1", ["never-used"]),
        ("event alarm\nrule r:\n    on alarm: cancel", ["never-raised", "never-fires"]),
        ('event alarm:\n    waive never-raised "Hosts do."\nrule r:\n    on alarm: cancel', []),
        ("event alarm\nevent bell is alarm\naction ring: raise bell", []),
        ("rule r:\n    on action when no: cancel", ["never-fires"]),
        (
            'rule r:\n    on action when actor.side == "a" and actor.side == "b": cancel',
            ["never-fires"],
        ),
        ("rule r:\n    on action when roll d6 == 1 and roll d6 == 2: cancel", []),
        (PAIR.format("1") + "creature odd, b = a", ["circular-value"]),
        (PAIR.format("1") + "creature odd, a = 2, b = a", []),
        (
            PAIR.format("wit of self") + "phrase wit of (c: creature) -> number: c.a",
            ["circular-value"],
        ),
        (PAIR.format("boss.a") + "    boss: creature", []),
    ],
)
def test_warnings(make_pack, rules, expected):
    assert codes(make_pack(rules)) == expected


def test_a_scenario_does_not_count_as_applying(make_pack):
    test = 'scenario "x":\n    given a: creature\n    a becomes dazed\n    expect a is dazed'
    assert codes(make_pack(DAZED, test)) == ["never-applied"]


def test_a_base_is_not_warned_about(make_pack):
    make_pack(DAZED)
    assert codes(make_pack(name="house", extends="../mine")) == []


def test_more_than_five_ids(make_pack):
    test = 'scenario "x":\n    covers a, b, c, d, e, f\n    expect yes'
    folder = make_pack("", test, files={"ledger/a.tsv": "id\n" + "\n".join("abcdef")})
    assert codes(folder) == ["covers-too-many"]


def test_a_problem_is_reported_at_its_line(make_pack):
    rules = """
    use effects
    kind knack is effect:
        taken_at: text
        on validation of bearer when bearer.side != "elves": object that "elves only" at taken_at
    knack keen
    phrase takes (what: knack) in creature:
        let mine = self gains what
        for one in every knack of self: one.taken_at = this line
    phrase is doomed in creature: refuse "doomed"
    creature elf, side "elves", takes keen
    creature dwarf:
        takes keen
    creature troll, is doomed
    """
    found = [(each.place.line, each.message) for each in check(load(make_pack(rules)))]
    assert found == [(12, "`dwarf`: elves only"), (13, "`troll`: doomed")]


def test_only_strict_fails_on_a_warning(make_pack, cli):
    folder = make_pack(DAZED)
    assert cli("check", folder).exit_code == 0
    result = cli("check", folder, "--strict", "--format", "github")
    assert result.exit_code == 1
    assert "::warning file=mine/main.rules,line=2,title=never-applied::" in result.output
