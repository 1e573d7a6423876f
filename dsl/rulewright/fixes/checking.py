"""The checks that every draft faces, whichever compiler wrote it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rulewright.analysis.diff import Difference, compare
from rulewright.analysis.english import plain_reading
from rulewright.compiler.program import PROOFS, Declaration
from rulewright.diagnostics import Diagnostic
from rulewright.fixes.drafts import Declined, Draft, Request, Unsound
from rulewright.packs import fixlog
from rulewright.packs.loader import Loaded, load
from rulewright.runtime.engine import Engine
from rulewright.runtime.trace import as_text
from rulewright.testing import runner
from rulewright.testing.director import Failure
from rulewright.testing.suite import Suite

_MOST_ERRORS = 8
_SEEDS = 6
"""The old rule may roll a die that is not scripted, and reach the same total by luck."""


@dataclass(frozen=True)
class Checked:
    change: str
    scenario: str
    reading: str
    """The compiler's own account."""
    enforced: str
    """The compiled change read back in English, which no compiler can slant."""
    without: str
    """How the scenario fails without the change."""
    compiler: str
    traces: dict[str, str]
    difference: Difference
    superseded: tuple[str, ...]
    """The base scenarios that it breaks, which saving retires."""
    broken: tuple[str, ...]
    """The pack's own scenarios that it breaks, which fail until they are edited."""


def check(before: Loaded, request: Request, draft: Draft, file: Path, diff: bool = True) -> Checked:
    """Raises `Unsound` unless it compiles, and its scenario passes with it and fails without."""
    change = _labelled(draft.change, f"cites {request.id}")
    scenario = _labelled(draft.scenario, f"covers {request.id}")
    after = with_text(before, request, file, f"{change}\n\n{scenario}\n", scenarios=diff)
    _require_compiled(before, after, file)
    mine = [d for d in after.program.declarations if d.file == str(file)]
    rules = [d for d in mine if d.line <= change.count("\n") + 1]
    scenarios = mine[len(rules) :]
    if not rules or any(d.kind in PROOFS for d in rules):
        raise Unsound("The change must hold at least one rule, and nothing but rules.")
    if not scenarios or any(d.kind != "scenario" for d in scenarios):
        raise Unsound("The proof must hold at least one scenario, and nothing but scenarios.")
    traces = {d.name.strip(): _passing_trace(after, d) for d in scenarios}
    without = _failure_without(with_text(before, request, file, scenario + "\n"), file, rules)
    difference = compare(before.program, after.program, scenarios=diff, odds=diff)
    difference = replace(difference, base="before", other="after")
    superseded, broken = _casualties(before, after, difference) if diff else ((), ())
    enforced = "\n".join(filter(None, (plain_reading(after.program, d.clauses) for d in rules)))
    return Checked(
        *(change, scenario, draft.reading, enforced, without, draft.compiler),
        *(traces, difference, superseded, broken),
    )


def with_text(
    before: Loaded, request: Request, file: Path, text: str, scenarios: bool = False
) -> Loaded:
    """The pack with one more file. The fix's id joins the ledger only when it is saved."""
    loaded = load(before.pack, unsaved={file: text}, scenarios=scenarios)
    kept = (d for d in loaded.diagnostics if d.code != "unknown-id" or request.id not in d.message)
    return replace(loaded, diagnostics=tuple(kept))


def _labelled(source: str, label: str) -> str:
    """Puts a `cites` or `covers` line in each declaration that can hold one."""
    source = source.strip("\n").rstrip()
    if label in source:
        return source
    head = r"(?m)^(?!extend scale|scale|#|\s)(.*):[ ]*\n(?=( +))"
    return re.sub(head, lambda found: f"{found[1]}:\n{found[2]}{label}\n", source)


def _require_compiled(before: Loaded, after: Loaded, file: Path) -> None:
    places = {p.file for d in after.errors for p in (d.place, *(p for _, p in d.related))}
    for fix in fixlog.entries(before.pack):
        if str(fix.change) in places:
            raise _clash(fix)
    if after.errors:
        lines = (_described(after, error, file) for error in after.errors[:_MOST_ERRORS])
        raise Unsound("The change does not compile:\n" + "\n".join(lines))


def _described(after: Loaded, error: Diagnostic, file: Path) -> str:
    lines = after.program.sources.get(error.place.file, "").split("\n")
    line = "".join(lines[error.place.line - 1 : error.place.line]).strip()
    where = "" if error.place.file == str(file) else f" in {Path(error.place.file).name}"
    return f"- At `{line}`{where}: {error.message} {error.help}".rstrip()


def _clash(fix: fixlog.Entry) -> Declined:
    return Declined(f"That clashes with {fix.id}, “{fix.said}”. Will you revert that one first?")


def told(failure: Failure) -> str:
    return f"{failure.message}: got {failure.actual}" if failure.actual else failure.message


def _passing_trace(after: Loaded, scenario: Declaration) -> str:
    outcome = runner.run(Engine(after.program, tracing=True), scenario)
    if not outcome.passed:
        raise Unsound(
            "The change does not do what was said in this pack, since its own scenario fails "
            f"({told(outcome.failures[0])}). Is another rule in the way?"
        )
    return as_text(outcome.trace)


def _failure_without(bare: Loaded, file: Path, rules: Sequence[Declaration]) -> str:
    """It is played leniently, so that a die left over does not pass for a changed result."""
    if bare.errors and any(d.verb in ("", "extend") and d.kind != "rule" for d in rules):
        return f"it cannot be stated ({bare.errors[0].message})"
    engine = Engine(bare.program)
    for scenario in () if bare.errors else bare.program.of_kind("scenario"):
        for seed in range(_SEEDS if scenario.file == str(file) else 0):
            for failure in runner.run(engine, scenario, lenient=True, seed=seed).failures:
                if failure.kind in ("expect", "refused"):
                    return told(failure)
    raise Unsound(
        "Its scenario holds without the change too, so the rules seem to work that way already. "
        "What should be different?"
    )


def _casualties(
    before: Loaded, after: Loaded, difference: Difference
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    suite, old = Suite(after, snapshots=False), Suite(before, snapshots=False)
    changed = {each.name for each in difference.scenarios}
    earlier = {(d.file, d.name): d for d in old.scenarios()}
    fixes = {str(fix.change): fix for fix in fixlog.entries(before.pack)}
    inherited, own = list[str](), list[str]()
    for scenario in suite.scenarios():
        twin, theirs = earlier.get((scenario.file, scenario.name)), suite.is_inherited(scenario)
        if not twin or suite.mark_of(scenario) or (theirs and scenario.name not in changed):
            continue
        if suite.run(scenario).status == "failed" and old.run(twin).status == "passed":
            if scenario.file in fixes:
                raise _clash(fixes[scenario.file])
            (inherited if theirs else own).append(scenario.name)
    return tuple(dict.fromkeys(inherited)), tuple(own)
