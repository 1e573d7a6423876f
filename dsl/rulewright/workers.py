"""Worker processes that stop promptly and silently, and never outlive their parent."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, ParamSpec, TypeVar

from rulewright.diagnostics import InputError

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

# These belong to a worker.
_inherited: Any = None
_busy = _stopped = False


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def can_fork() -> bool:
    """Forking is safe only in a process with one thread, and is not offered everywhere."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return alone and "fork" in multiprocessing.get_all_start_methods()


@contextmanager
def mapped(work: Callable[[T], R], items: Sequence[T], jobs: int) -> Iterator[Iterator[R]]:
    """The results in order, which must be plain data. Forked workers inherit everything else."""
    jobs = min(jobs, len(items)) if can_fork() else 1
    with pool(jobs, lambda position: work(items[position])) as executor:
        if executor:
            size = 1 + len(items) // (jobs * 256)
            yield executor.map(_work, range(len(items)), chunksize=size)
        else:
            yield map(work, items)


@contextmanager
def pool(jobs: int, inherited: object = None) -> Iterator[Executor | None]:
    """None for one job, and where the system has no shared memory for a pool."""
    executor, others = None, set(multiprocessing.active_children())
    if jobs > 1:
        context = multiprocessing.get_context("fork" if inherited else None)
        with suppress(OSError, NotImplementedError):
            executor = _Pool(jobs, context, _start, (inherited,))
    if executor is None:
        yield None
        return
    try:
        yield executor
    except BrokenExecutor:
        raise InputError("A worker process was killed. Free some memory, and run again.") from None
    finally:
        with _interrupts_held():
            for child in set(multiprocessing.active_children()) - others:
                if child.pid and sys.platform != "win32":
                    with suppress(ProcessLookupError):
                        os.kill(child.pid, signal.SIGINT)
            executor.shutdown(cancel_futures=True)


class _Pool(ProcessPoolExecutor):
    def submit(self, fn: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> Future[R]:
        with _interrupts_held():  # A worker starts here, and is not yet ready for one.
            return super().submit(_task, fn, args, kwargs)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start(inherited: object) -> None:
    global _inherited
    _inherited = inherited
    gc.freeze()  # What a worker inherits is never garbage, and scanning it would copy it.
    signal.signal(signal.SIGINT, _stop)
    threading.Thread(target=_follow_parent, daemon=True).start()
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _stop(*_: object) -> None:
    """Only a task is cut short. A worker that died while sending a result would hang the pool."""
    global _busy, _stopped
    _stopped = True
    sys.unraisablehook = lambda _: None  # The interrupt may land in a finalizer.
    if _busy:
        _busy = False
        raise KeyboardInterrupt


def _task(work: Callable[..., R], args: Sequence[Any], kwargs: dict[str, Any]) -> R:
    global _busy
    _busy = True
    try:
        if _stopped:
            raise KeyboardInterrupt
        return work(*args, **kwargs)
    finally:
        _busy = False


def _work(position: int) -> Any:
    return _inherited(position)
