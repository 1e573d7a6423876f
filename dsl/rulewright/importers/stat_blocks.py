"""A fifth edition stat block, whichever format it came from, as rules for `srd5`."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from rulewright.importers import prose
from rulewright.importers.drafts import Draft, Vocabulary, declaration, listing, quoted, word

BASE = "srd5"
_SPEEDS = {"walk": "speed", "fly": "fly_speed", "swim": "swim_speed", "climb": "climb_speed"}
_SENSES = ("darkvision", "blindsight", "truesight")
_FEATURES = ("pack_tactics", "nimble_escape", "undead_fortitude", "evasion", "cunning_action")
_DEFENCES = {"resistances": "resists", "immunities": "immune", "vulnerabilities": "vulnerable"}
_NONMAGICAL = re.compile(
    r"(.*?) from non-?magical (?:weapons|attacks)"
    r"(?: (?:that aren't|not made with) (silver|adamantine)(?:ed)?(?: weapons)?)?"
)
_NEVER_BY_ROLL = 7


@dataclass
class StatBlock:
    name: str
    size: str
    type: str
    challenge: str
    ac: int
    hp: int
    scores: dict[str, int]
    speeds: dict[str, int] = field(default_factory=dict)
    hovers: bool = False
    saves: dict[str, int] = field(default_factory=dict)
    skills: dict[str, int] = field(default_factory=dict)
    senses: dict[str, int] = field(default_factory=dict)
    defences: dict[str, list[str]] = field(default_factory=dict)
    """Under `resistances`, `immunities` and `vulnerabilities`."""
    condition_immunities: list[str] = field(default_factory=list)
    traits: list[tuple[str, str]] = field(default_factory=list)
    """Names and descriptions of everything but actions: traits, reactions, legendary actions."""
    actions: list[tuple[str, str]] = field(default_factory=list)
    """A name may end with its limit, as in `Fire Breath (Recharge 5-6)`."""
    routine: list[str] = field(default_factory=list)
    """The actions of its Multiattack, where the format lists them."""
    flavour: dict[str, str] = field(default_factory=dict)


def draft(block: StatBlock, words: Vocabulary) -> Draft:
    known = words.members("creature_type")
    type_ = next((t for t in known if re.search(rf"\b{t}", block.type.lower())), "")
    made = Draft(block.name, words.fresh(block.name), type_ or "others")
    _statistics(block, made, words, type_)
    _defences(block, made, words)
    for name, text in block.traits:
        if word(name) in _FEATURES:
            made.lines.append(f"has {word(name)}")
        else:
            made.omit(name, text or name)
    _actions(block, made, words)
    for name, text in block.flavour.items():
        made.omit(name, text)
    return made


def _statistics(block: StatBlock, made: Draft, words: Vocabulary, type_: str) -> None:
    size = word(block.size)
    first = [f"size {size}"] * (size in words.members("size")) + [f"type {type_}"] * bool(type_)
    made.omit("Size", "" if size in words.members("size") else block.size)
    made.omit("Type", "" if type_ == block.type.lower() else block.type)
    speeds = {"walk": 0} | block.speeds
    moves = [f"{_SPEEDS[way]} {feet} ft" for way, feet in speeds.items() if way in _SPEEDS]
    made.lines += [
        ", ".join([*first, f"challenge {quoted(block.challenge)}"]),
        ", ".join([f"ac {block.ac}", f"hp {block.hp}", *moves, *["hovers"] * block.hovers]),
        ", ".join(f"{ability} {block.scores[ability]}" for ability in prose.ABILITIES),
        *(f"save_bonus[{ability}] {bonus}" for ability, bonus in block.saves.items()),
        ", ".join(f"{sense} {feet} ft" for sense, feet in block.senses.items() if sense in _SENSES),
    ]
    for skill, bonus in block.skills.items():
        if word(skill) in words.members("skill"):
            made.lines.append(f"skill_bonus[{word(skill)}] {bonus}")
        else:
            made.omit(skill, f"{bonus:+}")
    for name, feet in (speeds | block.senses).items():
        made.omit(name.capitalize(), "" if name in (*_SPEEDS, *_SENSES) else f"{feet} ft")


def _defences(block: StatBlock, made: Draft, words: Vocabulary) -> None:
    for heading, entries in block.defences.items():
        lead = _DEFENCES[heading]
        for entry in entries:
            qualified = _NONMAGICAL.fullmatch(entry.lower()) if lead != "vulnerable" else None
            types = re.split(r",? and |, ", qualified[1] if qualified else entry.lower())
            if not set(types) <= set(words.members("damage_type")):
                made.omit(f"Damage {heading}", entry)
                continue
            made.lines += listing(lead + "_nonmagical" * bool(qualified), types)
            made.lines += [f"bypassed_by {qualified[2]}"] if qualified and qualified[2] else []
    known = [
        word(name) for name in block.condition_immunities if words.has("condition", word(name))
    ]
    made.lines += listing("immune to", known)
    made.omit(
        "Condition immunities",
        ", ".join(n for n in block.condition_immunities if word(n) not in known),
    )


def _actions(block: StatBlock, made: Draft, words: Vocabulary) -> None:
    attacks: dict[str, prose.Attack] = {}
    weapons: dict[str, str] = {}
    powers: list[str] = []
    for title, text in _options(block.actions):
        attack = prose.read_attack(text)
        if attack and _known(attack.damage, "", words):
            attacks[title] = attack
            weapons[title] = _weapon(title, text, attack, made, words)
        elif (
            not attack
            and (save := prose.read_save(text))
            and _known(save.damage, save.condition, words)
        ):
            powers.append(_power(title, text, save, made, words))
        elif not title.startswith("Multiattack"):
            made.omit(title, text or title)
    made.lines += listing("armed with", list(weapons.values())) + listing("has", powers)
    for i, (title, text) in enumerate(a for a in block.actions if a[0].startswith("Multiattack")):
        listed = (title for step in block.routine for title in _named(step, weapons)[:1])
        routine = [] if i else list(listed) or prose.read_routine(text, attacks)
        made.lines += listing("multiattack", [weapons[step] for step in routine])
        if not routine or not prose.is_whole_routine(text):
            made.omit(title + ", in part" * bool(routine), text or title)


def _named(step: str, weapons: dict[str, str]) -> list[str]:
    return [
        title
        for title in weapons
        if word(_plain(title)).removesuffix("s") == word(_plain(step)).removesuffix("s")
    ]


def _plain(title: str) -> str:
    return re.sub(r" ?\(.*", "", title)


def _options(actions: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """An action that offers several, each on a line of its own, as those actions."""
    found = []
    for title, text in actions:
        paragraphs = (line.strip("*_ ") for line in text.split("\n"))
        intro, *lines = [line for line in paragraphs if line] or [""]
        options = [re.fullmatch(r"([A-Z][\w ]{1,40})\.[*_]* (.*)", line) for line in lines]
        if options and all(options) and "one of the following" in intro:
            limit = title.removeprefix(_plain(title))
            found += [(option[1] + limit, option[2]) for option in options if option]
            found += [(title, "Its options share one limit.")] * bool(limit)
        else:
            found.append((title, " ".join([intro, *lines]).replace("*", "").replace("_", "")))
    return found


def _known(damage: list[prose.Damage], condition: str, words: Vocabulary) -> bool:
    typed = all(type_ in words.members("damage_type") for _, type_ in damage)
    return typed and (not condition or words.has("condition", condition))


def _parts(damage: list[prose.Damage]) -> str:
    return ", ".join(" ".join(part) for part in damage)


def _weapon(title: str, text: str, attack: prose.Attack, made: Draft, words: Vocabulary) -> str:
    name = words.fresh(f"{made.name} {_plain(title)}")
    near, far = attack.ranges
    lines = [
        f"to_hit {attack.bonus}" + f", damage {_parts(attack.damage[:1])}" * bool(attack.damage),
        f"plus {_parts(attack.damage[1:])}" * bool(attack.damage[1:]),
        f"reach {attack.reach} ft" * (attack.reach > 5),
        "ranged, " * attack.ranged + f"range {near} ft, long_range {far} ft" if near else "",
    ]
    save = attack.save
    if save and _known(save.damage, save.condition, words):
        lines += _rider(save)
    elif save:
        attack.rest = text
    made.omit(f"{title}, in part", attack.rest or title.removeprefix(_plain(title)))
    made.parts.append(declaration([f"{made.title}: {title}."], f"stat_attack {name}", lines))
    return name


def _rider(save: prose.Save) -> list[str]:
    if save.damage:
        lines = [f"let save = target saves {save.ability} against {save.dc}"]
        dealt = f"raise damage by attacker against target, save save, parts {_parts(save.damage)}"
        lines.append(f"{dealt}, save_halves" if save.halves else f"if save.failed: {dealt}")
    else:
        lasting = f" for {save.seconds} seconds" * bool(save.seconds)
        lines = [f"if target fails a {save.ability} save against {save.dc}:"]
        lines.append(f"    target becomes {save.condition}{lasting}")
    return ["on hit with self:", *(f"    {line}" for line in lines)]


def _power(title: str, text: str, save: prose.Save, made: Draft, words: Vocabulary) -> str:
    name = words.fresh(f"{made.name} {_plain(title)}")
    shape, size = prose.read_area(text)
    limit = title.removeprefix(_plain(title))
    roll = re.search(r"recharge ([1-6])", limit, re.I)
    lines = [
        f"area {shape} {size} ft" if shape else f"range {size} ft" * bool(size),
        f"save {save.ability}, dc {save.dc}" + ", save half" * save.halves,
        f"damage {_parts(save.damage)}" if save.damage else f"inflicts {save.condition}",
        f"duration {save.seconds} seconds" * bool(save.seconds),
        f"recharge {roll[1] if roll else _NEVER_BY_ROLL}" * bool(limit),
    ]
    before = len(re.findall(r"(?<!ft)\. ", text.partition("DC ")[0]))
    if save.rest or before > 1 or not size or (limit and not roll and "rest" not in limit.lower()):
        made.omit(f"{title}, in part", text)
    made.parts.append(declaration([f"{made.title}: {title}."], f"special_attack {name}", lines))
    return name
