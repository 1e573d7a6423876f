"""Odds through the interpreter: against brute force, and as expectations."""

from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rulewright.packs.loader import load
from rulewright.probability.branching import Branching
from rulewright.runtime.chance import Chance
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.testing import runner
from rulewright.testing.director import Director
from rulewright.testing.enumeration import odds_of

RULES = """
use effects

extend kind creature:
    score: number

event poke:
    against target: creature
    force: number

condition sore:
    on poke against bearer: force += value

rule land:
    after sore
    on poke: target.score += force

phrase patient roll -> number: 1 + patient roll if roll d2 == 1 else 0
"""
STEPS = [
    "raise poke against a, force roll d2",
    "raise poke against (a if roll d2 == 1 else b), force 1",
    "if roll 2d2kh1 == 2: a becomes sore 1",
    "if roll d2 == 1: a loses sore",
    "a.score = min(a.score, roll d3)",
    "b.score += first of faces of 2d2",
    "if roll d2 == 2: a.score += last poke.force",
    "dice d2: 1",
    'try:\n        a.score += 1\n        requires roll d2 == 1 else "no"',
]


@pytest.fixture
def scenario(make_pack):
    def compiled(*steps):
        body = "".join(f"    {step}\n" for step in steps)
        program = load(make_pack(RULES, f'scenario "it":\n{body}')).sound().program
        return program, program.of_kind("scenario")[0]

    return compiled


def brute_force(engine, case):
    """Every face of every die, in a new game each time, merging nothing."""
    every, found = Branching(), defaultdict(Counter)

    class Faces(Chance):
        die = every.die

    for _ in every.paths():
        director = Director(Game(engine, Chance(), history=True), Faces())
        assert all(runner.play(director, case, step) for step in case.node.kids)
        for label, value in director.game.table.observations:
            found[label][value] += Fraction(every.weight, every.out_of)
    return found


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=5))
def test_agrees_with_brute_force(scenario, steps):
    program, it = scenario(
        "given a, b: creature",
        *steps,
        "raise poke against b, force last poke.force",
        'observe 100 * a.score + b.score as "scores"',
        'observe a is sore as "sore"',
    )
    engine, case = Engine(program), it.clauses[0]
    found = odds_of(engine, case).observed
    assert {label: each.chances for label, each in found.items()} == brute_force(engine, case)


def test_equal_states_merge_so_that_long_scenarios_stay_exact(scenario):
    program, it = scenario(
        "given a: creature",
        *["raise poke against a, force roll d6"] * 12,
        "expect mean of a.score is 42",
        "expect chance of a.score == 12 is 1/2176782336",
    )
    assert runner.run(Engine(program), it).failures == []


def test_states_that_only_their_history_tells_apart_are_not_merged(scenario):
    program, it = scenario(
        "given a: creature",
        "if roll d2 == 2: raise poke against a",
        "expect chance of a.score == 0 is 1",
        "expect poke never happened",
    )
    assert [f.actual for f in runner.run(Engine(program), it).failures] == ["1 times"]


@pytest.mark.parametrize(
    ("steps", "kinds"),
    [
        (["expect chance of roll d8 > 5 is 3/8"], []),
        (["expect chance of roll d8 > 5 is about 38%"], []),
        (["expect chance of roll d8 > 5 is about 37.4%"], ["expect"]),
        (["expect chance of roll d8 > 5 is 38%"], ["expect"]),
        (["expect mean of roll d4 - 5 is -5/2"], []),
        (["expect mean of roll 1d6e6 is 21/5"], []),
        (["expect mean of patient roll is 1"], []),
        (["dice d6: 6", "expect mean of roll 2d6 is 19/2"], []),
        (["dice d4: 1", "expect mean of roll d6 is 7/2"], ["script"]),
        (["expect roll d6 < 6", "expect mean of roll d2 is 3/2"], ["expect"]),
        (['requires roll d6 < 6 else "no"', "expect mean of 1 is 1"], ["refused"]),
        (["expect mean of 6 / (roll d2 - 1) is 6"], ["error"]),
        (['expect chance of ask gm "Well?" is 0'], ["script"]),
        (["if roll d2 == 3: expect mean of 1 is 1"], ["script"]),
        (["let x = roll d6", "if x > 4: expect mean of x is 11/2"], []),
    ],
)
def test_expectations_are_judged_alike_by_every_engine(scenario, steps, kinds):
    program, it = scenario(*steps)
    for flavour in ({}, {"tracing": True}, {"covering": True}):
        assert [f.kind for f in runner.run(Engine(program, **flavour), it).failures] == kinds


def test_a_lenient_run_defaults_questions_and_still_judges(scenario):
    program, it = scenario("dice d4: 1", 'expect chance of ask gm "Well?" is 1')
    outcome = runner.run(Engine(program), it, lenient=True)
    assert [f.kind for f in outcome.failures] == ["expect"]
    assert outcome.improvised == ['"Well?" defaulted']


def test_every_branch_is_covered_and_a_changed_rule_is_caught(scenario):
    program, it = scenario(
        "given a: creature",
        "if roll d20 == 20: raise poke against a, force 20",
        "expect mean of a.score is 1",
    )
    (clause,) = program.definitions["rule land"].clauses
    outcome = runner.run(Engine(program, covering=True), it)
    assert outcome.passed
    assert (clause.declaration.file, *clause.node.span[:2]) in outcome.seen
    guard, body = clause.node.kids
    idle = replace(
        clause, node=clause.node._replace(kids=(guard, body._replace(op="block", kids=())))
    )
    mutant = Engine(program, substitutes={clause: idle})
    assert [f.actual for f in runner.run(mutant, it, lenient=True).failures] == ["0"]


def test_past_the_budget_comes_an_estimate_that_says_so(scenario):
    program, it = scenario('observe roll d100 + roll d100 as "sum"')
    found = odds_of(Engine(program), it.clauses[0], budget=100).observed["sum"]
    assert found.quality == "estimated from 10,000 runs, chances within 1.0%"
    assert abs(found.mean - Fraction(101)) < 2 * found.margin


def test_a_hopeless_step_is_given_up_long_before_the_budget(scenario, monkeypatch):
    program, it = scenario("given a: creature", "repeat 40 times: a.score += roll d20")
    replays = []
    performed = Director.perform

    def counted(director, case, step):
        if not isinstance(director.understudy, Branching):
            raise InterruptedError("the estimate has begun")
        replays.append(step)
        return performed(director, case, step)

    monkeypatch.setattr(Director, "perform", counted)
    with pytest.raises(InterruptedError):
        odds_of(Engine(program), it.clauses[0])
    assert len(replays) < 2000
