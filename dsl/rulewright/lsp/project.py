"""Compiles the pack that an open file belongs to, with the editor's unsaved text."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from rulewright.compiler.symbols import STDLIB
from rulewright.diagnostics import Diagnostic, InputError, Place
from rulewright.lsp.index import Index
from rulewright.packs.loader import load
from rulewright.packs.manifest import BUNDLE, MANIFEST, Pack, bundled_names, find_pack, owner_of
from rulewright.syntax.parser import parse
from rulewright.testing.checks import check


@dataclass(frozen=True)
class View:
    """What is known from one file's point of view. With no pack, there is no index."""

    index: Index | None
    diagnose: Callable[[], Sequence[Diagnostic]]
    """All that `check` would report. A hover need not wait for it."""


class Projects:
    """The loader's cache makes a second compile redo only the files that a change can affect."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._views: dict[tuple[Path, bool], tuple[Mapping[Path, str], View]] = {}
        self.latest: dict[Path, Index] = {}
        """By file. It may be behind the text, which is good enough for completion."""

    def forget(self) -> None:
        """Something changed on disk."""
        self._views = {}

    def view(self, file: Path, texts: Mapping[Path, str], all_scenarios: bool = False) -> View:
        with self._lock:
            try:
                view = self._view(file, texts, all_scenarios)
            except (InputError, OSError) as error:
                return _alone(file, texts, Diagnostic("bad-pack", str(error), Place(str(file))))
            if view.index:
                self.latest[file] = view.index
            return view

    def _view(self, file: Path, texts: Mapping[Path, str], all_scenarios: bool) -> View:
        if file.parent == BUNDLE / STDLIB:
            for name in bundled_names():
                view = self._compiled(find_pack(BUNDLE / "packs" / name), texts, all_scenarios)
                if view.index and str(file) in view.index.program.sources:
                    return view
            return _alone(file, texts)
        if pack := owner_of(file):
            return self._compiled(pack, texts, all_scenarios)
        message = f"No {MANIFEST} is in a folder above this file, so only its syntax is checked."
        return _alone(
            file, texts, Diagnostic("bad-pack", message, Place(str(file)), "", (), "note")
        )

    def _compiled(self, pack: Pack, texts: Mapping[Path, str], all_scenarios: bool) -> View:
        views, key = self._views, (pack.root, all_scenarios)
        if key not in views or views[key][0] != texts:
            loaded = load(pack, unsaved=texts, scenarios=all_scenarios or list(texts))
            views[key] = (texts, View(Index(loaded.program), cache(lambda: check(loaded))))
        return views[key][1]


def _alone(file: Path, texts: Mapping[Path, str], *why: Diagnostic) -> View:
    return View(None, lambda: (*why, *parse(texts.get(file, ""), str(file))[1]))
