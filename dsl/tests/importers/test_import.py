import json
from pathlib import Path

import pytest

from rulewright.importers import prose
from rulewright.importers.drafts import word
from rulewright.packs.loader import load
from rulewright.runtime.chance import Seeded
from rulewright.runtime.dice import parse
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game

ROOT = Path(__file__).parents[3]
REFERENCE = ROOT.parent / "shared" / "reference"
OWN = ROOT / "examples" / "creatures"
shared = pytest.mark.skipif(not REFERENCE.is_dir(), reason="../shared/reference is absent")


def imported(cli, format_, file, out="beasts"):
    result = cli("import", format_, file, "--out", out, "--format", "json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def passes(cli, tmp_path, text):
    (tmp_path / "trial.rules").write_text(text)
    result = cli("test", "trial.rules", "--pack", "beasts")
    assert result.exit_code == 0, result.output


def test_an_open5e_creature_fights_as_its_file_says(cli, tmp_path):
    report = imported(cli, "open5e", OWN / "bog_drake.json")
    assert report["imported"] == 1
    assert [note["name"] for note in report["not_modelled"]] == ["Mire Walker"]
    assert "Not modelled: Mire Walker. Mud" in (tmp_path / "beasts/dragon.rules").read_text()
    passes(
        cli,
        tmp_path,
        """
scenario "a bite with its poison, then two claws":
    given drake: bog_drake
    given hero: creature with hp 100, ac 15
    dice d20: 10, 12, 9, 10
    dice d8: 4
    dice d6: 3, 4, 2
    drake multiattacks hero
    expect hero.hp == 100 - (4 + 3) - (3 + 4) / 2 - (2 + 3)

scenario "its spit is halved on a save, and must recharge":
    given drake: bog_drake
    given hero: creature with hp 100
    dice d20: 13
    dice d6: 1, 2, 3, 5
    drake unleashes bog_drake_caustic_spit at hero
    expect hero.hp == 95
    expect refusal "recharged": drake unleashes bog_drake_caustic_spit at hero

scenario "it resists plain steel, and ignores acid":
    given drake: bog_drake
    given hero: creature with wielding longsword
    dice d20: 19
    dice d8: 8
    hero attacks drake
    drake takes 9 acid
    expect drake.hp == 41
""",
    )


def test_a_foundry_creature_gets_the_older_terms(cli, tmp_path):
    imported(cli, "foundry-pf2e", OWN / "grave_moth.json")
    passes(
        cli,
        tmp_path,
        """
scenario "void is negative, vitality is positive, and off-guard is flat-footed":
    given moth: grave_moth
    given hero: creature with hp 50, ac 15
    dice d20: 10, 17
    dice d6: 4, 3, 4
    moth strikes hero
    expect hero.hp == 44
    moth uses grave_moth_ashen_gust on hero
    expect hero.hp == 41
    moth takes 2 positive
    expect moth.hp == 15
    moth becomes flat_footed
    expect moth.ac == 17
""",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"name": "A",\n oops}', "in.json:2: this is not JSON"),
        ("[]", "holds no creatures"),
        ("[1]", "holds no creatures"),
        (
            '{"name": "Imp", "armor_class": 12}',
            "record 1 (Imp) cannot be read as open5e: its `hit_",
        ),
        ('{"name": "Imp", "index": "imp", "proficiencies": []}', "import it as `5e-srd`"),
    ],
)
def test_bad_files_are_explained_and_write_nothing(cli, tmp_path, content, message):
    (tmp_path / "in.json").write_text(content)
    result = cli("import", "open5e", "in.json", "--out", "beasts")
    assert (result.exit_code, message in result.output) == (2, True), result.output
    assert not (tmp_path / "beasts").exists()


def test_the_old_foundry_layout_is_named(cli, tmp_path):
    (tmp_path / "old.json").write_text('{"name": "Imp", "type": "npc", "data": {}}')
    assert "layout from 2021" in cli("import", "foundry-pf2e", "old.json", "--out", "x").output


def test_a_results_page_with_awkward_names(cli, tmp_path):
    drake = json.loads((OWN / "bog_drake.json").read_text())
    names = ["Orc", "orc", '3 "Eyed" {One}\nrule evil', "Żmij", "D20"]
    page = {"count": 5, "results": [drake | {"name": name} for name in names]}
    (tmp_path / "page.json").write_text(json.dumps(page), "utf-16")
    assert imported(cli, "open5e", "page.json")["names"] == [
        *("imported_orc", "imported_orc_2", "imported_3_eyed_one_rule_evil", "żmij", "imported_d20")
    ]
    assert "already exists" in cli("import", "open5e", "page.json", "--out", "beasts").output


@pytest.mark.parametrize(
    ("said", "routine"),
    [
        ("It makes three attacks: one with its bite and two with its claws.", "Bite Claw Claw"),
        ("It makes two claw attacks.", "Claw Claw"),
        ("It makes two melee attacks or three ranged attacks.", "Bite Bite"),
        ("It attacks as often as it likes.", ""),
    ],
)
def test_routines(said, routine):
    attack = prose.Attack(1, False, 5, (0, 0))
    assert prose.read_routine(said, {"Bite": attack, "Claw": attack}) == routine.split()


@shared
@pytest.mark.parametrize("sample", ["open5e/*.json", "foundry/current/*.json"])
def test_every_sample_imports_and_fights(cli, tmp_path, sample):
    records = [json.loads(p.read_text()) for p in sorted((REFERENCE / "samples").glob(sample))]
    (tmp_path / "all.json").write_text(json.dumps(records))
    names = imported(cli, "open5e" if "open5e" in sample else "foundry-pf2e", "all.json")["names"]
    assert len(names) == len(records) > 2
    cast = "".join(f'    given c{i}: {name} with side "{i % 2}"\n' for i, name in enumerate(names))
    (tmp_path / "fight.rules").write_text(f'scenario "a fight":\n{cast}    fight\n')
    result = cli("simulate", "fight.rules", "--pack", "beasts", "--runs", 5, "--jobs", 1)
    assert result.exit_code == 0, result.output
    assert "undecided" not in result.output


def first_damage(action):
    for damage in action.get("damage", [])[:1]:
        return (damage["from"]["options"][0] if "from" in damage else damage)["damage_dice"]
    return None


def compare(game, record, name):
    """Each way in which an imported monster differs from the fields of its record."""
    monster = game.make(game.engine.kind(f"monster {name}"))

    def read(thing, field):
        return game.read(thing, game.engine.symbols.field(thing.key, field).slot)

    if (read(monster, "ac"), read(monster, "hp")) != (
        record["armor_class"][0]["value"],
        record["hit_points"],
    ):
        yield name
    weapons = list(read(monster, "gear"))
    # The octopus's Ink Cloud has an `attack_bonus` of 0, but is no attack.
    for action in (
        a for a in record.get("actions", []) if "attack_bonus" in a and "to hit" in a["desc"]
    ):
        own = word(action["name"].partition("(")[0])
        weapon = next((w for w in weapons if own in w.key), None)
        if weapon is None or read(weapon, "to_hit") != action["attack_bonus"]:
            yield f"{name} {own} bonus"
            continue
        weapons.remove(weapon)
        dice, part = first_damage(action), read(weapon, "damage")
        if dice and not (part and read(part, "dice") == parse(dice)):
            yield f"{name} {own} damage"


@shared
def test_all_the_srd_monsters(cli, tmp_path):
    file = REFERENCE / "dnd5e" / "5e-SRD-Monsters.json"
    records, names = json.loads(file.read_text()), imported(cli, "5e-srd", file)["names"]
    assert len(names) == 334
    assert cli("check", "beasts", "--strict").exit_code == 0
    program = load(tmp_path / "beasts", scenarios=False).program
    game = Game(Engine(program), Seeded(0))
    assert [d for pair in zip(records, names, strict=True) for d in compare(game, *pair)] == []

    trials = []
    for record, name in zip(records, names, strict=True):
        for action in record.get("actions", []):
            options = action.get("options", {}).get("from", {}).get("options", [action])
            saves = [o["name"] for o in options if "dc" in o and o.get("damage")]
            if action["name"] == "Multiattack":
                trials.append((name, "multiattacks hero", "attack"))
            elif "attack_bonus" not in action:
                powers = (f"{name}_{word(s.partition('(')[0])}" for s in saves)
                trials += [(name, f"unleashes {power} at hero", "damage") for power in powers]
    known = [
        t
        for t in trials
        if t[2] == "attack" or f"special_attack {t[1].split()[1]}" in program.definitions
    ]
    text = "".join(
        f'scenario "{i}":\n    given it: {name}\n    given hero: creature with hp 999\n'
        f"    it {deed}\n    expect {event} by it happened\n"
        for i, (name, deed, event) in enumerate(known)
    )
    (tmp_path / "trials.rules").write_text(text)
    failures = json.loads(
        cli("run", "trials.rules", "--pack", "beasts", "--format", "json").stdout
    )["failures"]
    executed = len(known) - len({failure["line"] for failure in failures})
    print(f"{executed} of {len(trials)} execute")
    assert executed >= 0.9 * len(trials) > 150
