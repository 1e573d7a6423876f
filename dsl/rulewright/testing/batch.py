"""Runs many scenarios of a suite on several cores, with the results that one core would give."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rulewright.compiler.program import Declaration
from rulewright.runtime.trace import Step
from rulewright.testing.director import Failure
from rulewright.testing.parallel import Progress, spread
from rulewright.testing.runner import Outcome
from rulewright.testing.suite import Result, Suite
from rulewright.workers import cores

_SCENARIOS_PER_JOB = 150
"""Each worker generates code for itself, which fewer scenarios do not repay."""


class _Played(NamedTuple):
    """A result without its scenario, which the parent process has already."""

    status: str
    failures: list[Failure]
    trace: list[Step]
    improvised: list[str]
    snapshot: str | None


def results_of(
    suite: Suite,
    scenarios: Sequence[Declaration],
    progress: Progress,
    jobs: int | None = None,
    traces: bool = False,
) -> list[Result]:
    """The results in order. Without `traces`, only those that failed keep theirs."""

    def play(scenario: Declaration) -> _Played:
        result = suite.run(scenario)
        outcome = result.outcome
        trace = outcome.trace if traces or result.status == "failed" else []
        snapshot = suite.fresh.get(scenario.file, {}).get(scenario.name.strip())
        return _Played(result.status, outcome.failures, trace, outcome.improvised, snapshot)

    jobs = jobs or min(cores(), len(scenarios) // _SCENARIOS_PER_JOB) or 1
    played = spread(play, scenarios, suite.loaded.pack.name, progress, jobs)
    return [_adopt(suite, *pair) for pair in zip(scenarios, played, strict=True)]


def _adopt(suite: Suite, scenario: Declaration, played: _Played) -> Result:
    if played.snapshot is not None:
        suite.fresh.setdefault(scenario.file, {})[scenario.name.strip()] = played.snapshot
    outcome = Outcome(scenario, played.failures, played.trace, played.improvised)
    return Result(outcome, played.status, suite.is_inherited(scenario))
