"""Seeded fights from Python, on any executor."""

from __future__ import annotations

from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from rulewright.analysis import simulation
from rulewright.analysis.odds import Unplayable
from rulewright.diagnostics import InputError
from rulewright.runtime.values import RuleError


def simulate(
    file: str | Path,
    pack: str | Path | None = None,
    *,
    runs: int = 1000,
    seed: int = 0,
    executor: Executor | None = None,
) -> list[dict[str, Any]]:
    """For each scenario of a file, or each of its rows: what `simulate --format json` gives."""
    if runs < 1:
        raise InputError(f"{runs} is too few runs. Ask for at least 1.")
    trials = simulation.trials(str(file), str(pack) if pack else None)
    try:
        return [simulation.simulate(trial, runs, seed, executor).as_json() for trial in trials]
    except Unplayable as error:
        raise RuleError(str(error)) from None
