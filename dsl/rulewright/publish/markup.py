"""Writes Markdown. Whatever an author wrote goes through `text` or `fence`, so it stays text."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

_SPECIAL = re.compile(r"[&<>\"\\`*_\[\]{}|#~^$]|^[-+!?:=]|(?<=\d)[.)](?= |$)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def text(words: str) -> str:
    """One line of Markdown, or of HTML or SVG, that shows exactly those words."""
    flat = re.sub(r"\s+", " ", _CONTROL.sub(" ", words))
    lead = flat[: flat.startswith(" ")]
    return lead + _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", flat[len(lead) :])


def code(words: str) -> str:
    return f"<code>{text(words)}</code>"


def fence(language: str, source: str) -> str:
    ticks = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{ticks}{language}\n{_CONTROL.sub(' ', source)}\n{ticks}"


def heading(level: int, title: str, anchor: str, style: str = "") -> str:
    return f"{'#' * level} {text(title)} {{#{anchor}{' .' + style if style else ''}}}"


def paragraph(markdown: str, style: str) -> str:
    return f"{markdown}\n{{.{style}}}" if markdown else ""


def badge(label: str, style: str = "") -> str:
    return f'<span class="rw-badge rw-{style or slug(label)}">{text(label)}</span>'


def join(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def fold(style: str, title: str, *blocks: str) -> str:
    """A block that opens on a click. `title` is Markdown with no double quote in it."""
    return f'??? {style} "{title}"\n\n{textwrap.indent(join(*blocks), "    ")}'


def panel(style: str, title: str, *blocks: str) -> str:
    return "!!!" + fold(style, title, *blocks)[3:]


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)]
    return "\n".join(lines) if lines[2:] else ""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def slug(words: str) -> str:
    folded = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", folded.lower()))[:80] or "x"


class Slugs:
    """Hands out slugs, each only once."""

    def __init__(self, *reserved: str) -> None:
        self.taken = set(reserved)

    def take(self, words: str) -> str:
        found, number = slug(words), 1
        while found in self.taken:
            number += 1
            found = f"{slug(words)}-{number}"
        self.taken.add(found)
        return found


@dataclass
class Page:
    """`menu` is the path of sections above it in the navigation, or None to leave it out."""

    path: str
    title: str
    menu: tuple[str, ...] | None = ()
    searchable: bool = True
    wide: bool = False
    """It has no table of contents."""
    blocks: list[str] = field(default_factory=list)

    def add(self, *blocks: str) -> Page:
        self.blocks += blocks
        return self

    def link(self, label: str, address: str) -> str:
        """`label` is Markdown, and `address` starts at the site's root."""
        path, mark, anchor = address.partition("#")
        target = "" if path == self.path and anchor else "../" * self.path.count("/") + path
        return f"[{label}]({target}{mark}{anchor})"

    def as_markdown(self) -> str:
        settings = [f'title: "{text(self.title)}"']
        settings += [] if self.searchable else ["search: {exclude: true}"]
        settings += ["hide: [toc]"] if self.wide else []
        return join("\n".join(["---", *settings, "---"]), *self.blocks) + "\n"
