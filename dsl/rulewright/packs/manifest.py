"""Finds a pack and reads its `pack.toml`."""

from __future__ import annotations

import errno
import os
import re
import tomllib
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright import limits
from rulewright.diagnostics import InputError, did_you_mean
from rulewright.files import read_text, tidy

FORMAT = 1
MANIFEST = "pack.toml"
_KEYS = {
    "format": int,
    "name": str,
    "version": str,
    "title": str,
    "description": str,
    "extends": list,
}
_NAME = re.compile(r"\w[\w.-]*")
_EXTENDS = re.compile(r"(.*?)\s*((?:[<>=!~]=|[<>])[^/\\]*)?")
_TOML_TEXT = re.compile(
    r'"""(?:\\[\s\S]|[^"]|"(?!""))*+"{0,5}|"(?:\\.|[^"\n])*+"?|#.*'
    r"|'{3}(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?"
)
_DEEP_KEY = re.compile(r"(?:\.[^.,=\n]*+){16}")
"""The TOML parser's time and memory grow with the square of the number of parts in a key."""
_LONGEST = 255
"""Characters in a name, a version or an entry of `extends`."""
_PACKAGE = Path(__file__).resolve().parents[1]
BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[1]
"""Holds `stdlib/`, `packs/` and `conformance/`: inside the wheel, or the root of a checkout."""


@dataclass(frozen=True)
class Pack:
    name: str
    version: str
    title: str
    description: str
    root: Path
    extends: tuple[str, ...] = ()
    """Each a bundled pack's name or a folder, then perhaps a range of versions."""

    @property
    def bundled(self) -> bool:
        return self.root.parent == BUNDLE / "packs"

    @property
    def proof(self) -> Path:
        """The folder with its ledger, `scenarios/` and their snapshots."""
        return BUNDLE / "conformance" / self.root.name if self.bundled else self.root

    def rule_files(self) -> list[Path]:
        scenarios = self.proof / "scenarios"
        return [path for path in rule_files_in(self.root) if not path.is_relative_to(scenarios)]

    def scenario_files(self) -> list[Path]:
        return rule_files_in(self.proof / "scenarios", self.proof)

    def bases(self) -> list[Pack]:
        return [self._base(entry) for entry in self.extends]

    def _base(self, entry: str) -> Pack:
        where = self.root / MANIFEST
        found = _EXTENDS.fullmatch(entry.strip())
        name, versions = found.groups() if found else (entry, None)
        if name in bundled_names():
            base = read_manifest(BUNDLE / "packs" / name)
        else:
            folder = _real(self.root / name.replace("\\", "/"))
            if folder.parent != self.root.parent or not os.path.isfile(folder / MANIFEST):  # noqa: PTH113
                hint = "Name a bundled pack, or a pack in a folder beside this one, as `../base`."
                raise InputError(
                    f"{where}: cannot extend `{name}`. {did_you_mean(name, bundled_names(), hint)}"
                )
            base = read_manifest(folder)
        if versions and not _satisfies(base.version, versions, where):
            raise InputError(
                f"{where}: needs {base.name} {versions}, but it is {base.version}. "
                "Test the pack against that version, then widen the range."
            )
        return base


def _satisfies(version: str, versions: str, where: Path) -> bool:
    from packaging.specifiers import SpecifierSet

    try:
        return SpecifierSet(versions).contains(version, prereleases=True)
    except ValueError:
        raise InputError(
            f"{where}: `{versions}` is not a range. Write one like `>=1, <2`."
        ) from None


def rule_files_in(folder: Path, within: Path | None = None) -> list[Path]:
    """Its `.rules` files, less hidden ones and those of packs nested inside it."""
    within = within or folder
    if len(folder.parts) - len(within.parts) > limits.NESTING:
        raise InputError(f"{folder} is more than {limits.NESTING} folders deep. Move it up.")
    found: list[Path] = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if path.name.startswith(".") or not (path.is_dir() or path.suffix == ".rules"):
            continue
        require_inside(path, within)
        if not path.is_dir():
            found.append(path)
        elif not (path / MANIFEST).exists() and not path.is_symlink():
            found += rule_files_in(path, within)
    return found


def require_inside(path: Path, folder: Path) -> Path:
    """Packs come from strangers, so none may reach out of its folder through a link."""
    if not _real(path).is_relative_to(_real(folder)):
        raise InputError(
            f"{path} is a link that leaves the pack. Copy the file in, or remove the link."
        )
    return path


def _real(path: Path) -> Path:
    """As `resolve`, but a link that leads back to itself is an error on every Python."""
    try:
        path.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InputError(f"{path} is a link that goes round in a loop. Remove it.") from None
    return Path(os.path.realpath(path))


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in (BUNDLE / "packs").glob(f"*/{MANIFEST}"))


def find_pack(name: str | Path) -> Pack:
    """A folder with a manifest, or else a bundled pack."""
    path = Path(name)
    path = path.parent if path.name == MANIFEST else path
    if (path / MANIFEST).is_file():
        return read_manifest(path.resolve())
    if str(name) in bundled_names():
        return read_manifest(BUNDLE / "packs" / name)
    hint = f"Name a folder with a {MANIFEST}, or one of: {', '.join(bundled_names())}."
    raise InputError(f"`{name}` is not a pack. {did_you_mean(str(name), bundled_names(), hint)}")


def owner_of(file: Path) -> Pack | None:
    """The pack that a file belongs to."""
    for folder in _real(file).parents:
        folder = (
            BUNDLE / "packs" / folder.name if folder.parent == BUNDLE / "conformance" else folder
        )
        if (folder / MANIFEST).is_file():
            return read_manifest(folder)
    return None


def parse_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if _DEEP_KEY.search(_TOML_TEXT.sub("", text)):
        raise InputError(f"{path}: a key has too many parts. Use fewer dots.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        problem = error if isinstance(error, tomllib.TOMLDecodeError) else "a value is too large"
        raise InputError(
            f'{path}: {problem}. It is TOML: write `key = "value"`, with straight quotes and '
            "plain spaces, and `/` in a path."
        ) from None


def read_manifest(root: Path) -> Pack:
    path = require_inside(root / MANIFEST, root)
    data = parse_toml(path)
    if isinstance(data.get("extends"), str):
        data["extends"] = [data["extends"]]
    data |= {key: tidy(value) for key, value in data.items() if isinstance(value, str)}
    _validate(data, path)
    title = data.get("title", data["name"])
    extends = tuple(dict.fromkeys(data.get("extends", ())))
    return Pack(
        data["name"],
        data.get("version", "0.1.0"),
        title,
        data.get("description", ""),
        root,
        extends,
    )


def _validate(data: dict[str, Any], path: Path) -> None:
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise InputError(
            f"{path}: format {data['format']} is newer than this Rulewright. Upgrade it."
        )
    for key, value in data.items():
        if key not in _KEYS:
            hint = did_you_mean(key, _KEYS, f"The keys are: {', '.join(_KEYS)}.")
            raise InputError(f"{path}: `{key}` is not a key of a manifest. {hint}")
        listed = value if isinstance(value, list) else []
        if not isinstance(value, _KEYS[key]) or not all(isinstance(item, str) for item in listed):
            example = {"format": "1", "extends": '["srd5 >=1, <2"]'}.get(key, '"text"')
            raise InputError(
                f"{path}: `{key}` has the wrong sort of value. Write `{key} = {example}`."
            )
        for item in [str(value)] if key in ("name", "version") else listed:
            if len(item) > _LONGEST or re.search("[\0-\x1f]", item):
                raise InputError(
                    f"{path}: `{key}` is too long, or holds a control character. "
                    "Shorten it, and write `/` in a path."
                )
    if data.get("format") != FORMAT:
        raise InputError(f"{path}: the format is missing. Add the line `format = {FORMAT}`.")
    # Many scripts write their vowels as marks, which `\w` does not match.
    letters = "".join(c for c in data.get("name", "") if unicodedata.category(c)[0] != "M")
    if not _NAME.fullmatch(letters) or data["name"] == "stdlib":
        raise InputError(
            f'{path}: the pack needs a name without spaces, as in `name = "my-table"`.'
        )
