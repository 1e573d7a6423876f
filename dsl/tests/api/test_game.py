import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import rulewright as rw
from rulewright.api import transcript

LUNGE = "ann lunges bo with sabre"


def test_things_are_made_from_plain_data(game):
    motto = 'Say "{no}", \\ # twice'
    fields = {"hp": 7, "brave": True, "stance": "high", "motto": motto, "knack": "2d6 + 1"}
    game.create("cy", "creature", fields | {"favour": {"low": -2}, "carrying": ["foil", "ring"]})
    assert {name: game.read(f"cy.{name}") for name in fields} == fields
    assert game.sheet("cy")["favour"] == {"low": -2}
    assert game.read("cy.gear") == ["foil", "ring"]
    assert game.read("every creature") == game.names == ["ann", "bo", "cy"]
    assert game.rules.entries("blade") == ["foil", "sabre"]


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda g: g.create("two words", "creature"), "cannot be a name"),
        (lambda g: g.create("cy", "creature", {"hp": 1.5}), "is not a value"),
        (lambda g: g.create("cy", "creature", {"hp": "1\nbo.hp = 0"}), "is not a value"),
        (lambda g: g.create("cy", "creature", {"agilty": 1}), "agilty"),
        (lambda g: g.create("ann", "creature"), "cannot name a new value"),
        (lambda g: g.act("lung", "ann"), "Did you mean `lunge`"),
        (lambda g: g.act("lunge", "ann", target="bo"), "needs its blade"),
        (lambda g: g.actions("anne"), "Did you mean `ann`"),
        (lambda g: g.do(" "), "empty"),
        (lambda g: g.do("bo.hp = 1\nbo.hp = 2"), "one at a time"),
        (lambda g: g.answer(True), "No question"),
    ],
)
def test_misuse_is_explained_and_changes_nothing(game, misuse, words):
    before = game.save()
    with pytest.raises((rw.InputError, rw.CompileError), match=words):
        misuse(game)
    assert game.save() == before


def test_legal_actions_follow_gear_requirements_and_costs(game):
    game.do("ann starts turn")
    legal = {str(action): action for action in game.actions("ann")}
    assert set(legal) == {LUNGE, "ann uses vanish", "ann shouts <volume>"}
    assert game.actions("bo") == []
    assert game.actions("ann", "lunge") == [legal[LUNGE]]
    game.act(legal["ann shouts <volume>"], volume=9)
    assert game.read("ann.agility") == 9
    assert game.actions("ann") == []


def test_questions_wait_for_their_answers(game):
    result = game.act("lunge", "ann", target="bo", blade="sabre")
    assert result.question == rw.Question(
        "bo", "Parry?", "truth", ("yes", "no"), "no", "lunge", False
    )
    with pytest.raises(rw.InputError, match="is waiting"):
        game.do("bo.hp = 1")
    with pytest.raises(rw.InputError, match="one of: yes, no"):
        game.answer("perhaps")
    assert game.answer(True).question.options == ("low", "high")
    with pytest.raises(rw.InputError, match="no default"):
        game.answer()
    done = game.answer("High")
    assert done.question is None
    assert done.steps[: len(result.steps)] == result.steps
    assert (game.read("bo.stance"), game.read("bo.hp")) == ("high", 30)


def test_defaults_on_opt_in_and_scripted_and_physical_dice(game):
    game.defaults = game.physical_dice = True
    game.do("dice d6: 5")
    game.do(LUNGE)
    assert game.do(LUNGE).question.type == "die"
    with pytest.raises(rw.InputError, match="1 to 6"):
        game.answer(7)
    game.answer(2)
    assert game.read("bo.hp") == 23


def test_undo_restores_everything_and_the_dice_fall_the_same(game):
    game.defaults = True
    before = game.save()
    first = game.do(LUNGE)
    game.do("given cy: captain")
    game.do("detach ann.cloak")
    assert [game.undo() for _ in range(3)][-1] == LUNGE
    assert game.save() == before
    assert game.read("ann.guard") == 15
    assert game.do(LUNGE) == first


def test_the_public_view_hides_a_secret_roll_and_what_it_decided(game):
    result = game.do("ann uses vanish")
    assert "1d20" in str(result) and "brave" in str(result)
    assert [step.text for step in result.public().steps[1:]] == [
        "vanish by ann",
        "something secret",
    ]


def test_a_roll_made_secret_by_a_rule_is_hidden_from_its_start(game):
    result = game.do("raise check by ann, dc 1:\n    on check at resolved: secret = yes")
    assert [step.text for step in result.public().steps[1:]] == ["something secret"]


def test_why_gives_the_formula_and_the_modifier_that_lost(game):
    why = game.why("ann.guard")
    assert (why.value, why.base, why.formula) == (15, 13, "10 + agility")
    assert [(each.label, each.value) for each in why.inputs] == [("agility", 3)]
    assert set(why.modifiers) == {
        rw.Modifier(2, "magic", "cloak", True),
        rw.Modifier(1, "magic", "ring", False),
    }
    assert game.names == ["ann", "bo"]


def test_a_game_becomes_a_scenario_that_passes_and_can_fail(game):
    game.do("dice d6: 4, 1, 6")
    for answers in ([False], [True, "high"]):
        game.do(LUNGE)
        for answer in answers:
            game.answer(answer)
    text = rw.Game.restore(game.rules, game.save()).scenario("a duel")
    assert transcript.failures(game.rules, text) == []
    assert (
        "expect bo.hp == 26" in transcript.failures(game.rules, text.replace("d6: 4", "d6: 3"))[0]
    )


def test_games_in_threads_do_not_interfere(duel):
    def play(rules, seed):
        game = rw.Game(rules, seed, defaults=True)
        game.create("ann", "captain")
        game.create("bo", "creature", {"hp": 500 + seed})
        traces = [(game.do(LUNGE), game.actions("ann"), game.why("ann.guard")) for _ in range(10)]
        return traces, game.save()

    alone, shared, interval = rw.load(duel), rw.load(duel), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            together = list(pool.map(lambda seed: play(shared, seed), range(6)))
    finally:
        sys.setswitchinterval(interval)
    assert together == [play(alone, seed) for seed in range(6)]


def test_importing_the_package_does_not_load_the_engine():
    code = "import sys, rulewright.cli.main; sys.exit('rulewright.api' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
