"""The pytest plugin: collects scenario files.

Pytest imports this in every project where Rulewright is installed, so the compiler is imported
only once a rule file turns up.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest

_COLLECTION = "rulewright-collection"
_UPDATES = pytest.StashKey[list[Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("rulewright").addoption(
        "--rulewright-pack",
        metavar="PACK",
        help="What scenario files outside any pack run against.",
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".rules" and file_path.name != "pack.toml":
        return None
    from rulewright.testing.collection import Collection, ScenarioFile

    if not parent.config.pluginmanager.has_plugin(_COLLECTION):
        parent.config.pluginmanager.register(Collection(parent.config), _COLLECTION)
    collection = parent.config.pluginmanager.get_plugin(_COLLECTION)
    return ScenarioFile.from_parent(parent, path=file_path, collection=collection)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """Under pytest-xdist the workers share snapshot files, so only the controller writes them."""
    updates = getattr(node, "workeroutput", {}).get("rulewright", [])
    node.config.stash.setdefault(_UPDATES, []).extend(updates)


def pytest_sessionfinish(session: pytest.Session) -> None:
    config = session.config
    collection: Any = config.pluginmanager.get_plugin(_COLLECTION)
    updates = config.stash.get(_UPDATES, []) + (collection.updates() if collection else [])
    if hasattr(config, "workeroutput"):
        config.workeroutput["rulewright"] = updates
    elif updates:
        from rulewright.testing import snapshots

        for file, fresh, titles in updates:
            snapshots.merge(Path(file), fresh, titles)
