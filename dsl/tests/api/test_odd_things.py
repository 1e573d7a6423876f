"""Things of the wrong kind, and text that cannot be printed."""

import json

import pytest

import rulewright as rw


def test_only_a_creature_has_legal_actions(game):
    game.do("let idea: action = ann lunges bo with sabre")
    with pytest.raises(rw.InputError, match="`idea` is not a creature"):
        game.actions("idea")


@pytest.mark.parametrize("line", ["let x = bo.bearer.guard", "bo.bearer.agility = 3"])
def test_a_bearer_of_another_kind_is_named(game, line):
    game.do("given gong: bell")
    game.do("attach bo to gong")
    with pytest.raises(rw.RuleError, match="`bell` is not a creature, so it has no"):
        game.do(line)


@pytest.mark.parametrize("encode", [str, str.encode])
def test_half_a_surrogate_pair_in_a_save_is_replaced(game, encode):
    game.do('bo.motto = "MOTTO 🎲"')
    restored = rw.Game.restore(game.rules, encode(game.save().replace("MOTTO", r"\ud800")))
    assert restored.read("bo.motto") == "? 🎲"
    data = json.loads(game.save()) | {"packs": ["\ud800"]}
    with pytest.raises(rw.SaveError, match=r"the pack \?"):
        rw.Game.restore(game.rules, encode(json.dumps(data)))
