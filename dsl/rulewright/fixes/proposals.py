"""From a sentence to a checked proposal. Nothing here writes to disk."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rulewright.diagnostics import InputError
from rulewright.files import short_path
from rulewright.fixes import offline
from rulewright.fixes.checking import Checked, check
from rulewright.fixes.drafts import COMPILED, REFUSED, Declined, Draft, Request
from rulewright.packs import fixlog
from rulewright.packs.loader import Loaded, load, with_bases
from rulewright.packs.manifest import MANIFEST, Pack, read_manifest
from rulewright.packs.status import content_hash
from rulewright.testing.scaffold import pack_name, requirement

LONGEST = 600
Judge = Callable[[Draft], Checked]
Compiler = Callable[[Loaded, Request, Judge], Checked]


@dataclass(frozen=True)
class Proposal:
    outcome: str
    message: str
    """The read-back, the question, or why it is refused."""
    request: Request
    pack: Pack
    """Where it would be saved. A new overlay is not on disk yet."""
    content: str
    """The hash of what it was checked against."""
    folder: Path
    checked: Checked | None = None
    forms: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        fix = self.checked
        data = {"outcome": self.outcome, "message": self.message, "forms": self.forms}
        if not fix:
            return data | {"source": "", "scenario": ""}
        return data | {
            "id": self.request.id,
            "source": fix.change,
            "scenario": fix.scenario,
            "enforced": fix.enforced,
            "without": fix.without,
            "compiler": fix.compiler,
            "diff": fix.difference.as_json(),
            "superseded": fix.superseded,
            "broken": fix.broken,
        }


def by_patterns(loaded: Loaded, request: Request, judge: Judge) -> Checked:
    return judge(offline.compile_fix(loaded, request))


def destination(pack: Pack, into: Path | None = None, beside: Path = Path()) -> Pack:
    """The pack itself, or an overlay on it. A bundled pack's overlay is `my-NAME` by default."""
    if into is None and not pack.bundled:
        return pack
    root = (into or beside / f"my-{pack.name}").resolve()
    found = read_manifest(root) if (root / MANIFEST).exists() else _new_overlay(root, pack)
    if found.bundled:
        raise InputError(f"{short_path(root)} is among the bundled packs. Name your own folder.")
    if pack not in with_bases(found):
        raise InputError(f"{short_path(root)} does not extend {pack.name}. Name another folder.")
    return found


def _new_overlay(root: Path, base: Pack) -> Pack:
    """It is not on disk yet. A save that was killed may have left an empty `fixes` folder."""
    if root.is_file() or any(path.name != "fixes" for path in root.glob("[!.]*")):
        raise InputError(f"{short_path(root)} is in use, and is not a pack. Name a new folder.")
    name = pack_name(root, tuple(each.name for each in with_bases(base)))
    return Pack(name, "0.1.0", name, "", root, (requirement(base, root),))


def propose(pack: Pack, said: str, compiler: Compiler = by_patterns, diff: bool = True) -> Proposal:
    """`pack` is a `destination`. A proposal made without its `diff` must not be saved."""
    said = " ".join(printable(said).split())
    content = content_hash(pack)
    request, folder = _request(pack, said)
    try:
        if not 0 < len(said) <= LONGEST:
            raise Declined(f"Say one fix, in at most {LONGEST} characters.", REFUSED)
        before = load(pack, scenarios=diff).sound()
        judge = partial(check, before, request, file=folder / fixlog.CHANGE, diff=diff)
        checked = compiler(before, request, judge)
    except Declined as no:
        return Proposal(
            no.outcome, printable(str(no)), request, pack, content, folder, None, no.forms
        )
    return Proposal(COMPILED, checked.reading, request, pack, content, folder, checked)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


def _request(pack: Pack, said: str) -> tuple[Request, Path]:
    folders = (path.name for each in with_bases(pack) for path in fixlog.folder_of(each).glob("*"))
    numbers = (re.match(r"\d{1,9}", name) for name in folders)
    serial = 1 + max((int(found[0]) for found in numbers if found), default=0)
    words = [word[:12] for word in re.findall(r"[a-z0-9]+", said.lower().replace("'", ""))[:6]]
    name = "_".join(["fix", str(serial), *words])
    folder = fixlog.folder_of(pack) / "-".join([f"{serial:03}", *words])
    return Request(said, f"{pack.name}.fix.{serial}", serial, name), folder
