"""What holds for any dice, and over any run of legal actions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rulewright as rw
from fuzz.random_play import Fight
from rulewright.runtime import dice
from rulewright.runtime.chance import Seeded

seeds = st.integers(0, 2**32)
pools = st.builds(
    "{}d{}{}{}".format,
    st.integers(1, 8),
    st.integers(3, 20),
    st.sampled_from(["", "ro1", "rr<3", "mi2", "ma3"]),
    st.sampled_from(["", "kh1", "kl2", "ph1", "pl3", "k>2"]),
)
formulas = st.recursive(
    pools | st.integers(0, 9).map(str),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner)
        | st.builds("({} / {})".format, inner, st.integers(1, 4))
    ),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def srd5():
    return rw.load("srd5")


@given(formulas, seeds)
def test_dice_stay_in_bounds_by_either_path(text, seed):
    value, fast, slow = dice.parse(text), Seeded(seed), Seeded(seed)
    low, high = value.bounds
    for _ in range(20):
        assert low <= fast.total(value) == value.total(slow.die) <= high


def test_the_bounds_of_a_huge_die_take_no_pass_over_its_faces():
    rerolls = "".join(f"ro{n}" for n in range(3, 200))
    assert dice.parse(f"3d1000000{rerolls}rr<3rr>999990").bounds == (3, 2_999_970)


@settings(max_examples=3)
@given(seeds)
def test_the_same_seed_gives_the_same_trace(srd5, seed):
    first, second = Fight(srd5, seed), Fight(srd5, seed)
    first.play(10)
    second.play(10)
    assert first.trace == second.trace
    assert any(step.kind == "roll" for step in first.trace)


@settings(max_examples=4)
@given(seeds)
def test_legal_actions_keep_hit_points_in_their_limits(srd5, seed):
    """The player also checks refusals, undo and restored copies as it goes."""
    fight = Fight(srd5, seed)
    fight.play(25)
    for name in fight.game.names:
        assert 0 <= fight.game.read(f"{name}.hp") <= fight.game.read(f"{name}.max_hp")


@settings(max_examples=10)
@given(seeds, st.integers(1, 40))
def test_an_action_refused_part_way_leaves_the_state_unchanged(srd5, seed, hp):
    game = rw.Game(srd5, seed, defaults=True)
    game.do(f"given ann, bo: creature with hp {hp}, wielding longsword")
    before = game.save()
    with pytest.raises(rw.Refusal, match="second thoughts"):
        game.do('ann attacks bo:\n    on attack_action at finished: refuse "second thoughts"')
    assert game.save() == before
