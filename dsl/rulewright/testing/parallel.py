"""Spreads work over the cores. Workers are forked, so they inherit the compiled program."""

from __future__ import annotations

import gc
import multiprocessing
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from rulewright.packs.loader import can_fork

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes results through as they come, given a label and how many there will be."""
_WORTH_A_POOL = 24
_inherited: list[Callable[[int], Any]] = []


def quietly(results: Iterable[T], _label: str, _total: int) -> Iterable[T]:
    return results


def spread(work: Callable[[T], R], items: Sequence[T], label: str, progress: Progress) -> list[R]:
    """Results come in order, and must be plain data. Items are never copied."""
    cores = os.cpu_count() or 1
    if cores < 2 or len(items) < _WORTH_A_POOL or not can_fork():
        return list(progress(map(work, items), label, len(items)))
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(cores, context, _start, (lambda i: work(items[i]),))
    try:
        results = pool.map(_work, range(len(items)), chunksize=1 + len(items) // (cores * 64))
        return list(progress(results, label, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[int], Any]) -> None:
    gc.freeze()  # What a worker inherits is never garbage, and scanning it would copy it.
    _inherited.append(work)


def _work(position: int) -> Any:
    return _inherited[-1](position)
