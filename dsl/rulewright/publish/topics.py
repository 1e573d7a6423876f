"""Lays a pack out as topics: one for each rule file, with a stat block for each declaration."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rulewright.analysis.english import title_of
from rulewright.compiler.program import PROOFS, Declaration
from rulewright.compiler.symbols import STDLIB
from rulewright.packs.loader import Loaded
from rulewright.publish.markup import Slugs, slug

VOCABULARY = ("kind", "event", "scale", "phrase", "trigger")
"""What rules are written with. A topic lists these after its rules."""
_MOST_ON_A_PAGE = 120


@dataclass(frozen=True)
class Topic:
    path: str
    title: str
    menu: tuple[str, ...]
    file: str
    declarations: tuple[Declaration, ...]


def has_block(loaded: Loaded, declaration: Declaration) -> bool:
    """A change is shown in the block of what it changes. New vocabulary has a block of its own."""
    if declaration.is_fixture or declaration.kind in PROOFS:
        return False
    if declaration.verb:
        return declaration.verb == "extend" and declaration.kind in VOCABULARY
    return not loaded.program.definitions[declaration.key].removed


def file_name(loaded: Loaded, declaration: Declaration) -> str:
    """Its file, as a path inside its pack."""
    path = Path(declaration.file)
    pack = next((pack for pack in loaded.packs if pack.name == declaration.pack), None)
    roots = (root for root in (pack.root, pack.proof) if path.is_relative_to(root)) if pack else ()
    return path.relative_to(next(iter(roots), path.parent)).as_posix()


def topics(loaded: Loaded) -> list[Topic]:
    """The pack's own topics, then those of its bases, then the library's."""
    files: dict[str, list[Declaration]] = {}
    for declaration in loaded.program.declarations:
        if has_block(loaded, declaration):
            files.setdefault(declaration.file, []).append(declaration)
    packs = loaded.program.packs
    slugs = {pack: Slugs() for pack in packs}
    ordered = sorted(files.values(), key=lambda found: -packs.index(found[0].pack))
    return [topic for found in ordered for topic in _pages(loaded, found, slugs[found[0].pack])]


def _pages(loaded: Loaded, found: list[Declaration], slugs: Slugs) -> Iterator[Topic]:
    first = found[0]
    *folders, name = file_name(loaded, first).removesuffix(".rules").split("/")
    titles = {pack.name: pack.title for pack in loaded.packs}
    section = {STDLIB: "Core mechanics", loaded.pack.name: "Rules"}.get(first.pack)
    menu = (section or titles[first.pack], *(title_of(f.replace("-", " ")) for f in folders))
    folder = "rules" if first.pack == loaded.pack.name else f"rules-{slug(first.pack)}"
    pages = -(-len(found) // _MOST_ON_A_PAGE)
    size = -(-len(found) // pages)
    for number, start in enumerate(range(0, len(found), size), 1):
        title = title_of(name.replace("-", " ")) + (f" ({number} of {pages})" if pages > 1 else "")
        path = f"{folder}/{slugs.take(' '.join([*folders, name]))}.md"
        yield Topic(path, title, menu, first.file, tuple(found[start : start + size]))
