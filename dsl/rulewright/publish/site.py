"""Builds Markdown pages into a site with mkdocs and Material, which needs no network to read."""

from __future__ import annotations

import io
import json
import logging
import os
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from rulewright.publish import fences
from rulewright.publish.markup import Page, text

ASSETS = Path(__file__).with_name("assets")
Menu = list[tuple[tuple[str, ...], str, str]]
"""For each page in the navigation: the sections above it, its title and its path."""
_UNWANTED = re.compile(r".*\.map|sitemap\.xml.*|404\.html|assets/javascripts/lunr/.*")
_ID = re.compile(r'<[a-z][^<>]*? id="([^"]*)"')
_LINK = re.compile(r'<(?:a|link|script|img)\b[^<>]*? (?:href|src)="([^"]*)"')


@dataclass
class Site:
    """Its files, by their paths, and whatever `--strict` would not let pass."""

    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def from_pages(name: str, pages: Iterable[Page]) -> Site:
    listed = list(pages)
    menu = [(page.menu, page.title, page.path) for page in listed if page.menu is not None]
    return build(name, {page.path: page.as_markdown().encode() for page in listed}, menu)


def build(name: str, sources: Mapping[str, bytes], menu: Menu) -> Site:
    os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")  # The `docs` extra pins mkdocs below 2.
    from mkdocs.commands.build import build as mkdocs_build
    from mkdocs.config import load_config

    site = Site()
    assets = {f"assets/{path.name}": path.read_bytes() for path in ASSETS.glob("rulebook*")}
    with tempfile.TemporaryDirectory() as folder, _collecting(site.warnings):
        source, built = Path(folder, "pages"), Path(folder, "site")
        for path, content in {**sources, **assets}.items():
            (source / path).parent.mkdir(parents=True, exist_ok=True)
            (source / path).write_bytes(content)
        settings = _settings(name, menu) | {"docs_dir": str(source), "site_dir": str(built)}
        config = load_config(io.StringIO(json.dumps({"site_name": ""})), **settings)
        config.plugins.on_startup(command="build", dirty=False)
        mkdocs_build(config)
        config.plugins.on_shutdown()
        for file in sorted(filter(Path.is_file, built.rglob("*"))):
            if not _UNWANTED.fullmatch(path := file.relative_to(built).as_posix()):
                site.files[path] = file.read_bytes()
    return site


def _settings(name: str, menu: Menu) -> dict[str, Any]:
    extensions = fences.extensions() | {"toc": {"permalink": "#", "toc_depth": 2}}
    palette = [
        {"media": f"(prefers-color-scheme: {mode})", "scheme": scheme, "primary": "custom"}
        | {"accent": "custom", "toggle": {"icon": "material/theme-light-dark", "name": label}}
        for mode, scheme, label in (("light", "default", "Go dark"), ("dark", "slate", "Go light"))
    ]
    return {
        "site_name": text(name),
        "nav": _navigation(menu),
        "use_directory_urls": False,
        "theme": {
            "name": "material",
            "font": False,
            "favicon": "assets/rulebook.svg",
            "icon": {"logo": "material/dice-d20-outline"},
            "palette": palette,
            "features": ["navigation.prune", "navigation.footer", "navigation.top", "toc.follow"],
        },
        "plugins": ["search", "offline"],
        "markdown_extensions": [{name: options} for name, options in extensions.items()],
        "extra_css": ["assets/rulebook.css"],
        "extra": {"generator": False, "polyfills": ["assets/rulebook-iframe-worker.js"]},
        "validation": {"nav": {"omitted_files": "ignore"}, "links": {"anchors": "ignore"}},
    }


def _navigation(menu: Menu) -> list[Any]:
    """A section takes its place where its first page is."""
    sections: dict[tuple[str, ...], list[Any]] = {(): []}
    for above, title, path in menu:
        for depth in range(1, len(above) + 1):
            if above[:depth] not in sections:
                sections[above[:depth]] = []
                sections[above[: depth - 1]].append(
                    {text(above[depth - 1]): sections[above[:depth]]}
                )
        sections[above].append({text(title): path})
    return sections[()]


@contextmanager
def _collecting(warnings: list[str]) -> Iterator[None]:
    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            warnings.append(record.getMessage())

    logger, handler = logging.getLogger("mkdocs"), Collector(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


def broken_links(files: Mapping[str, bytes]) -> list[str]:
    """Each link, script or image in the finished pages whose file or anchor is not there."""
    pages = {path: data.decode() for path, data in files.items() if path.endswith(".html")}
    anchors = {path: set(_ID.findall(page)) | {""} for path, page in pages.items()}
    found = []
    for path, page in pages.items():
        for link in dict.fromkeys(_LINK.findall(page)):
            parts = urlsplit(unescape(link))
            if parts.scheme or parts.netloc:
                continue
            target = posixpath.normpath(
                posixpath.join(posixpath.dirname(path), unquote(parts.path))
            )
            target = target if parts.path else path
            if target not in files or parts.fragment not in anchors.get(target, [parts.fragment]):
                found.append(f"{path} links to {link}, which is not in the site.")
    return found
