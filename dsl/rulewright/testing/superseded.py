"""Drafts the marks by which an overlay retires the base scenarios that it breaks."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from pathlib import Path

from rulewright.compiler.program import Declaration
from rulewright.files import read_text, write_atomically
from rulewright.packs.manifest import Pack, require_inside
from rulewright.testing.runner import Outcome

PLACEHOLDER = "TODO: say why"
_HEADING = "# The base scenarios that this pack changes on purpose, each with its reason.\n"


def is_draft(mark: Declaration) -> bool:
    """A draft retires nothing, so that updating never turns a failure green."""
    return any(clause.node.value == PLACEHOLDER for clause in mark.clauses)


def draft(pack: Pack, broken: Iterable[Outcome], reason: str = PLACEHOLDER) -> Path | None:
    """Append a mark for each outcome, leaving all that is written. Gives the file, if changed."""
    marks = {outcome.scenario.name: _mark(outcome, reason) for outcome in broken}
    if not marks:
        return None
    path = require_inside(pack.proof / "scenarios" / "superseded.rules", pack.proof)
    written = read_text(path).rstrip("\n") + "\n" if path.exists() else _HEADING
    write_atomically(path, "\n".join([written, *marks.values()]))
    return path


def _mark(outcome: Outcome, reason: str) -> str:
    failure = outcome.failures[0]
    change = f"{failure.message}: now {failure.actual}" if failure.actual else failure.message
    comment = textwrap.shorten(change, 96, placeholder=" ...")
    return f"# {comment}\nsupersede {_quoted(outcome.scenario.name)}:\n    {_quoted(reason)}\n"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", " ") + '"'
