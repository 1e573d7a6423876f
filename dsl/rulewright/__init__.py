"""Tabletop game rules as code. `docs/api.md` describes the names below.

They are imported on first use, so that the command line starts without them.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulewright.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name in ("load", "__all__") or name[0].isupper():
        return getattr(import_module("rulewright.api"), name)
    raise AttributeError(f"module 'rulewright' has no attribute {name!r}")
