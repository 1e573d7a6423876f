"""Spreads work over the cores. Workers are forked, so they inherit the compiled program."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from rulewright.diagnostics import InputError
from rulewright.packs.loader import can_fork

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes results through as they come, given a label and how many there will be."""

_ITEMS_PER_JOB = 12
_inherited: list[Callable[[int], Any]] = []


def quietly(results: Iterable[T], _label: str, _total: int) -> Iterable[T]:
    return results


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def spread(
    work: Callable[[T], R],
    items: Sequence[T],
    label: str,
    progress: Progress,
    jobs: int | None = None,
) -> list[R]:
    """Results come in order, and must be plain data. Items are never copied."""
    jobs = min(jobs or min(cores(), len(items) // _ITEMS_PER_JOB), len(items))
    if jobs < 2 or not can_fork():
        return list(progress(map(work, items), label, len(items)))
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(jobs, context, _start, (lambda i: work(items[i]),))
    try:
        results = pool.map(_work, range(len(items)), chunksize=1 + len(items) // (jobs * 64))
        return list(progress(results, label, len(items)))
    except BrokenProcessPool:
        raise InputError("A worker process was killed. Free some memory, and run again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[int], Any]) -> None:
    gc.freeze()  # What a worker inherits is never garbage, and scanning it would copy it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, with no traceback.
    _inherited.append(work)


def _work(position: int) -> Any:
    return _inherited[-1](position)
