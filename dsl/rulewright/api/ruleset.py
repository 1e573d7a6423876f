"""A loaded pack, as a program sees it."""

from __future__ import annotations

from pathlib import Path

from rulewright.api.lines import Lines
from rulewright.diagnostics import InputError
from rulewright.packs import loader


class Ruleset:
    """Compiled rules, from `load`. They never change, so games and threads can share them."""

    def __init__(self, _loaded: loader.Loaded) -> None:
        self.name = _loaded.pack.name
        self.version = _loaded.pack.version
        self._lines = Lines(_loaded)

    def entries(self, kind: str) -> list[str]:
        """The names in the catalogue of one kind, such as `spell`."""
        symbols, engine = self._lines.symbols, self._lines.engine
        wanted = symbols.shapes_named(kind, self._lines.layer.sees)
        if not wanted:
            raise InputError(f"{self.name} has no kind `{kind}`. `rulewright show` lists them.")
        shapes = (s for s in symbols.shapes.values() if s.sort == "entry" and "@" not in s.key)
        found = (s for s in shapes if symbols.is_a(s.key, wanted[0].key))
        return sorted(s.name for s in found if not engine.removed(s.key))


def load(pack: str | Path) -> Ruleset:
    """Compile a bundled pack, or the pack in a folder. Raises `InputError` or `CompileError`."""
    return Ruleset(loader.load(pack, scenarios=False))


def lines_of(rules: Ruleset) -> Lines:
    """What is behind a ruleset, for the rest of Rulewright. It is no part of the public API."""
    return rules._lines
