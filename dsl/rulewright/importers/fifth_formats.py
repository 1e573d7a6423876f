"""The fifth edition formats, each read into a StatBlock."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from rulewright.importers.prose import ABILITIES
from rulewright.importers.records import BadRecord, Record, dig, items, mapping, number, text
from rulewright.importers.stat_blocks import StatBlock

_HEADINGS = ("resistances", "immunities", "vulnerabilities")
_NOT_ACTIONS = {
    "special_abilities": "",
    "traits": "",
    "reactions": " (reaction)",
    "bonus_actions": " (bonus action)",
    "legendary_actions": " (legendary action)",
}
_MOST_REPEATS = 20


def _common(record: Record, scores: Record) -> StatBlock:
    if not text(record.get("name")):
        raise BadRecord("its `name` is missing")
    armor = next(iter(items(record.get("armor_class"))), record.get("armor_class"))
    block = StatBlock(
        name=text(record["name"]),
        size=text(record.get("size")),
        type=text(record.get("type")),
        challenge=_challenge(record.get("challenge_rating", record.get("challenge_rating_text"))),
        ac=number(armor.get("value") if isinstance(armor, dict) else armor, "armor_class"),
        hp=number(record.get("hit_points"), "hit_points"),
        scores={ability: number(scores.get(ability), ability) for ability in ABILITIES},
    )
    speeds = mapping(record.get("speed"))
    block.speeds = {way: number(feet) for way, feet in speeds.items() if number(feet)}
    block.hovers = speeds.get("hover") is True
    for key, suffix in _NOT_ACTIONS.items():
        block.traits += [(name + suffix, said) for name, said in _described(record.get(key))]
    block.actions = _described(record.get("actions"))
    languages = record.get("languages")
    block.flavour = {
        "Alignment": text(record.get("alignment")).removeprefix("unaligned"),
        "Languages": text(
            dig(languages, "as_string") if isinstance(languages, dict) else languages
        ),
        "Other Armor Classes": ", ".join(
            str(number(dig(other, "value"))) for other in items(record.get("armor_class"))[1:]
        ),
    }
    return block


def _challenge(value: Any) -> str:
    plain = re.fullmatch(r"\d{1,2}\.\d{1,4}", text(value))
    return str(Fraction(plain[0])) if plain else text(value)


def _described(entries: Any) -> list[tuple[str, str]]:
    return [(text(dig(e, "name")) + _limit(e), text(dig(e, "desc"))) for e in items(entries)]


def _limit(entry: Any) -> str:
    """How often something can be used, as a stat block prints it."""
    usage = mapping(dig(entry, "usage") or dig(entry, "usage_limits"))
    sort = text(usage.get("type")).lower().replace("_", " ")
    figure = number(usage.get("min_value", usage.get("times", usage.get("param"))))
    if "rest" in sort:
        return " (Recharges after a rest)"
    return f" (Recharge {figure}-6)" if "recharge" in sort else f" ({figure}/Day)" if sort else ""


def _phrases(value: Any) -> list[str]:
    """`cold, fire; bludgeoning, piercing, and slashing from nonmagical attacks`, or a list."""
    listed = map(text, value) if isinstance(value, list) else text(value).split(";")
    return [phrase.strip() for phrase in listed if phrase.strip()]


def _conditions(value: Any) -> list[str]:
    return [name.strip() for phrase in _phrases(value) for name in phrase.split(",")]


def _defend(block: StatBlock, record: Record) -> None:
    def given(key: str) -> Any:
        return record.get(f"{key}_display") or record.get(key)

    block.defences = {heading: _phrases(given(f"damage_{heading}")) for heading in _HEADINGS}
    block.condition_immunities = _conditions(given("condition_immunities"))


def _routine(action: Any) -> list[str]:
    """The first way of making a Multiattack."""
    options = items(dig(action, "action_options", "from", "options"))[:1]
    steps = items(dig(action, "actions")) or [
        s for o in options for s in items(dig(o, "items")) or [o]
    ]
    counts = ((text(dig(s, "action_name")), number(dig(s, "count"))) for s in steps)
    return [name for name, count in counts for _ in range(min(count, _MOST_REPEATS))]


def read_srd(record: Record) -> StatBlock:
    """A record of the 5e-bits database."""
    if "index" not in record and ("slug" in record or "key" in record):
        raise BadRecord("it is an Open5e record, so import it as `open5e`")
    block = _common(record, record)
    for entry in items(record.get("proficiencies")):
        sort, _, name = text(dig(entry, "proficiency")).lower().partition(": ")
        ability = next((a for a in ABILITIES if sort == "saving throw" and a[:3] == name), "")
        (block.saves if ability else block.skills)[ability or name] = number(dig(entry, "value"))
    senses = mapping(record.get("senses")).items()
    block.senses = {name: number(feet) for name, feet in senses if name != "passive_perception"}
    _defend(block, record)
    block.routine = next(filter(None, map(_routine, items(record.get("actions")))), [])
    return block


def read_open5e(record: Record) -> StatBlock:
    """A record of either version of the Open5e API."""
    if "index" in record and "proficiencies" in record:
        raise BadRecord("it is a 5e-bits record, so import it as `5e-srd`")
    is_second = "ability_scores" in record
    block = _common(record, mapping(record["ability_scores"]) if is_second else record)
    saves = mapping(record.get("saving_throws"))
    bonuses = {a: saves.get(a) if is_second else record.get(f"{a}_save") for a in ABILITIES}
    block.saves = {ability: number(n) for ability, n in bonuses.items() if n not in (None, "")}
    skills = mapping(record.get("skill_bonuses" if is_second else "skills"))
    block.skills = {skill: number(bonus) for skill, bonus in skills.items()}
    _defend(block, mapping(record.get("resistances_and_immunities")) or record)
    if not is_second:
        found = re.findall(r"([a-z]+) (\d{1,4}) ?f", text(record.get("senses")).lower())
        block.senses = {sense: int(feet) for sense, feet in found}
        return block
    senses = ("darkvision", "blindsight", "tremorsense", "truesight")
    block.senses = {s: feet for s in senses if (feet := number(record.get(f"{s}_range")))}
    actions, block.actions = block.actions, []
    for entry, (name, said) in zip(items(record.get("actions")), actions, strict=True):
        sort = text(dig(entry, "action_type") or "action").lower().replace("_", " ")
        if sort == "action":
            block.actions.append((name, said))
        else:
            block.traits.append((f"{name} ({sort})", said))
    return block
