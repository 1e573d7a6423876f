"""Scenarios as pytest items, run by the same `Suite` as in `rulewright test`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from rulewright.compiler.program import Declaration
from rulewright.diagnostics import CompileError, InputError
from rulewright.files import short_path
from rulewright.packs.loader import load
from rulewright.packs.manifest import MANIFEST, Pack, find_pack, owner_of
from rulewright.testing.report import describe_failure
from rulewright.testing.suite import Result, Suite


class Collection:
    """The suites of one pytest run. Each pack is compiled once."""

    def __init__(self, config: pytest.Config) -> None:
        self.update = bool(config.getoption("update_snapshots", False))
        self.against: str | None = config.getoption("rulewright_pack")
        self._suites: dict[tuple[Pack, tuple[Path, ...]], Suite | None] = {}

    def suite(self, pack: Pack, *loose: Path) -> Suite | None:
        """A pack that does not compile raises the first time, and then gives None."""
        if (pack, loose) not in self._suites:
            self._suites[pack, loose] = None
            loaded = load(pack, loose=loose, scenarios=not loose)
            self._suites[pack, loose] = Suite(loaded, update=self.update)
        return self._suites[pack, loose]

    def updates(self) -> list[tuple[str, dict[str, str], list[str]]]:
        """The arguments of `snapshots.merge`, as data that pytest-xdist can send."""
        found = []
        for suite in filter(None, self._suites.values()):
            titles = suite.titles()
            found += [(file, fresh, titles.get(file, [])) for file, fresh in suite.fresh.items()]
        return found


class ScenarioFile(pytest.File):
    """A rule file with its scenarios, or a manifest with those that the pack inherits."""

    def __init__(self, *, collection: Collection, **node: Any) -> None:
        super().__init__(**node)
        self.collection = collection

    def collect(self) -> Iterator[pytest.Item]:
        try:
            yield from self._items(self.path.resolve())
        except InputError as error:
            raise self.CollectError(f"error: {error}") from None
        except CompileError as error:
            lines = (
                f"{short_path(d.place.file)}:{d.place.line}:{d.place.column}: "
                f"error[{d.code}]: {d.message} {d.help}".rstrip()
                for d in error.diagnostics
            )
            raise self.CollectError("\n".join(lines)) from None

    def _items(self, path: Path) -> Iterator[pytest.Item]:
        if path.name == MANIFEST and _belongs_to_another_tool(path):
            return
        pack, against = owner_of(path), self.collection.against
        if pack:
            suite = self.collection.suite(pack)
        else:
            suite = self.collection.suite(find_pack(against), path) if against else None
        if not suite:
            return
        whole = pack is not None and self._stands_for(pack, path)
        for scenario in suite.scenarios():
            if scenario.file == str(path):
                yield Scenario.from_parent(self, name=scenario.name, suite=suite, subject=scenario)
            elif whole and suite.is_inherited(scenario):
                name = f"{scenario.layer}: {scenario.name}"
                yield Scenario.from_parent(self, name=name, suite=suite, subject=scenario)
        for stray in suite.strays() if whole else ():
            subject = stray.outcome.scenario
            name = f"{subject.kind} {subject.name}"
            yield Scenario.from_parent(self, name=name, suite=suite, subject=subject, result=stray)

    def _stands_for(self, pack: Pack, path: Path) -> bool:
        """A bundled pack's scenarios are kept apart from its manifest, so the first file serves."""
        if not pack.bundled:
            return path.name == MANIFEST
        return [path] == pack.scenario_files()[:1] and not self.session.isinitpath(self.path)


def _belongs_to_another_tool(manifest: Path) -> bool:
    ours = re.search(rb"(?m)^(\xef\xbb\xbf)?\s*(format|extends)\s*=", manifest.read_bytes())
    return not ours and not any(manifest.parent.rglob("*.rules"))


class Scenario(pytest.Item):
    """`result` is given for a snapshot or a mark that has no scenario to run."""

    def __init__(
        self, *, suite: Suite, subject: Declaration, result: Result | None = None, **node: Any
    ) -> None:
        super().__init__(**node)
        self.suite, self.subject, self.result = suite, subject, result
        self.extra_keyword_matches.update(subject.cites)
        # Some plugins, such as pytest-lsp, break on an item that lacks this.
        self.funcargs: dict[str, object] = {}

    def runtest(self) -> None:
        try:
            result = self.result or self.suite.run(self.subject)
        except InputError as error:
            raise pytest.fail.Exception(f"error: {error}", pytrace=False) from None
        if result.status == "superseded":
            pytest.skip("superseded")
        if result.status == "failed":
            pytest.fail(describe_failure(result.outcome), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        own = self.subject.file == str(self.path.resolve())
        return self.path, self.subject.line - 1 if own else 0, self.name
