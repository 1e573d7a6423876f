import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

import rulewright as rw

ROOT = Path(__file__).parents[3]
LUNGE = "ann lunges bo with sabre"


def state(game):
    return json.loads(game.save())["state"]


@pytest.fixture
def full(game):
    for line in (
        "bo.grudge[ann] = 2",
        "bo.knack = 4d6ro1kh3 - 2",
        "bo.omen = sabre.chime",
        "let idea: action = ann lunges bo with sabre",
        "bo.plan = idea",
        "let both = [ann, bo]",
        'observe bo.hp as "hp"',
        "dice d6: 3",
    ):
        game.do(line)
    return game


def test_every_sort_of_value_survives(full, duel):
    restored = rw.Game.restore(rw.load(duel), full.save())
    assert restored.save() == full.save()
    assert restored.read("bo.omen == sabre.chime and bo.plan == idea and bo.grudge[ann] == 2")
    restored.do("perform bo.plan")
    restored.answer(False)
    assert restored.read("bo.hp") == 27


def test_equal_states_give_equal_data(game):
    other = rw.Game.restore(game.rules, game.save())
    for line in ("bo.favour[low] = 1", "bo.favour[high] = 2"):
        game.do(line)
    detour = ("bo.brave = yes", "attach new bell to bo", "detach bo.bell", "bo.brave = no")
    for line in ("bo.favour[high] = 2", *detour, "bo.grudge[ann] = 0", "bo.favour[low] = 1"):
        other.do(line)
    assert state(game) == state(other)


def test_the_chat_bot_resumes_a_question_in_another_process(game, duel, tmp_path):
    game.do(LUNGE)
    file = tmp_path / "game.json"
    file.write_text(game.save())
    done = subprocess.run(
        [sys.executable, ROOT / "examples" / "chat_bot.py", duel, file],
        input="bo: maybe\nbo: no\n",
        env=os.environ | {"PYTHONPATH": str(ROOT / "dsl")},
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.startswith("@bo `maybe` does not answer")
    assert str(game.answer("no")) in done.stdout
    assert file.read_text() == game.save()


def test_added_rules_open_a_save_even_within_an_action(game, duel):
    game.do(LUNGE)
    (duel / "more.rules").write_text("extend kind creature:\n    luck: number = 4\n")
    restored = rw.Game.restore(rw.load(duel), game.save())
    assert restored.read("ann.luck + ann.guard") == 19
    assert (restored.question, restored.set_aside) == (game.question, "")
    assert str(restored.answer("no")) == str(game.answer("no"))


BET = """
extend kind creature:
    coins: number = 9
action bet:
    actor.coins -= roll d4
    let stake = ask actor "How much?" from [1, 2]
    if ask actor "Sure?": actor.coins -= stake
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("d4", "d6"),
        ("d4", "d4 + 1"),
        ("[1, 2]", "[2, 1]"),
        ("Sure?", "Really?"),
        ('ask actor "Sure?"', "stake > 0"),
        ("action bet:", "action wager:"),
        ("action bet:", "action bet:\n    requires actor.coins > 9"),
    ],
)
def test_a_line_that_would_now_go_otherwise_is_set_aside(make_pack, cli, tmp_path, old, new):
    game = rw.Game(rw.load(make_pack(BET)))
    game.create("ann", "creature", {"coins": 8})
    before = state(game)
    game.do("ann bets")
    game.answer(1)
    changed = make_pack(BET.replace(old, new))
    restored = rw.Game.restore(rw.load(changed), game.save())
    assert (restored.question, restored.set_aside, state(restored)) == (None, "ann bets", before)
    assert restored.scenario("so far") == game.scenario("so far")
    (tmp_path / "game.json").write_text(game.save())
    assert "again: ann bets" in cli("play", changed, "--load", "game.json", input="").stdout


TRAP = """
use damage
extend scale damage_type: fire, cold
kind trap:
    bite: list of part
trap pit, bite 1 fire, bite 2 cold
"""


@pytest.mark.parametrize("now", ["bite 1 fire", "bite 3 fire, bite 1 fire, bite 2 cold"])
def test_a_part_of_an_entry_outlasts_a_correction_to_the_entry(make_pack, now):
    game = rw.Game(rw.load(make_pack(TRAP)))
    game.do("let held = last of pit.bite")
    game.do("let again = held")
    rules = rw.load(make_pack(TRAP.replace("bite 1 fire, bite 2 cold", now)))
    restored = rw.Game.restore(rules, rw.Game.restore(rules, game.save()).save())
    assert restored.read("held.type is cold and maximum of held.dice == 2 and held == again")


def test_another_pack_is_refused(game, make_pack):
    with pytest.raises(rw.SaveError, match="needs the pack duel"):
        rw.Game.restore(rw.load(make_pack("kind bell\n")), game.save())


def bear_each_other(data):
    things = data["state"]["things"]
    things[1]["bearer"], things[2]["bearer"] = 2, 1


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda d: d.update({"rulewright saved game": 2}), "format 2"),
        (lambda d: d.pop("seed"), "`seed` is missing"),
        (lambda d: d["state"]["things"][1].update(kind="kind dragon"), "kind dragon"),
        (lambda d: d["state"]["things"][1]["fields"].update({"kind creature.hp": "9"}), "a number"),
        (lambda d: d["state"]["things"][1]["fields"].update({"kind creature.hp": 10**30}), "range"),
        (lambda d: d["state"]["things"][1]["fields"].update({"kind item.grip": 1}), "lacks"),
        (lambda d: d["state"]["names"].update(ann=[0] * 100_001), "items"),
        (lambda d: d["types"].update(ann="number"), "disagree"),
        (lambda d: d.update(waiting=LUNGE, drawn=[["d8", "lunge", 1]]), "the record has d8"),
        (lambda d: d.update(waiting="bo.hp = 0"), "waiting line"),
        (bear_each_other, "bear each other"),
    ],
)
def test_damage_is_named(game, damage, words):
    data = json.loads(game.save())
    damage(data)
    with pytest.raises(rw.SaveError, match=words):
        rw.Game.restore(game.rules, json.dumps(data))


@pytest.mark.parametrize("text", ["", "[]", "{", "[" * 100_000, b"\xff\xfe\0"], ids=range(5))
def test_what_is_not_a_save_is_refused(game, text):
    with pytest.raises(rw.SaveError):
        rw.Game.restore(game.rules, text)


def places(data):
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places(data[key])


def test_any_one_wrong_value_is_refused_or_gives_a_game_that_works(full):
    full.do(LUNGE)
    data, refused = json.loads(full.save()), 0
    for holder, key in list(places(data)):
        right = holder[key]
        for holder[key] in (None, -1, "x", [], {"thing": 0}):
            try:
                restored = rw.Game.restore(full.rules, json.dumps(data))
            except rw.SaveError:
                refused += 1
                continue
            with suppress(rw.Refusal, rw.RuleError, rw.InputError):
                restored.answer(False)
            restored.save()
        holder[key] = right
    assert refused > 100
