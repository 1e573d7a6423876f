"""A change limited by `when` holds only while its condition does."""

# ruff: noqa: E501

import pytest

import rulewright as rw

BASE = """
option house: truth = no
extend kind game:
    log: list of number
phrase log (n: number): game.log += n
event ping:
    by who: creature
event pong
rule tick:
    on ping: log 1
    on pong: log 7
kind charm:
    power: number
    glow: number = power
charm lucky, power 1:
    on ping by bearer: log 10
action wave:
    requires game.log is empty else "only once"
    log 1
phrase bonus -> number: 1
table price[n: number] -> number:
    1: 1
    else: 0
"""
PING, WEAR = "raise ping by ann", "attach new lucky to ann"
CASES = {
    "replace rule": ("replace rule tick when house:\n on ping: log 2", [PING, "raise pong"], [1, 7], [2]),
    "amend rule": ("amend rule tick when house:\n on ping: log 2", [PING, "raise pong"], [1, 7], [2, 7]),
    "remove rule": ("remove rule tick when house", [PING], [1], []),
    "remove a head": ("amend rule tick when house:\n remove on ping", [PING, "raise pong"], [1, 7], [7]),
    "amend field": ("amend charm lucky when house:\n power 2", ["log (new lucky).power"], [1], [2]),
    "amend formula": ("amend charm lucky when house:\n glow = 5", ["log (new lucky).glow"], [1], [5]),
    "amend entry": ("amend charm lucky when house:\n on ping by bearer: log 20", [WEAR, PING], [10, 1], [20, 1]),
    "replace entry": ("replace charm lucky when house:\n power 3", [WEAR, PING, "log ann.lucky.power"], [10, 1, 1], [1, 3]),
    "remove entry": ("remove charm lucky when house", [WEAR, PING], [10, 1], [1]),
    "replace action": ("replace action wave when house:\n log 2", ["ann waves"], [1], [2]),
    "amend body": ("amend action wave when house:\n log 2", ["ann waves"], [1], [2]),
    "remove requires": ('amend action wave when house:\n remove requires "only once"', ["ann waves"] * 2, None, [1, 1]),
    "remove action": ("remove action wave when house", ["ann waves"], [1], None),
    "replace phrase": ("replace phrase bonus -> number when house: 2", ["log bonus"], [1], [2]),
    "amend row": ("amend table price when house:\n 1: 2", ["log price[1]", "log price[3]"], [1, 0], [2, 0]),
    "extend table": ("extend table price:\n 3: 9 if house else 8", ["log price[3]", "log price[4]"], [8, 0], [9, 0]),
}  # fmt: skip


def played(rules, house, lines):
    """The log, or None if a line is refused."""
    game = rw.Game(rules)
    try:
        for line in ("given ann: creature", f"house = {house}", *lines):
            game.do(line)
    except rw.Refusal:
        return None
    return game.read("game.log")


@pytest.mark.parametrize("case", CASES)
def test_a_limited_change(make_pack, case):
    overlay, lines, off, on = CASES[case]
    make_pack(BASE, name="base")
    rules = rw.load(make_pack(overlay + "\n", extends="../base"))
    assert [played(rules, house, lines) for house in ("no", "yes", "no")] == [off, on, off]


def test_an_option_switched_by_a_table_and_the_trace_of_an_override(make_pack):
    make_pack(BASE, name="base")
    overlay = "amend option house: yes\nreplace rule tick when house:\n    on ping: log 2\n"
    game = rw.Game(rw.load(make_pack(overlay, extends="../base")))
    assert "[mine: tick, overrides base]" in str(game.do("raise ping"))
    assert game.read("game.log") == [2]


def test_an_option_starts_at_its_default(make_pack):
    rules = rw.load(make_pack("option pace: number = 3\noption dash: number = pace * 2\n"))
    assert rw.Game(rules).read("[pace, dash]") == [3, 6]
