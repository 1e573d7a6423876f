"""A creature of Foundry VTT's Pathfinder system, as rules for `pf2e`."""

from __future__ import annotations

import html
import re
from typing import Any

from rulewright.importers.drafts import Draft, Vocabulary, declaration, listing, word
from rulewright.importers.records import BadRecord, Record, dig, items, mapping, number, text

BASE = "pf2e"
_BEFORE_REMASTER = {
    "vitality": "positive",
    "void": "negative",
    "holy": "good",
    "unholy": "evil",
    "off_guard": "flat_footed",
    "reactive_strike": "attack_of_opportunity",
    "nephilim": "aasimar",
    "empyrean": "celestial",
    "chthonian": "abyssal",
    "diabolic": "infernal",
    "fey": "sylvan",
    "sakvroth": "undercommon",
    "all_damage": "all",
    "area_damage": "area",
    "splash_damage": "splash",
    "death_effects": "death",
    "nonlethal_attacks": "nonlethal",
}
_SIZES = {
    "tiny": "tiny",
    "sm": "small",
    "med": "medium",
    "lg": "large",
    "huge": "huge",
    "grg": "gargantuan",
}
_FEATURES = (
    "attack_of_opportunity",
    "shield_block",
    "grab",
    "darkvision",
    "greater_darkvision",
    "low_light_vision",
)
_GEAR = ("weapon", "armor", "shield", "ammo", "consumable", "equipment", "treasure", "backpack")
_VERSATILE = {"b": "bludgeoning", "p": "piercing", "s": "slashing"}
_DICE = r"[1-9]\d?d[1-9]\d{0,2}(?: ?[-+] ?\d{1,3})?|\d{1,3}"


def _term(value: Any) -> str:
    return _BEFORE_REMASTER.get(word(text(value)), word(text(value)))


def draft(record: Record, words: Vocabulary) -> Draft:
    if "system" not in record and "data" in record:
        raise BadRecord(
            "it has Foundry's layout from 2021, with `data` in place of `system`. "
            "Open it in a current Foundry and export it again"
        )
    if record.get("type") != "npc" or not text(record.get("name")):
        raise BadRecord("it is not a Foundry creature, which has a `name` and the type `npc`")
    system, title = mapping(record.get("system")), text(record["name"])
    made = Draft(title, words.fresh(title), "creatures")
    _statistics(system, made, words)
    _senses(system, made, words)
    _defences(mapping(system.get("attributes")), made, words)
    for item in map(mapping, items(record.get("items"))):
        if item.get("type") == "melee":
            _strike(item, made, words)
        elif _term(item.get("name")) in _FEATURES:
            made.lines.append(f"has {_term(item['name'])}")
        elif item.get("type") != "action" or not _save_action(item, made, words):
            title, sort = text(item.get("name")), text(item.get("type"))
            if sort == "action":
                made.omit(
                    title, _plain(dig(item, "system", "description", "value")).strip() or title
                )
            else:
                made.omit(
                    "Gear" if sort in _GEAR else sort.removesuffix("Entry").capitalize(), title
                )
    return made


def _plain(description: Any) -> str:
    """Foundry's HTML and links, as text."""
    said = re.sub(r"@\w+\[(?:[^\[\]]|\[[^\[\]]*\])*\]\{([^{}]*)\}", r"\1", text(description))
    said = re.sub(r"@(?:UUID|Localize)\[[^\[\]]*?([^.\[\]]*)\]", r"\1", said)
    return html.unescape(re.sub(r"<[^<>]*>|&#\d{9,};?", " ", said))


def _sorted_out(values: list[Any], known: list[str], heading: str, made: Draft) -> list[str]:
    """The values that the pack has a word for. The rest become a note."""
    found = [next((t for t in (word(text(v)), _term(v)) if t in known), "") for v in values]
    made.omit(
        heading, ", ".join(text(v) for v, term in zip(values, found, strict=True) if not term)
    )
    return [term for term in found if term]


def _statistics(system: Record, made: Draft, words: Vocabulary) -> None:
    def needed(path: str) -> int:
        return number(dig(system, *path.split(".")), f"system.{path}")

    size = _SIZES.get(text(dig(system, "traits", "size", "value")), "medium")
    modifiers = (needed(f"abilities.{ability[:3]}.mod") for ability in words.members("ability"))
    saves = (
        f"{save} {needed(f'saves.{save}.value'):+}" for save in ("fortitude", "reflex", "will")
    )
    traits = _sorted_out(
        items(dig(system, "traits", "value")), words.members("trait"), "Traits", made
    )
    made.lines += [
        f"level {needed('details.level.value')}, size {size}",
        *listing("traits", traits),
        f"ability modifiers [{', '.join(map(str, modifiers))}]",
        f"ac {needed('attributes.ac.value')}, {', '.join(saves)}, hp {needed('attributes.hp.max')}",
        f"perception {needed('perception.mod'):+}",
        f"speed {number(dig(system, 'attributes', 'speed', 'value'))} ft",
    ]
    skills = mapping(system.get("skills"))
    for skill in _sorted_out(list(skills), words.members("statistic"), "Skills", made):
        made.lines.append(f"{skill} {number(dig(skills, skill, 'base')):+}")
    for speed in items(dig(system, "attributes", "speed", "otherSpeeds")):
        for gait in _sorted_out([dig(speed, "type")], words.members("gait"), "Speed", made):
            made.lines.append(f"{gait} speed {number(dig(speed, 'value'))} ft")
    for heading, path in (("AC", "ac.details"), ("HP", "hp.details"), ("Saves", "allSaves.value")):
        made.omit(heading, _plain(dig(system, "attributes", *path.split("."))))
    spoken = items(dig(system, "details", "languages", "value"))
    made.lines += listing(
        "speaks", _sorted_out(spoken, words.members("language"), "Languages", made)
    )


def _senses(system: Record, made: Draft, words: Vocabulary) -> None:
    for sense in items(dig(system, "perception", "senses")):
        name, acuity = _term(dig(sense, "type")), text(dig(sense, "acuity"))
        feet = number(dig(sense, "range"))
        if name in _FEATURES:
            made.lines.append(f"has {name}")
        elif words.has("sense", name) and acuity in words.members("acuity"):
            made.lines.append(f"has (new {name} with acuity {acuity}, range {feet or 30} ft)")
        else:
            made.omit("Senses", f"{name} {acuity} {feet or ''}")


def _defences(attributes: Record, made: Draft, words: Vocabulary) -> None:
    traits = words.members("trait")
    immunities = [dig(entry, "type") for entry in items(attributes.get("immunities"))]
    conditions = [_term(name) for name in immunities if words.has("condition", _term(name))]
    others = [name for name in immunities if _term(name) not in conditions]
    made.lines += listing("unaffected_by", conditions)
    made.lines += listing("immune to", _sorted_out(others, traits, "Immunities", made))
    for key, lead in (("weaknesses", "weakness"), ("resistances", "resistance")):
        for entry in items(attributes.get(key)):
            amount, heading = number(dig(entry, "value")), key.capitalize()
            spared = _sorted_out(
                items(dig(entry, "exceptions")), traits, f"{heading}, except", made
            )
            but = f" except {', '.join(spared)}" * (bool(spared) and lead == "resistance")
            for tag in _sorted_out([dig(entry, "type")], traits, f"{heading} {amount}", made):
                made.lines.append(f"{lead} {amount} to {tag}{but}")


def _part(dice: Any, type_: Any, persistent: bool, words: Vocabulary) -> str:
    if not re.fullmatch(_DICE, text(dice)) or _term(type_) not in words.members("damage_type"):
        return ""
    spaced = re.sub(r" ?([-+]) ?", r" \1 ", text(dice))
    return f"{spaced} {'persistent ' * persistent}{_term(type_)}"


def _weapon_line(trait: str, words: Vocabulary) -> str:
    name, _, detail = trait.rpartition("_")
    if name in ("deadly", "fatal", "two_hand", "jousting") and re.fullmatch(r"d[1-9]\d?", detail):
        return f"{name} {detail}"
    if name == "versatile" and _VERSATILE.get(detail, detail) in words.members("damage_type"):
        return f"versatile {_VERSATILE.get(detail, detail)}"
    if re.fullmatch(r"\d{1,3}", detail):
        lines = {
            "reach": "reach {} ft",
            "volley": "volley {} ft",
            "reload": "reload {}",
            "thrown": "range {} ft, traits thrown",
            "range": "ranged, range {} ft",
            "range_increment": "ranged, range {} ft",
        }
        return lines.get(name, "").format(detail)
    return f"traits {trait}" * (trait in words.members("trait"))


def _strike(item: Record, made: Draft, words: Vocabulary) -> None:
    title, system = text(item.get("name")), mapping(item.get("system"))
    parts = []
    for roll in mapping(system.get("damageRolls")).values():
        dice, type_ = dig(roll, "damage"), dig(roll, "damageType")
        parts.append(_part(dice, type_, dig(roll, "category") == "persistent", words))
        made.omit(f"{title}, in part", "" if parts[-1] else f"{text(dice)} {text(type_)} damage")
    main, *extra = [part for part in parts if part] or ["0 bludgeoning"]
    lines = [f"to hit {number(dig(system, 'bonus', 'value'), 'bonus'):+}, damage {main}"]
    lines += listing("extra_damage", extra)
    if feet := number(dig(system, "range", "increment")):
        lines.append(f"ranged, range {feet} ft")
    traits = {
        _term(trait): _weapon_line(_term(trait), words)
        for trait in items(dig(system, "traits", "value"))
    }
    left = [trait for trait, line in traits.items() if not line]
    left += [
        text(e) for e in items(dig(system, "attackEffects", "value")) if _term(e) not in _FEATURES
    ]
    made.omit(f"{title}, in part", ", ".join(left))
    name = words.fresh(f"{made.name} {title}")
    made.lines.append(f"armed with {name}")
    made.parts.append(
        declaration(
            [f"{made.title}: {title}."], f"listed_strike {name}", [*lines, *traits.values()]
        )
    )


def _save_action(item: Record, made: Draft, words: Vocabulary) -> bool:
    """An action that deals damage with a basic save. Its text is kept too, for the rest of it."""
    title, said = text(item.get("name")), text(dig(item, "system", "description", "value"))
    check = re.search(
        r"@Check\[(?:type:)?(fortitude|reflex|will)\|[^\]]*?dc:(\d{1,2})[^\]]*\]", said
    )
    damage = re.search(rf"@Damage\[\(?({_DICE})\)?\[(\w+)\]", said)
    actions = number(dig(item, "system", "actions", "value"))
    part = _part(damage[1], damage[2], False, words) if damage else ""
    if not (check and "basic" in check[0] and part and 1 <= actions <= 3):
        return False
    name = words.fresh(f"{made.name} {title}")
    lines = [f"action (target: creature), {actions} action{'s' * (actions > 1)}, hostile:"]
    lines += [f"    let blast = rolled {part}", "    let caught = [target]"]
    if area := re.search(
        r"@Template\[(?:type:)?(cone|line|burst|emanation)\|distance:(\d{1,3})", said
    ):
        lines += ["    if actor is on the grid:"]
        shape = f"{area[1]} {area[2]} ft"
        lines += [f"        caught = creatures caught by {shape} from actor at target.square"]
    lines.append(
        f"    for who in caught: who takes blast with a basic {check[1]} save against {check[2]}"
    )
    made.lines.append(f"has {name}")
    made.parts.append(declaration([f"{made.title}: {title}."], f"feature {name}", lines))
    made.omit(f"{title}, in part", _plain(said))
    return True
