"""A manual: a folder of Markdown pages, the library's reference, and the bundled rulebooks."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rulewright.compiler.symbols import STDLIB
from rulewright.diagnostics import InputError
from rulewright.files import read_text
from rulewright.packs.loader import load
from rulewright.packs.manifest import BUNDLE, Pack, find_pack
from rulewright.publish import markup, site
from rulewright.publish.blocks import Block
from rulewright.publish.book import Book
from rulewright.publish.markup import Page, text
from rulewright.publish.pages import introduction
from rulewright.publish.site import Site
from rulewright.publish.topics import topics

LIBRARY, RULEBOOKS = "stdlib.md", "rulebooks.md"
_FIRST = ("index", "tutorial", "house-rules", "language", "stdlib")
_LAST = ("architecture", "contributing")
_LINK = re.compile(r"(!?)\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\(([^()\s:#]+)(#[^()\s]*)?\)")


def manual(folder: Path, rulebooks: Iterable[tuple[str, Site]]) -> Site:
    """`rulebooks` are by the names of bundled packs."""
    if not any(folder.glob("*.md")):
        raise InputError(f"{folder} has no Markdown pages. Name the manual's folder.")
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    sources = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
    texts = {name: read_text(folder / name) for name in sources if name.endswith(".md")}
    texts = {name: _relink(page, folder / name, folder) for name, page in texts.items()}
    books = dict(rulebooks)
    texts[LIBRARY] = library_page().as_markdown()
    texts[RULEBOOKS] = _shelf(list(books)).as_markdown()
    menu: site.Menu = [
        (tuple(map(str.capitalize, Path(name).parts[:-1])), _title(name, texts[name]), name)
        for name in sorted(texts, key=_position)
    ]
    built = site.build("Rulewright", sources | {k: v.encode() for k, v in texts.items()}, menu)
    for name, book in books.items():
        built.files |= {f"rulebooks/{name}/{path}": data for path, data in book.files.items()}
        built.warnings += [f"{name}: {warning}" for warning in book.warnings]
    return built


def _position(name: str) -> tuple[int, str]:
    stem = name.removesuffix(".md")
    order = (*_FIRST, "", *_LAST)
    return order.index(stem if stem in order else ""), name


def _title(name: str, page: str) -> str:
    found = re.search(r"^# (.+)$", page, re.MULTILINE)
    return "Home" if name == "index.md" else found[1].replace("`", "") if found else name


def _relink(page: str, file: Path, folder: Path) -> str:
    """Links are written for a checkout. One to a file outside the manual is left as its label."""
    root = folder.resolve()

    def moved(link: re.Match[str]) -> str:
        target = (file.parent / link[3]).resolve()
        return link[2] if target.exists() and not target.is_relative_to(root) else link[0]

    return _LINK.sub(moved, page)


def _shelf(names: list[str]) -> Page:
    page = Page(RULEBOOKS, "Rulebooks", wide=True)
    page.add("# Rulebooks", "Each bundled pack, as `rulewright docs` publishes it.")
    rows = [
        (
            f'<a href="rulebooks/{pack.name}/index.html">{text(pack.title)}</a>',
            markup.code(pack.name),
            text(pack.description),
        )
        for pack in map(find_pack, names)
    ]
    return page.add(markup.table(("Rulebook", "Pack", "About"), rows))


def library_page() -> Page:
    """Every module of the standard library, from its declarations and their comments."""
    modules = sorted(path.stem for path in (BUNDLE / STDLIB).glob("*.rules"))
    with tempfile.TemporaryDirectory() as folder:
        pack = Pack("library", "", "", "", Path(folder))
        loaded = load(pack, unsaved={pack.root / "all.rules": f"use {', '.join(modules)}\n"})
    layout = [replace(topic, path=LIBRARY) for topic in topics(loaded.sound())]
    book, page = Book(loaded, layout=layout), Page(LIBRARY, "The standard library")
    names = [Path(topic.file).stem for topic in layout]
    page.add(
        "# The standard library",
        "These modules are written in the language itself, and know no particular game. Every pack "
        "has `core`. A line such as `use checks, hit_points` brings in others, with what they use.",
        markup.table(
            ("Module", "What it gives"),
            (
                (f"[{markup.code(name)}](#{name})", introduction(book, page, topic))
                for name, topic in zip(names, layout, strict=True)
            ),
        ),
    )
    for name, topic in zip(names, layout, strict=True):
        page.add(markup.heading(2, name, name), introduction(book, page, topic))
        for declaration in topic.declarations:
            signature = loaded.program.symbols.signatures.get(declaration.key)
            title = signature.wording if signature else declaration.name
            page.add(Block(book, page, declaration).render(3, title))
    return page
