"""Values at run time, and the ways in which a run can stop."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from sys import intern
from typing import TYPE_CHECKING, Any, ClassVar

from rulewright.diagnostics import Place

if TYPE_CHECKING:
    from rulewright.runtime.rules import Rules

UNSET: Any = object()
"""Held by a field whose formula is still live."""
SKIP: Any = object()
"""Returned by a clause whose overlay condition does not hold."""


class Thing:
    """A thing or an event. Each kind, entry, event and action is a subclass, made by the engine."""

    key: ClassVar[str]
    rules: ClassVar[Rules]
    bearer: Thing | None = None
    """What it is attached to. A thing in play bears itself."""
    attachments: tuple[Thing, ...] = ()
    serial = 0
    """When it was attached, among the attachments of its game."""
    frozen = False
    """True of a catalogue entry and its parts, which all games share."""
    cancelled = False
    secret = False
    actor: Thing | None = None
    grantor: Thing | None = None
    """For an action declared inside an entry: the actor's copy of that entry."""

    def __repr__(self) -> str:
        return f"<{self.key}>"


class Member(int):
    """A member of a scale. It is its position, so ordered members compare as numbers do."""

    name: str
    scale: str
    siblings: list[Member]

    def shifted(self, steps: int) -> Member:
        return self.siblings[min(max(self + steps, 0), len(self.siblings) - 1)]

    def __repr__(self) -> str:
        return self.name


_CORE = {
    "kind thing.bearer": "bearer",
    "kind thing.attachments": "attachments",
    "event event.cancelled": "cancelled",
    "event event.secret": "secret",
    "event action.actor": "actor",
}


def identifier(name: str) -> str:
    """A distinct run of ASCII letters, digits and underscores for any name."""
    return re.sub(r"[^a-z0-9_]", lambda m: {" ": "S", ".": "D"}.get(m[0], f"U{ord(m[0]):x}U"), name)


@cache
def attribute(slot: str, getter: str = "") -> str:
    """The Python attribute that stores a field, or its getter. Interned, it is found faster."""
    return intern(getter + (_CORE.get(slot) or "f_" + identifier(slot)))


Function = Callable[..., Any]


class Refusal(Exception):
    """The rules do not allow what was attempted. Nothing has changed."""

    def __init__(self, reason: str, rule: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.rule = rule


class RuleError(Exception):
    """A rule went wrong while it ran. Nothing has changed."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.message}" if self.place else self.message
