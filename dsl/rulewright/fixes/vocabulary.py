"""What a pack's names mean to a pattern, and the values that they have before the fix."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rulewright.analysis.english import English, plain
from rulewright.compiler.program import Program
from rulewright.fixes.phrasebook import Phrasebook
from rulewright.fixes.words import DICE
from rulewright.runtime.chance import Supposed
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.values import Member, Thing


@dataclass(frozen=True)
class Dice:
    """`count` is 0 for a flat amount. `bare` is `d8`, and `plural` is `d8s`."""

    count: int
    sides: int
    flat: int = 0
    bare: bool = field(default=False, compare=False)
    plural: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        extra = f" {'+' if self.flat > 0 else '-'} {abs(self.flat)}" if self.flat else ""
        return f"{self.count}d{self.sides}{extra}" if self.count else str(self.flat)


@dataclass(frozen=True)
class Named:
    """An entry or an action."""

    name: str
    key: str

    def __str__(self) -> str:
        return self.name


def dice_of(word: str, flat: int = 0) -> Dice | None:
    found = DICE.fullmatch(word)
    return found and Dice(int(found[1] or 1), int(found[2]), flat, not found[1], bool(found[3]))


class Vocabulary:
    def __init__(self, program: Program, book: Phrasebook) -> None:
        self.program, self.symbols, self.book = program, program.symbols, book
        self._names: dict[str, dict[str, Named | str]] = {}

    def spelling(self, name: str) -> str:
        """Spaces do not count, so `fire bolt`, `firebolt` and `fire_bolt` are one name."""
        return "".join(word.key.rstrip("s") for word in self.book.read(name))

    def names(self, type_: str) -> dict[str, Named | str]:
        """By spelling: the entries of `kind X`, members of `scale X`, or every `action`."""
        if type_ not in self._names:
            found = self._members(type_)
            found |= {k: found[v] for k, v in self.book.synonyms.items() if v in found}
            self._names[type_] = {self.spelling(name): value for name, value in found.items()}
        return self._names[type_]

    def _members(self, type_: str) -> dict[str, Named | str]:
        if type_ in self.symbols.scales:
            return {member: member for member in self.symbols.scales[type_].members}
        if type_.startswith("field of "):
            return {f.name: f.name for f in self.symbols.fields(f"kind {type_[9:]}")}
        return {
            shape.name: Named(shape.name, key)
            for key, shape in self.symbols.shapes.items()
            if (shape.sort == "action") == (type_ == "action") and shape.sort in ("action", "entry")
            if type_ == "action" or self.symbols.is_a(key, type_)
            if (found := self.program.definitions.get(key))
            if not (found.removed or found.original.is_fixture)
        }

    @cached_property
    def everything(self) -> set[str]:
        """The spelling of every kind, entry, event, action, scale member, field and trigger."""
        members = (member for scale in self.symbols.scales.values() for member in scale.members)
        names = [*(shape.name for shape in self.symbols.shapes.values()), *members]
        names += {each.name for each in self.symbols.slots.values() if len(each.name) > 4}
        names += (trigger.name for trigger in self.program.of_kind("trigger"))
        return set(map(self.spelling, [*names, *self.book.synonyms])) - {""}

    @cached_property
    def game(self) -> Game:
        return Game(Engine(self.program), Supposed())

    def field(self, owner: Named | Thing, name: str) -> Any:
        """A field of an entry. An action's field is its line as printed, or empty."""
        if isinstance(owner, Named) and self.symbols.shapes[owner.key].sort == "action":
            stats = English(self.program).stats(self.program.definitions[owner.key].clauses)
            return next((plain(s.value) for s in stats if plain(s.label).lower() == name), "")
        engine = self.game.engine
        thing = engine.entry(engine.kind(owner.key)) if isinstance(owner, Named) else owner
        found = self.symbols.field(thing.key, name)
        if found is None or found.key:
            raise ValueError(f"there is no plain field `{name}`")
        value = self.game.transact(lambda: self.game.read(thing, found.slot))
        return _dice(str(value)) if found.type == "dice" else _plain(value)


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(map(_plain, value))
    return str(value.name) if isinstance(value, Member) else value


def _dice(text: str) -> Dice | str:
    """A formula of more than one pool stays as text, so no pattern can rewrite it by halves."""
    pool, *rest = text.replace(" ", "").replace("-", "+-").split("+")
    try:
        flat = sum(map(int, rest))
        return dice_of(pool, flat) or Dice(0, 0, int(pool) + flat)
    except ValueError:
        return text
