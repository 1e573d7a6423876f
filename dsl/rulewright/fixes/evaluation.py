"""Scores a compiler on a file of fixes, one JSON object to a line."""

from __future__ import annotations

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rulewright.diagnostics import InputError
from rulewright.files import read_text
from rulewright.fixes import phrasebook
from rulewright.fixes.checking import told, with_text
from rulewright.fixes.proposals import Compiler, Proposal, destination, propose
from rulewright.packs.fixlog import CHANGE, read_toml
from rulewright.packs.loader import load
from rulewright.packs.manifest import Pack, bundled_names, find_pack
from rulewright.runtime.engine import Engine
from rulewright.testing import runner

VERDICTS = ("right", "unchecked", "missed", "declined", "wrong")
Case = dict[str, Any]


def read_cases(path: Path, pack: str | None) -> Iterator[tuple[Case, Pack]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            case = {"id": str(number), "expect": "compile"} | json.loads(line)
        except (ValueError, TypeError, RecursionError):
            raise InputError(
                f"{path}:{number}: this is not a JSON object. Put one on each line."
            ) from None
        if not isinstance(case.get("say"), str) or case["expect"] not in (
            "compile",
            "ask",
            "refuse",
        ):
            raise InputError(
                f"{path}:{number}: a case needs `say`, and `expect` is compile, ask or refuse."
            )
        if not (name := pack or case.get("pack") or case.get("system")):
            raise InputError(f"{path}:{number}: the case has no `pack`. Add one, or pass `--pack`.")
        yield case, _pack_for(str(name))


def _pack_for(name: str) -> Pack:
    """A pack, or the bundled one whose patterns list the name among their `systems`."""
    for pack in map(find_pack, bundled_names()):
        path = pack.root / phrasebook.PATTERNS
        if path.exists() and name in read_toml(path, phrasebook.FORMAT).get("systems", ()):
            return pack
    return find_pack(name)


def evaluate(case: Case, pack: Pack, compiler: Compiler) -> Case:
    """The case, with what came of it. Nothing is saved."""
    with tempfile.TemporaryDirectory() as empty:
        proposal = propose(destination(pack, beside=Path(empty)), case["say"], compiler, diff=False)
        verdict, problem = _verdict(case, proposal)
    found = {key: proposal.as_json()[key] for key in ("outcome", "message", "source")}
    return case | found | {"verdict": verdict, "problem": problem}


def _verdict(case: Case, proposal: Proposal) -> tuple[str, str]:
    if not proposal.checked:
        return "missed" if case["expect"] == "compile" else "declined", ""
    if case["expect"] != "compile":
        return "wrong", "It should not have compiled."
    if not case.get("scenario"):
        return "unchecked", ""
    file, text = proposal.folder / CHANGE, f"{proposal.checked.change}\n\n{case['scenario']}\n"
    loaded = with_text(load(proposal.pack, scenarios=False), proposal.request, file, text)
    scenarios = [d for d in loaded.program.of_kind("scenario") if d.file == str(file)]
    if loaded.errors or not scenarios:
        why = loaded.errors[0].message if loaded.errors else "It holds no scenario."
        return "unchecked", f"The case's scenario does not compile. {why}"
    failures = [f for d in scenarios for f in runner.run(Engine(loaded.program), d).failures]
    return ("wrong", told(failures[0])) if failures else ("right", "")
