"""Order, transactions, questions, riders and limits."""

import pytest

import rulewright as rw
from rulewright.api.ruleset import lines_of
from rulewright.runtime import replay, state
from rulewright.runtime.chance import Seeded
from rulewright.runtime.game import Game

LOG = """
extend kind game:
    log: list of text
phrase log (what: text): game.log += what
event ping:
    stages early, late
    by who: creature
"""


@pytest.fixture
def start(make_pack):
    def started(rules, overlay=None):
        folder = make_pack(files={"log.rules": LOG, "main.rules": rules}, name="base")
        game = rw.Game(rw.load(make_pack(overlay, extends="../base") if overlay else folder), 1)
        game.do("given ann, bo: creature")
        return game

    return started


def test_order_is_stage_then_before_then_pack_then_name(start):
    game = start(
        """
        rule a_late:
            on ping at late: log "late"
        rule c:
            on ping: log "c"
        rule d:
            on ping: log "d"
        rule z:
            before c
            on ping: log "z"
        """,
        """
        rule a:
            on ping: log "overlay"
        """,
    )
    game.do("raise ping by ann")
    log = game.read("game.log")
    assert log.index("z") < log.index("c")
    assert sorted(log[:3]) == ["c", "d", "z"]
    assert log[3:] == ["overlay", "late"]


def test_a_replacement_keeps_its_place(start):
    rules = "".join(f'rule {name}:\n    on ping: log "{name}"\n' for name in "abc")
    game = start(rules, 'replace rule b:\n    on ping: log "new"\n')
    game.do("raise ping by ann")
    assert game.read("game.log") == ["a", "new", "c"]


def test_copies_run_in_the_order_attached_even_after_a_save(start):
    game = start('kind bell:\n    on ping: log "{bearer}"\n')
    for name in ("bo", "ann", "bo"):
        game.do(f"attach new bell to {name}")
    game = rw.Game.restore(game.rules, game.save())
    game.do("raise ping by ann")
    assert game.read("game.log") == ["bo", "ann", "bo"]


@pytest.mark.parametrize(
    ("ending", "error"), [('refuse "no"', rw.Refusal), ('log "{1 / actor.n}"', rw.RuleError)]
)
def test_a_refusal_or_an_error_changes_nothing(start, ending, error):
    game = start(f"""
        extend kind creature:
            n: number
        kind bell
        action fumble:
            log "before"
            attach new bell to actor
            detach target
            {ending}
        """)
    before = game.save()
    with pytest.raises(error):
        game.do("ann fumbles on bo")
    assert game.save() == before


def test_a_cancelled_action_keeps_its_cost_and_try_undoes_only_its_block(start):
    game = start("""
        use resources
        extend scale resource: luck
        action wish, costs 1 luck: log "granted"
        rule foil:
            on wish at begun: cancel
        action gamble:
            log "kept"
            try:
                log "lost"
                refuse "no"
            else: log "instead"
        """)
    game.do("ann.capacity[luck] = 1")
    game.do("ann wishes")
    game.do("ann gambles")
    assert game.read("ann.left[luck]") == 0
    assert game.read("game.log") == ["kept", "instead"]


def test_riders_hold_for_one_use_and_do_not_reach_what_others_set_off(start):
    game = start("""
        kind echo:
            bearer: creature
            on ping at late when who is not bearer: raise ping by bearer
        action ring: raise ping by actor
        action flourish:
            ring on actor:
                on ping: log "rider {who}"
            ring
        """)
    game.do("attach new echo to bo")
    game.do("ann flourishes")
    game.do("ann rings")
    game.do("expect ping by bo happened 3 times")
    assert game.read("game.log") == ["rider ann"]


def test_the_depth_limit_names_the_cycle(start):
    game = start("""
        event pong
        rule there:
            on ping: raise pong
        rule back:
            on pong: raise ping
        """)
    with pytest.raises(rw.RuleError, match=r"deep: p.ng -> p.ng -> p.ng, in the rule `"):
        game.do("raise ping by ann")


def test_the_step_limit_names_the_action(start):
    game = start("""
        action dither:
            for a in 1 to 9000:
                for b in 1 to 9000: let c = a
        """)
    with pytest.raises(rw.RuleError, match=r"main\.rules:\d.* steps: dither"):
        game.do("ann dithers")


def test_a_formula_that_needs_itself_is_an_error(start):
    game = start("extend kind creature:\n    a: number = b\n    b: number = a\n")
    with pytest.raises(rw.RuleError, match="depends on itself"):
        game.read("ann.a")


class TestSuspension:
    @pytest.fixture
    def bet(self, start):
        played = start("""
            action bet:
                log "{roll d1000}"
                if ask actor "Again?" default no: log "{roll d1000}"
            """)
        rules = lines_of(played.rules)
        game = Game(rules.engine, Seeded(5))
        given = rules.statement("given ann: creature", {})
        game.transact(lambda: given.run(game))
        return game, lambda: rules.statement("ann bets", given.types).run(game)

    def test_a_question_rolls_back_and_resumes_with_the_same_dice(self, bet):
        game, work = bet
        before = state.freeze(game)
        pending = replay.attempt(game, work)
        assert state.freeze(game) == before
        assert [step.kind for step in pending.trace].count("roll") == 1
        assert replay.attempt(game, work, pending.answered(True), pending.digest) is None
        first, _ = game.read(game.world, "kind game@base.log")
        assert int(first) == pending.drawn[0].value

    @pytest.mark.parametrize(
        "record",
        [
            [("d6", "bet", 3)],
            [("d1000", "other", 3)],
            [("d1000", "bet", 1001)],
            [("d1000", "bet", 3), ("Again?", "bet", 2)],
            [("d1000", "bet", 3), ("Again?", "bet", 1), ("d1000", "bet", 3)],
        ],
    )
    def test_a_record_that_does_not_match_is_an_error(self, bet, record):
        game, work = bet
        before = state.freeze(game)
        with pytest.raises(rw.RuleError, match="the record has"):
            replay.attempt(game, work, [replay.Drawn(*entry) for entry in record])
        assert state.freeze(game) == before

    def test_changed_rules_are_an_error(self, bet):
        with pytest.raises(rw.RuleError, match="rules have changed"):
            replay.attempt(*bet, [], "another digest")
