"""Keeps `superseded.rules`, where an overlay retires the base scenarios that it breaks."""

from __future__ import annotations

import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rulewright.files import read_text, write_atomically
from rulewright.locks import locked
from rulewright.packs.manifest import require_inside
from rulewright.syntax.parser import parse
from rulewright.syntax.tree import quoted
from rulewright.testing.runner import Outcome
from rulewright.testing.suite import DRAFT_REASON, Result, Suite

_HEADING = "# The base scenarios that this pack changes on purpose, each with its reason.\n"


@dataclass(frozen=True)
class Revision:
    path: Path
    marked: int
    """How many marks were added, or were drafts and got their reason."""
    dropped: dict[str, str]
    """The reason that each stale mark gave, by its quoted title."""
    results: list[Result]
    """The results as they stand with the revised file."""


def mark_text(title: str, reason: str) -> str:
    return f"supersede {quoted(title)}:\n    {quoted(reason)}"


def revise(suite: Suite, results: Sequence[Result], reason: str = "") -> Revision:
    """Drop the stale marks and mark the broken base scenarios: as drafts, unless given a reason.

    A mark that has a reason is never reworded, and marks in other files are left alone.
    """
    pack = suite.loaded.pack
    path = require_inside(pack.proof / "scenarios" / "superseded.rules", pack.proof)
    ours = {title: mark for title, mark in suite.marks.items() if Path(mark.file) == path}
    broken: dict[str, Outcome] = {}
    dropped: dict[str, str] = {}
    for result in (result for result in results if result.status == "failed"):
        outcome, title = result.outcome, quoted(result.outcome.scenario.name)
        if all(failure.kind == "mark" for failure in outcome.failures):
            if title in ours:
                dropped[title] = ours[title].clauses[0].node.value
        elif result.inherited and (
            (reason and title in ours) or not suite.mark_of(outcome.scenario)
        ):
            broken.setdefault(title, outcome)
    if broken or dropped:
        with locked(path.parent):
            _rewrite(path, broken, dropped, reason or DRAFT_REASON)
    retired = broken if reason else {}
    settled = (_settled(result, retired, dropped) for result in results)
    return Revision(path, len(broken), dropped, [result for result in settled if result])


def _settled(result: Result, retired: Collection[str], dropped: Collection[str]) -> Result | None:
    title = quoted(result.outcome.scenario.name)
    if result.outcome.scenario.kind == "supersede" and title in dropped:
        return None
    if result.inherited and result.status == "failed":
        failures = [failure for failure in result.outcome.failures if failure.kind != "mark"]
        if title in (retired if failures else dropped):
            outcome = replace(result.outcome, failures=failures)
            return Result(outcome, "superseded" if failures else "passed", inherited=True)
    return result


def _rewrite(path: Path, broken: dict[str, Outcome], stale: Collection[str], reason: str) -> None:
    text = read_text(path) if path.exists() else _HEADING
    lines, new = text.split("\n"), dict(broken)
    marks = [line for line in parse(text, str(path))[0] if line.head == "supersede"]
    for mark in reversed(marks):
        title, start = quoted(mark.terms[-1].text), mark.terms[0].span[0] - 1
        if title in stale:
            while start and lines[start - 1].startswith("#"):  # The comment on it goes too.
                start -= 1
            gap = not "".join(lines[start - 1 : start] + lines[mark.last_line :][:1]).strip()
            del lines[start : mark.last_line + gap]
        elif title in new:
            name = new.pop(title).scenario.name
            if reason != DRAFT_REASON:  # Another run may have given it a reason meanwhile.
                lines[start : mark.last_line] = [mark_text(name, reason)]
    kept = "\n".join(lines).rstrip("\n") + "\n"
    added = [f"# {_change(o)}\n{mark_text(o.scenario.name, reason)}\n" for o in new.values()]
    if added or kept not in (_HEADING, "\n"):
        write_atomically(path, "\n".join([kept, *added]).lstrip("\n"))
    else:
        path.unlink(missing_ok=True)


def _change(outcome: Outcome) -> str:
    failure = outcome.failures[0]
    change = f"{failure.message}: now {failure.actual}" if failure.actual else failure.message
    return textwrap.shorten(change, 96, placeholder=" ...")
