"""Reads the set phrases in which a fifth edition stat block describes its actions.

The prose is read rather than the fields beside it, because it is the one thing that all the formats
share, and their fields often lose the damage type or whether a save halves.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

ABILITIES = ("strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight")
_COUNT = "|".join(_COUNTS)
_SECONDS = {"round": 6, "minute": 60, "hour": 3600}
_DICE = r"[1-9]\d?d[1-9]\d{0,2}(?: ?[-+] ?\d{1,3})?"
_DAMAGE = rf"(?:(\d{{1,4}})(?: \(({_DICE})\))?|({_DICE})) (\w+)( or \w+)? damage"
_ATTACK = re.compile(
    r"(Melee or Ranged|Melee|Ranged)(?: Weapon| Spell)? Attack(?: Roll)?: ?([-+] ?\d{1,2})"
    r"(?: to hit)?(.*?)(?:Hit: ?(.*))?$",
    re.I | re.S,
)
_SAVE = re.compile(rf"DC (\d{{1,2}}) ({'|'.join(ABILITIES)}) sav(?:ing throw|e)", re.I)
_INFLICTS = re.compile(
    r" or (?:be|become|fall) (?:knocked |magically )?(\w+)(?: for (\d{1,3}) (round|minute|hour)s?)?"
)
_AREA = re.compile(
    r"(\d{1,3})[- ](?:foot|ft\.?)[- ](cone|line|cube|radius)|line (?:of \w+ )?that is (\d{1,3})"
)
_WITHIN = re.compile(r"within (\d{1,3}) (?:feet|ft)")
_SENTENCE = re.compile(r"(?<=[.!])(?<!ft\.)\s+|(?<=ft\.)\s+(?=[A-Z])")

Damage = tuple[str, str]
"""Dice, and their type."""


@dataclass
class Save:
    ability: str
    dc: int
    damage: list[Damage]
    halves: bool
    condition: str
    seconds: int
    rest: str
    """The sentences, or the end of one, that say something more."""


@dataclass
class Attack:
    bonus: int
    ranged: bool
    reach: int
    ranges: tuple[int, int]
    damage: list[Damage] = field(default_factory=list)
    save: Save | None = None
    rest: str = ""


def _damage(text: str) -> tuple[list[Damage], str]:
    """The damage that a text begins with, and what follows it."""
    parts: list[Damage] = []
    while found := re.match(rf"(?:,? (?:plus|and) )?{_DAMAGE}", text):
        dice = re.sub(r" ?([-+]) ?", r" \1 ", found[2] or found[3] or found[1])
        parts.append((dice, found[4].lower()))
        choice = f"It may deal{found[5][3:]} damage instead" if found[5] else ""
        text = choice + text[found.end() :]
    return parts, text


def read_save(text: str) -> Save | None:
    """A saving throw against damage or a condition, from the sentence that asks for it on."""
    found = _SAVE.search(text)
    if not found:
        return None
    after = text[found.end() :]
    save = Save(found[2].lower(), int(found[1]), [], False, "", 0, after)
    if taking := re.match(rf"(?:[^.]*?|\. On a fail[^.]*?)\btak(?:e|es|ing) (?={_DAMAGE})", after):
        save.damage, after = _damage(after[taking.end() :])
        save.halves = bool(re.search(r"half (?:as much|the \w* ?damage|damage)", after))
        after = re.sub(
            r"^ on a fail(?:ed save|ure),?(?: or half as much damage on a \w+(?: \w+)?)?", "", after
        )
    elif inflicts := _INFLICTS.match(after):
        save.condition = inflicts[1]
        save.seconds = int(inflicts[2]) * _SECONDS[inflicts[3]] if inflicts[2] else 0
        after = after[inflicts.end() :]
        if save.condition != "prone" and not save.seconds:
            return None  # Without its end, the condition would last for ever.
    else:
        return None
    save.rest = after.strip(" .,")
    return save


def read_attack(text: str) -> Attack | None:
    found = _ATTACK.match(text)
    if not found:
        return None
    reach = re.search(r"reach (\d{1,3})", found[3])
    ranges = re.search(r"ranged? (\d{1,4})(?: ?ft\.?)?(?:/(\d{1,4}))?", found[3])
    attack = Attack(
        int(found[2].replace(" ", "")),
        found[1].lower() == "ranged",
        int(reach[1]) if reach else 0,
        (int(ranges[1]), int(ranges[2] or ranges[1])) if ranges else (0, 0),
    )
    attack.damage, rest = _damage(found[4] or "")
    if re.match(
        r"(?:,? and the target|[.,] (?:If the target is a creature, it|The target)) must", rest
    ):
        attack.save = read_save(_SENTENCE.split(rest.lstrip(". "))[0])
    attack.rest = rest.strip(" .,")
    if attack.save and not attack.save.rest and not _SENTENCE.split(attack.rest)[1:]:
        attack.rest = ""
    return attack


def read_area(text: str) -> tuple[str, int]:
    """A shape and its size; or no shape, and a range."""
    text = text[: found.start()] if (found := _SAVE.search(text)) else text
    if area := _AREA.search(text):
        shape = {"radius": "sphere", None: "line"}.get(area[2], area[2])
        return shape, int(area[1] or area[3])
    return "", int(within[1]) if (within := _WITHIN.search(text)) else 0


def read_routine(text: str, attacks: dict[str, Attack]) -> list[str]:
    """The attacks of a Multiattack's first way of fighting, by name. Empty if they are unclear."""
    sentence = next((s for s in _SENTENCE.split(text.lower()) if re.search(r"\battacks?\b", s)), "")
    sentence = re.split(r",? or (?=\w+ (?:with|\w+ attacks))", sentence)[0]
    names = {
        re.sub(r" ?\(.*", "", name).lower().removesuffix("s"): name for name in reversed(attacks)
    }
    known = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "$^"
    sentence = sentence.replace("hooves", "hoove").replace("twice", "two").replace("once", "one")
    between = r"(?: (?:melee |ranged |weapon )*attacks?)?(?: with (?:its|their|her|his|an?|the))?"
    steps = re.findall(rf"\b({_COUNT}){between} ({known})s?\b", sentence)
    routine = [names[name] for count, name in steps for _ in range(_COUNTS.index(count) + 1)]
    stated = re.search(rf"\b({_COUNT}) (melee |ranged )?(?:weapon )?attacks", sentence)
    if stated and not routine:
        fitting = (name for name, one in attacks.items() if one.ranged == (stated[2] == "ranged "))
        return [name for name in list(fitting)[:1] for _ in range(_COUNTS.index(stated[1]) + 1)]
    return routine


def is_whole_routine(text: str) -> bool:
    """Whether a Multiattack says nothing but which attacks it makes."""
    return not _SENTENCE.split(text)[1:] and not re.search(
        r"\b(or|uses?|can|if|each|to)\b", text, re.I
    )
