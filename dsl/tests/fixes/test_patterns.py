"""The compiler that needs no key, on the bundled packs' patterns."""

import json
from functools import cache

import pytest

from rulewright.fixes.checking import check
from rulewright.fixes.drafts import Declined, Request
from rulewright.fixes.offline import compile_fix
from rulewright.fixes.phrasebook import Phrasebook
from rulewright.fixes.proposals import destination
from rulewright.packs import fixlog
from rulewright.packs.loader import load
from rulewright.packs.manifest import BUNDLE, find_pack

CASES = BUNDLE.parent / "shared" / "cases" / "house-rules.jsonl"


@cache
def loaded(name):
    return load(name, scenarios=False)


def request(said):
    return Request(said, "mine.fix.1", 1, "fix_1")


def draft(said, pack="srd5"):
    return compile_fix(loaded(pack), request(said))


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("At my table, crits deal max damage plus the roll.", "on crit: add maximum of dice"),
        ("Players crit on a 19-20", "natural >= 19 and attacker is player"),
        ("Scorching Ray uses d8s", "damage 2d8 fire"),
        ("firebolt does a d12 instead of a d10 from now on", "damage 1d12 fire"),
        ("Goblins have twenty-five hit points", "hp 25"),
        ("Death saves are DC twelve, but not for PCs", "when roller is not player: dc = 12"),
        ("Second Wind takes an action", "costs 1 action, costs 1 second_winds"),
        ("You can dash as a bonus action", "as a bonus action if there is one"),
        ("Hold Person uses a Cha save instead of Wisdom", "save_ends charisma"),
        ("You get +2 to hit against prone enemies", "on attack when target is prone"),
        ("You get +2 to hit while you're prone", "on attack when roller is prone"),
        ("A natural 1 on an attack knocks you prone", "attacker becomes prone"),
    ],
)
def test_a_plain_sentence_becomes_the_change(said, line):
    assert line in draft(said).change


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ("crits don't deal max damage plus the roll", "cannot place"),
        ("crits deal max damage plus the roll on Tuesdays", "“Tuesdays”"),
        ("Crits are just double damage.", "(6 + 3) × 2 = 18"),
        ("Fireball deals 6d6 instead of 10d6", "8d6 at present"),
        ("greatswords deal a d12", "1d12, or 2d12"),
        ("Fireball deals 6d6, only for players", "cannot place"),
        ("players crit on a 19 or 20, only for monsters", "Can you say it another way"),
        ("Longswords also deal 1d6 fire damage", "cannot place"),
        ("Poisoned just gives -2 on attack rolls", "cannot place"),
        ("When you hit with a maul, you fall prone", "another way"),
        ("Crits cause exhaustion, but only for players", "deals it, or"),
        ("Crits ought to feel scarier", "“scarier”"),
        ("give Dash a Constitution save", "What is the DC"),
        (
            "Give Morale Check a WIL save.",
            "no action called “Morale Check” and no ability called “WIL”",
        ),
    ],
)
def test_anything_else_gets_a_question(said, words):
    with pytest.raises(Declined) as declined:
        draft(said)
    assert declined.value.outcome == "question" and words in str(declined.value)


def test_a_sentence_with_no_mechanics_is_refused():
    with pytest.raises(Declined) as declined:
        draft("If it's awesome enough, I'll let it slide.")
    assert declined.value.outcome == "refused"


@pytest.mark.parametrize("pack", ["srd5", "pf2e"])
def test_every_form_that_is_offered_is_understood(pack):
    examples = Phrasebook(loaded(pack).packs).examples()
    assert len({draft(example, pack).change for example in examples}) == len(examples) > 5


def test_the_crit_fix_passes_the_checks_and_one_that_does_nothing_fails_them(tmp_path):
    before = load(destination(find_pack("srd5"), beside=tmp_path), scenarios=False)

    def checked(said):
        return check(before, request(said), draft(said), before.pack.root / "a.rules", diff=False)

    assert "1d8+3 becomes 8 + 1d8 + 3" in checked("crits deal max damage plus the roll").reading
    assert "(1d8 + 3) × 2" in checked("crits double the whole total").reading
    with pytest.raises(Declined, match="already"):
        checked("poisoned creatures have disadvantage on attacks")


@pytest.mark.skipif(not CASES.exists(), reason="../shared is absent")
def test_no_shared_case_that_should_be_declined_compiles():
    cases = [json.loads(line) for line in CASES.read_text().splitlines()]
    for case in (case for case in cases if case["expect"] != "compile"):
        with pytest.raises(Declined):
            draft(case["say"])


def test_each_of_srd5s_thirteen_fixes_has_rules():
    fixes = fixlog.entries(find_pack("srd5"))
    assert len(fixes) == 13 and all(fix.rules(loaded("srd5").program) for fix in fixes)


def test_an_overlay_inherits_patterns_and_a_word_that_it_would_ignore_is_asked_about(
    cli, skirmish, make_pack
):
    patterns = """
        format = 1
        [patterns.careless]
        say = "ban {action} for {n} days"
        change = "remove action ${action}"
    """
    pack = make_pack(extends="../skirmish", files={"fix-patterns.toml": patterns})
    assert cli("fix", pack, "Morale Check needs a willpower save", "--dry-run").exit_code == 0
    assert "cannot take “3” into account" in cli("fix", pack, "ban rally for 3 days").stdout


@pytest.mark.parametrize(
    "body",
    [
        'say = "ban (rally"',
        'say = "ban <nothing>"',
        "say = 3",
        'say = "ban rally"',
        """say = "ban rally"\nchange = "${open('pack.toml')}" """,
        'say = "ban rally"\nchange = "${a}"\nlet.a = "${a}"',
    ],
)
def test_a_faulty_pattern_is_an_error_that_names_its_file(cli, skirmish, body):
    (skirmish / "fix-patterns.toml").write_text(f"format = 1\n[patterns.ban]\n{body}")
    result = cli("fix", skirmish, "ban rally")
    assert result.exit_code == 2 and "fix-patterns.toml" in result.stderr


def test_evaluation_tells_right_from_wrong(cli, skirmish, tmp_path):
    proof = (
        'scenario "mine":\n    given a, b: creature with hp 9\n    dice d8: 8\n'
        "    a attacks b\n    expect b.hp == "
    )
    cases = [
        {"say": "attacks deal a d8", "scenario": proof + "1"},
        {"say": "attacks deal a d8", "scenario": proof + "2"},
        {"say": "attacks deal a d8"},
        {"say": "attacks explode"},
        {"say": "be nice", "expect": "refuse"},
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    result = cli("evaluate", "cases.jsonl", "--pack", skirmish, "--format", "json")
    verdicts = [case["verdict"] for case in json.loads(result.stdout)["cases"]]
    assert verdicts == ["right", "wrong", "unchecked", "missed", "declined"]
    assert result.exit_code == 1
