"""What the targets share: their shape, a limit on time, and a record of distinct findings."""

from __future__ import annotations

import signal
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from random import Random
from typing import NoReturn, Protocol

ROOT = Path(__file__).parents[2]
HANG_SECONDS = 10
"""Of processor time, so that a busy machine makes no findings."""


class Target(Protocol):
    def seeds(self) -> list[bytes]: ...

    def mutate(self, data: bytes, random: Random) -> bytes: ...

    def check(self, data: bytes) -> str:
        """Says how far the input got. Any exception is a finding."""


class Fault(Exception):
    """Something that must always hold did not."""


class Hang(BaseException):
    """No `except Exception` in the product can swallow it."""


def require(holds: object, problem: str) -> None:
    if not holds:
        raise Fault(problem)


@contextmanager
def time_limit() -> Iterator[None]:
    def stop(*_: object) -> NoReturn:
        raise Hang

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


class Findings:
    """Keeps the shortest input for each exception and the line that raised it, and goes on."""

    def __init__(self, target: Target, folder: Path) -> None:
        self.target = target
        self.folder = folder
        self.outcomes = Counter[str]()
        self.shortest: dict[str, int] = {}

    def run(self, data: bytes) -> None:
        try:
            with time_limit():
                self.outcomes[self.target.check(data)] += 1
        except (Exception, Hang) as error:
            self.outcomes["failed"] += 1
            self.keep(error, data)

    def keep(self, error: BaseException, data: bytes) -> None:
        last = traceback.extract_tb(error.__traceback__)[-1 - isinstance(error, Hang)]
        place = f"{Path(last.filename).name}:{last.lineno}"
        kind = f"{type(error).__name__}: {error if isinstance(error, Fault) else place}"
        file = self.folder / sha256(kind.encode()).hexdigest()[:8]
        if kind not in self.shortest:
            print(f"{file}: {kind}", flush=True)
        if len(data) < self.shortest.get(kind, len(data) + 1):
            self.shortest[kind] = len(data)
            self.folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            story = "".join(traceback.format_exception(error))
            file.with_suffix(".txt").write_text(story, "utf-8", "backslashreplace")
