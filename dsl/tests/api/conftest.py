import pytest

import rulewright as rw

DUEL = """
use checks, hit_points, turns, items

scale stance: low, high
extend scale modifier_type: magic
extend scale resource: move

extend kind game:
    budgets move

extend kind creature:
    agility: number = 1
    guard: number = 10 + agility, modified by tally
    capacity[resource] = 1
    stance: stance
    motto: text
    favour[stance: stance]: number
    grudge[other: creature]: number
    knack: dice
    plan: action
    brave: truth
    omen: bell

kind bell:
    tone: number
kind blade is item:
    edge: dice
    chime: bell
blade sabre, edge 1d6, chime new bell with tone 3
blade foil, edge 1d4

item ring, hands 0:
    on guard of bearer: +1 magic
item cloak, hands 0:
    on guard of bearer: +2 magic
    action vanish, costs 1 move:
        let look = raise check by actor, dc 1, secret
        if look.succeeded: actor.brave = yes

## A seasoned fencer.
creature captain, agility 3, hp 20, favour[high] 2:
    wearing ring, cloak
    wielding sabre

action lunge (target: creature) with (blade: blade), costs 1 move:
    requires target is not actor else "not at oneself"
    let hurt = roll blade.edge
    if ask target "Parry?" default no:
        target.stance = ask target "How?" from every stance
        hurt = 0
    target.hp = max(target.hp - hurt, 0)

action shout (volume: number), costs 1 move: actor.agility = volume
"""


@pytest.fixture
def duel(make_pack):
    return make_pack(DUEL, name="duel")


@pytest.fixture
def game(duel):
    game = rw.Game(rw.load(duel), seed=1)
    game.create("ann", "captain")
    game.create("bo", "creature", {"hp": 30})
    return game
