"""Spreads work over the cores. Workers are forked, so they inherit the compiled program."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from rulewright.workers import cores, mapped

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes results through as they come, given a label and how many there will be."""

_ITEMS_PER_JOB = 12


def quietly(results: Iterable[T], _label: str, _total: int) -> Iterable[T]:
    return results


def spread(
    work: Callable[[T], R],
    items: Sequence[T],
    label: str,
    progress: Progress,
    jobs: int | None = None,
) -> list[R]:
    """Results come in order, and must be plain data. Items are never copied."""
    with mapped(work, items, jobs or min(cores(), len(items) // _ITEMS_PER_JOB)) as results:
        return list(progress(results, label, len(items)))
