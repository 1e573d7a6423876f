"""Tabletop game rules as code. The names in `__all__` are the whole public API: see `docs/api.md`.

Every module inside this package is private, and can change in any release. The names are imported
on first use, so that the command line starts without them.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulewright.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # `from rulewright import limits` asks here first, and must not load the engine.
    if name in ("load", "simulate", "__all__") or name[:1].isupper():
        api = import_module("rulewright.api")
        if hasattr(api, name):
            return getattr(api, name)
    raise AttributeError(f"module 'rulewright' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("rulewright.api").__all__)
