"""What the bundled games list as legal, and that playing it at random holds up."""

from collections import Counter

import pytest

import rulewright as rw
from fuzz.random_play import Fight


@pytest.fixture(scope="module", params=["srd5", "pf2e"])
def rules(request):
    return rw.load(request.param)


def test_spells_are_listed_and_nonsense_is_not(rules):
    knows, spell = {"srd5": ("spells", "fire_bolt"), "pf2e": ("innate", "daze")}[rules.name]
    game = rw.Game(rules, 1)
    game.create("ann", "creature", {"hp": 10, knows: spell})
    game.create("bo", "creature", {"hp": 10})
    legal = game.actions("ann")
    lines = {action.line for action in legal}
    assert {f"ann casts {spell} at bo", "ann grapples bo"} <= lines
    assert not lines & {f"ann {verb} ann" for verb in ("attacks", "strikes", "grapples")}
    assert {name for a in legal if a.name == "cast" for name in a.arguments} <= {"spell", "targets"}
    assert "react" not in {action.name for action in legal}


def test_an_unlisted_action_can_still_be_performed(make_pack):
    pack = make_pack("action nod: stop\naction wink, unlisted: nod\n")
    game = rw.Game(rw.load(pack))
    game.create("ann", "creature")
    assert [action.line for action in game.actions("ann")] == ["ann nods"]
    assert "nod" in str(game.do("ann winks"))


def test_a_creature_that_a_spell_could_summon_is_no_target(make_pack):
    rules = """
        creature imp
        extend kind creature:
            calls: creature
        action poke (target: creature): stop
    """
    game = rw.Game(rw.load(make_pack(rules)))
    game.create("ann", "creature", {"calls": "imp"})
    assert [action.line for action in game.actions("ann")] == ["ann pokes ann"]


def test_a_short_random_fight(rules):
    counts = Counter()
    Fight(rules, 1, counts).play(60)
    assert counts["restores"] >= 2
    assert sum(name.startswith("actions: ") for name in counts) > 8
