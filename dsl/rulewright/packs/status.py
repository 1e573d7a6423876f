"""Whether a pack is ready for play."""

from __future__ import annotations

from rulewright.packs.loader import Loaded


def status(loaded: Loaded) -> str:
    return "shipped" if loaded.pack.bundled else "in review"
