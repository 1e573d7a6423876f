"""Times two sides against each other."""

from __future__ import annotations

import gc
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

Pair = tuple[float, float]
"""Seconds: ours, then the baseline's."""
Work = Callable[[], object]


def seconds(work: Work, times: int = 1) -> float:
    gc.collect()
    start = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - start) / times


def race(ours: Work, baseline: Work, times: int = 1, rounds: int = 9) -> Pair:
    """Each side's best round. They take turns, so that a busy machine slows both alike."""
    results = [(seconds(ours, times), seconds(baseline, times)) for _ in range(rounds)]
    return min(first for first, _ in results), min(second for _, second in results)


def rulewright(*arguments: object, cache: Path) -> None:
    command = [sys.executable, "-m", "rulewright", *map(str, arguments)]
    environment = os.environ | {"RULEWRIGHT_CACHE": str(cache)}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
