import pytest

from rulewright.analysis.english import plain_reading
from rulewright.packs.loader import load
from rulewright.packs.manifest import bundled_names

BASE = """
use checks, hit_points, durations, space
extend scale damage_type: fire
kind hero is creature
condition dazed
kind trap:
    notice: number
    bite: list of part
    rusty: truth
phrase (who: creature) can hear (other: creature) -> truth: who within 30 ft of other
"""
READINGS = {
    "condition it: on check by bearer when not roller is dazed: +2": (
        "On any check by the bearer, if the roller is not dazed: +2."
    ),
    "rule it: on check by hero at judging when natural in [19, 20]: outcome += 1": (
        "On any check by a hero (while judging), if the natural is 19 or 20: "
        "the outcome goes up by 1."
    ),
    "rule it: on hurt when not (total < 5 or critical): target becomes dazed for 2 rounds": (
        "On hurt, if the total is at least 5 and the damage is not critical: "
        "the target becomes dazed for 2 rounds."
    ),
    "rule it: on check when not roller can hear target: dc = (dc + 1) * 2": (
        "On any check, if the roller cannot hear the target: the DC becomes (the DC + 1) × 2."
    ),
    "effect it: on max_hp of bearer: +5": "When working out the max HP of the bearer: +5.",
    'action it: if ask gm "Is it dark?": actor regains 1d4': (
        "If the GM says yes to “Is it dark?”, the actor regains 1d4 HP."
    ),
    "trap it, notice 12, bite 2d6 fire, bite 1 fire, rusty": (
        "Notice: 12\nBite: 2d6 fire, 1 fire\nRusty"
    ),
    "table it[level: number] -> number:\n    else: level / 2\n    1 to 4: 2": (
        "1 to 4: 2\nanything else: level ÷ 2, rounded down"
    ),
}


@pytest.mark.parametrize("source", READINGS)
def test_readings(make_pack, source):
    program = load(make_pack(BASE + source)).sound().program
    (definition,) = (d for key, d in program.definitions.items() if key.endswith(" it"))
    assert plain_reading(program, definition.clauses) == READINGS[source]


def test_a_limited_change_reads_with_what_still_holds(make_pack):
    make_pack(BASE + "rule it: on check: +1", name="base")
    overlay = make_pack("replace rule it when roller is hero: on check: +3", extends="../base")
    program = load(overlay).sound().program
    assert plain_reading(program, program.definitions["rule it"].clauses) == (
        "On any check, if the roller is not a hero: +1.\nOn any check, if the roller is a hero: +3."
    )


@pytest.mark.parametrize("pack", bundled_names())
def test_every_bundled_rule_has_a_reading(pack):
    program = load(pack, scenarios=False).sound().program
    for key, definition in program.definitions.items():
        if any(clause.role in ("on", "body") for clause in definition.clauses):
            reading = plain_reading(program, definition.clauses)
            assert reading.replace("\n", "").isprintable(), key
            assert reading.endswith("."), key
