"""Any text gives diagnostics or a program, and any program runs or is refused in plain words."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rule_text import programs, real_files, slipped
from rulewright.codes import CODES
from rulewright.packs.loader import load
from rulewright.packs.manifest import BUNDLE
from rulewright.runtime.engine import Engine
from rulewright.runtime.values import RuleError
from rulewright.syntax.parser import parse
from rulewright.testing import runner

GAME = (Path(__file__).with_name("base.rules").read_text("utf-8")).split("\n", 2)[2]
PLAY = """
option gritty: truth = no

amend weapon sword when gritty:
    damage 2d6

event cheer is attack:
    stage aiming before rolling
    fans: list of creature

extend kind creature:
    speed: number = 30, modified

condition slow:
    before prone
    on speed of bearer: total = max(total / 2, 5)

phrase best of (crowd: list of creature) -> creature:
    for one in crowd where one.hp > 0: return one
    return first x in crowd where x is bloodied sorted by x.hp

scenario "a blow":
    rows face, left:
        15, 7
    given aria, orc: creature with size large, grudge[nothing] 1
    dice d20: face
    dice d8: 3
    answer yes to "again"
    aria strikes orc with sword:
        on attack: aim carefully
    expect orc.hp == left and reach[orc.size] == 10
    expect attack by aria happened once
    expect last attack.total > 2
    let club = new weapon with damage 1d4, element fire
    change orc: hp 0
    if ask aria "again, {orc}?" default no: note "{x.hp for x in every creature}"
    try: raise cheer by aria against best of [aria, orc], fans aria, orc
    else: stop
    repeat 2 times: orc.grudge[aria] += 1 if gritty else 2
    expect refusal "down": orc strikes aria
    expect chance of roll d4 > 3 is 1/4
    expect orc.speed == 30
"""
INTERNALS = re.compile(r"Traceback|textx|Expected |[␤␎␏]|\\[dws]\b|\w\(kind=")


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    root = tmp_path_factory.mktemp("any")
    (root / "pack.toml").write_text('format = 1\nname = "any"\n')
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RULEWRIGHT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield root


def holds_up(pack, text, beside=""):
    loaded = load(pack, unsaved={pack / "a.rules": beside, pack / "b.rules": text})
    for found in loaded.diagnostics:
        assert found.code in CODES
        assert not INTERNALS.search(found.message + found.help)
        assert 1 <= found.place.line <= loaded.program.sources[found.place.file].count("\n") + 1
    if loaded.errors:
        return []
    try:
        engine = Engine(loaded.program, tracing=True)
    except RuleError:
        return []
    return [runner.run(engine, each, True) for each in loaded.program.of_kind("scenario")]


def test_the_sample_game_is_sound(pack):
    assert [outcome.failures for outcome in holds_up(pack, PLAY, GAME)] == [[]]


@pytest.mark.parametrize(
    "claim",
    [
        "max(large, nothing) is large",
        "(first of [nothing, large]) < medium",
        "(first of [nothing, large]) + 1 is nothing",
        "(last of (each x in [large, nothing] sorted by x)) is large",
        '(copy of 3) == 3 and (entry of "a") == "a"',
    ],
)
def test_odd_values_have_an_answer(pack, claim):
    (outcome,) = holds_up(pack, f'scenario "odd":\n    expect {claim}\n', GAME)
    assert outcome.failures == []


@given(st.text(max_size=40) | programs)
def test_any_text_gives_a_tree_or_a_diagnostic(text):
    lines, problems = parse(text, "f")
    has_code = any(line.partition("#")[0].strip(" \t\n").isalnum() for line in text.split("\n"))
    assert lines or problems or not has_code
    assert not any(INTERNALS.search(problem.message) for problem in problems)


@given(programs)
def test_any_tree_compiles_or_gives_diagnostics(pack, text):
    holds_up(pack, text, GAME)


@settings(max_examples=40)
@given(slipped(PLAY))
def test_a_slip_in_a_scenario(pack, text):
    holds_up(pack, text, GAME)


@settings(max_examples=40)
@given(slipped(GAME))
def test_a_slip_in_the_rules(pack, text):
    holds_up(pack, text, PLAY)


@settings(max_examples=10)
@given(st.data())
def test_a_slip_in_the_library(pack, data):
    modules = [path for path in real_files() if path.parent == BUNDLE / "stdlib"]
    module = data.draw(st.sampled_from(modules))
    texts = {
        module: data.draw(slipped(module.read_text("utf-8"))),
        pack / "a.rules": f"use {module.stem}",
    }
    assert all(found.code in CODES for found in load(pack, unsaved=texts).diagnostics)
