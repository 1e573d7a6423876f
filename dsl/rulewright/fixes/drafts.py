"""What passes between a compiler and the checks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

COMPILED, QUESTION, REFUSED = "compiled", "question", "refused"


class Request(NamedTuple):
    said: str
    id: str
    """The requirement that the fix will be in the ledger."""
    serial: int
    name: str
    """A name that is free for a new rule."""


@dataclass(frozen=True)
class Draft:
    """A compiler's proposal. Nothing in it is trusted yet."""

    change: str
    scenario: str
    reading: str
    compiler: str


class Declined(Exception):
    """No change is proposed. `forms` are wordings that would be understood."""

    def __init__(self, message: str, outcome: str = QUESTION, forms: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.forms = tuple(forms)


class Unsound(Declined):
    """A draft failed a check, for a reason that its compiler could repair."""
