"""Findings about source text: where they are, what is wrong and what to do."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Place(NamedTuple):
    """A stretch of one line. Lines and columns count from 1; `end` is exclusive."""

    file: str
    line: int = 1
    column: int = 1
    end: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Diagnostic:
    """One finding. `code` is a key of `rulewright.codes.CODES`."""

    code: str
    message: str
    place: Place
    help: str = ""
    related: tuple[tuple[str, Place], ...] = ()
    severity: str = "error"

    def as_json(self) -> dict[str, object]:
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "file": self.place.file,
            "line": self.place.line,
            "column": self.place.column,
            "help": self.help,
            "related": [
                {"message": label, "file": place.file, "line": place.line}
                for label, place in self.related
            ],
        }


class Mistake(Exception):
    """Abandons the line or declaration being read; the reader reports it and goes on."""

    def __init__(
        self, code: str, message: str, place: Place, help: str = "", *related: tuple[str, Place]
    ) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(code, message, place, help, related)


class InputError(Exception):
    """Input that cannot be used at all: a missing folder, an unreadable file, a bad manifest."""


class CompileError(Exception):
    """Rules that have errors, with every one that was found."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__("\n".join(f"{d.place}: {d.message}" for d in self.diagnostics))


def did_you_mean(word: str, known: Iterable[str], otherwise: str = "") -> str:
    """Suggest the nearest known spellings of `word`."""
    near = difflib.get_close_matches(word.lower(), sorted(set(known)), n=3, cutoff=0.7)
    return "Did you mean " + " or ".join(f"`{n}`" for n in near) + "?" if near else otherwise
