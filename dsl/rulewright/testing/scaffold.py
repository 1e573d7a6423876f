"""Starts a pack that already checks and passes, whatever it extends."""

from __future__ import annotations

import itertools
import json
import re
from pathlib import Path

from rulewright.diagnostics import InputError
from rulewright.files import short_path, tidy, write_together
from rulewright.locks import locked
from rulewright.packs.loader import load
from rulewright.packs.manifest import (
    FORMAT,
    MANIFEST,
    Pack,
    bundled_names,
    find_pack,
    require_inside,
)
from rulewright.testing import snapshots
from rulewright.testing.report import describe_failure
from rulewright.testing.suite import Suite

_RULES = """\
# A first rule, to change or to delete.{advice}

extend kind creature:
    {prize}s: number

## Someone does something daring.
event {prize}_roll:
    by daredevil: creature

## Daring earns one {prize} on a 5 or a 6.
rule earn_{prize}:
    on {prize}_roll:
        if roll d6 >= 5: daredevil.{prize}s += 1
"""
_ADVICE = """
# `rulewright show {base}` lists the rules that you can `replace`, `amend` or `remove`."""
_SCENARIOS = """\
scenario "daring earns one {prize} on a 5, but not on a 4":
    given newcomer: creature
    dice d6: 4, 5
    raise {prize}_roll by newcomer
    expect newcomer.{prize}s == 0
    raise {prize}_roll by newcomer
    expect newcomer.{prize}s == 1
"""


def start_pack(folder: Path, extends: str | None = None) -> list[Path]:
    """Write the pack and give its files. Nothing is written unless its scenario passes."""
    root = folder.resolve()
    base = find_pack(extends) if extends else None
    beneath = load(base, scenarios=False).sound() if base else None
    name = pack_name(root, beneath.program.packs if beneath else ())
    pack = Pack(name, "0.1.0", name, "", root, (requirement(base, root),) if base else ())
    prize = _unused_word("\n".join(beneath.program.sources.values()) if beneath else "")
    advice = _ADVICE.format(base=pack.extends[0].split(" >=")[0]) if base else ""
    scenarios = root / "scenarios" / f"{prize}s.rules"
    texts = {
        root / f"{prize}s.rules": _RULES.format(prize=prize, advice=advice),
        scenarios: _SCENARIOS.format(prize=prize),
    }
    files = [root / MANIFEST, *texts, snapshots.location(scenarios)]
    require_room(root, files)
    suite = Suite(load(pack, scenarios=[scenarios], unsaved=texts), update=True)
    for scenario in suite.scenarios():
        if scenario.file == str(scenarios) and not (outcome := suite.run(scenario).outcome).passed:
            raise InputError(f"{extends} breaks the first scenario:\n{describe_failure(outcome)}")
    traces = snapshots.as_text(suite.fresh[str(scenarios)])
    write_pack(pack, texts | {snapshots.location(scenarios): traces})
    return files


def write_pack(pack: Pack, texts: dict[Path, str]) -> None:
    """Write a new pack whole or not at all, and over nothing."""
    texts = texts | {pack.root / MANIFEST: manifest_text(pack)}
    with locked(pack.root):
        require_room(pack.root, list(texts))
        write_together({require_inside(path, pack.root): text for path, text in texts.items()})


def pack_name(root: Path, bases: tuple[str, ...]) -> str:
    """The folder's name, changed if need be so that no other pack has it."""
    name = re.sub(r"[^\w.-]+", "-", tidy(root.name)).strip(".-")[:200] or "my-table"
    while name in ("stdlib", *bundled_names(), *bases):
        name = f"my-{name}"
    return name


def require_room(root: Path, files: list[Path]) -> None:
    if root.exists() and not root.is_dir():
        raise InputError(f"{short_path(root)} is a file. Name a new folder.")
    for path in files:
        if path.exists() or path.is_symlink():
            raise InputError(f"{short_path(path)} already exists. Name a new folder.")


def requirement(base: Pack, root: Path) -> str:
    """The base, from its present version up to its next major one."""
    if not base.bundled and base.root.parent != root.parent:
        raise InputError(
            f"A pack sits beside the one that it extends. Name a folder in {base.root.parent}."
        )
    name = base.name if base.bundled else f"../{base.root.name}"
    plain = re.fullmatch(r"(\d+)(\.\d+)*", base.version)
    return f"{name} >={base.version}, <{int(plain[1]) + 1}" if plain else name


def _unused_word(sources: str) -> str:
    words = itertools.chain(
        ("laurel", "accolade", "plaudit"), (f"laurel_{n}" for n in itertools.count(2))
    )
    return next(word for word in words if word not in sources)


def manifest_text(pack: Pack) -> str:
    keys: dict[str, object] = {"format": FORMAT, "name": pack.name, "version": pack.version}
    keys |= {"extends": pack.extends} if pack.extends else {}
    return "".join(f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in keys.items())
