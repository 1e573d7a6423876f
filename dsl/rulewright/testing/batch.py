"""Runs many scenarios of a suite on several cores, with the results that one core would give."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from rulewright.compiler.program import Declaration
from rulewright.packs.loader import can_fork
from rulewright.runtime.trace import Step
from rulewright.testing.director import Failure
from rulewright.testing.runner import Outcome
from rulewright.testing.suite import Result, Suite

_SCENARIOS_PER_JOB = 150
"""Each worker generates code for itself, which fewer scenarios do not repay."""
_work: tuple[Suite, Sequence[Declaration]]


class _Played(NamedTuple):
    """A result without its scenario, which the parent process has already."""

    status: str
    failures: list[Failure]
    trace: list[Step]
    improvised: list[str]
    snapshot: str | None


@contextmanager
def results_of(
    suite: Suite, scenarios: Sequence[Declaration], jobs: int | None = None
) -> Iterator[Iterator[Result]]:
    """The results in order. Only those that failed are sure to keep their trace."""
    jobs = jobs or min(os.cpu_count() or 1, len(scenarios) // _SCENARIOS_PER_JOB)
    if min(jobs, len(scenarios)) < 2 or not can_fork():
        yield map(suite.run, scenarios)
        return
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(jobs, len(scenarios)), context, _start, (suite, scenarios))
    try:
        played = pool.map(_play, range(len(scenarios)), chunksize=16)
        yield (_adopt(suite, *pair) for pair in zip(scenarios, played, strict=True))
    finally:
        pool.shutdown(cancel_futures=True)


def _start(suite: Suite, scenarios: Sequence[Declaration]) -> None:
    global _work
    _work = suite, scenarios
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _play(index: int) -> _Played:
    suite, scenario = _work[0], _work[1][index]
    result = suite.run(scenario)
    outcome = result.outcome
    trace = outcome.trace if result.status == "failed" else []
    snapshot = suite.fresh.get(scenario.file, {}).get(scenario.name.strip())
    return _Played(result.status, outcome.failures, trace, outcome.improvised, snapshot)


def _adopt(suite: Suite, scenario: Declaration, played: _Played) -> Result:
    if played.snapshot is not None:
        suite.fresh.setdefault(scenario.file, {})[scenario.name.strip()] = played.snapshot
    outcome = Outcome(scenario, played.failures, played.trace, played.improvised)
    return Result(outcome, played.status, suite.is_inherited(scenario))
