"""Reads a list of requirements as people save it: a spreadsheet's export, or a Markdown outline."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rulewright.diagnostics import InputError
from rulewright.files import read_text

_MOST_BYTES = 50_000_000
_HEADER_WITHIN = 30
_NAMES = {
    "id": ("id", "requirementid", "reqid", "ruleid", "identifier", "key", "ref", "reference"),
    "book": ("book", "source", "document"),
    "chapter": ("chapter",),
    "section": ("section", "topic", "heading"),
    "feature": ("feature", "category", "area"),
    "text": ("text", "requirement", "rule", "description", "summary", "title", "name"),
}
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u2060\ufeff]")
_LEADING_ID = re.compile(
    r"\[?(?=\S*\d|\S*\w\.\w\w)([^\W\d][\w.-]*[.-]\w+|[A-Z]+\d+)(?:\]|:| [-–—])\s"
)
Table = list[tuple[int, list[str]]]
"""Each row's line, and its cells."""


class Item(NamedTuple):
    line: int
    id: str = ""
    book: str = ""
    chapter: str = ""
    section: str = ""
    feature: str = ""
    text: str = ""


def read(path: Path) -> list[Item]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".pdf"):
        raise InputError(f"{path} is not a text file. Save it as CSV, TSV or Markdown.")
    text = unicodedata.normalize("NFC", read_text(path, _MOST_BYTES))
    text = re.sub(r"\x1b\[[\d;]*m", "", text)  # Colours, in a list saved from a terminal.
    items: list[Item] = []
    if path.suffix.lower() not in (".md", ".markdown"):
        items = _spreadsheet(text, path)
    if not items and path.suffix.lower() not in (".csv", ".tsv"):
        items = list(_outline(text))
    if not items:
        raise InputError(
            f"{path} has no requirements that can be read. Give a table a header row with an "
            "`id` or a `text` column, or list them as Markdown bullets."
        )
    return items


def _tidy(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def _columns(cells: list[str]) -> dict[str, int]:
    names = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    found = {
        c: [names.index(name) for name in known if name in names] for c, known in _NAMES.items()
    }
    columns = {column: at[0] for column, at in found.items() if at}
    return columns if "id" in columns or "text" in columns else {}


def _spreadsheet(text: str, path: Path) -> list[Item]:
    """The separator and the header are those that name the most columns."""
    best, separator = 0, ""
    for candidate in "\t,;|":
        for line in text.split("\n", _HEADER_WITHIN)[:_HEADER_WITHIN]:
            cells = line.split(candidate)
            if (count := len(_columns(cells))) > best and not line.startswith(("# ", "- ", "* ")):
                best, separator = count, candidate
    if not separator:
        return []
    # Tab-separated text is often written with no thought for quotes.
    for quoted in (True, False)[: 2 if separator == "\t" else 1]:
        reader = csv.reader(
            io.StringIO(text),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        table: Table = []
        try:
            table.extend((reader.line_num, cells) for cells in reader)
        except csv.Error:
            continue
        return list(_items(table))
    raise InputError(
        f"{path}:{table[-1][0] + 1 if table else 1}: a quote in this row has no partner. "
        'Put the whole cell in quotes, and write each quote inside it as "".'
    )


def _items(table: Table) -> Iterator[Item]:
    start = max(range(min(len(table), _HEADER_WITHIN)), key=lambda i: len(_columns(table[i][1])))
    header = table[start][1]
    columns = _columns(header)
    for line, cells in table[start + 1 :]:
        values = {name: _tidy(cells[at]) for name, at in columns.items() if at < len(cells)}
        is_remark = bool(cells) and cells[0].startswith(("# ", "```"))
        if cells != header and not is_remark and (values.get("id") or values.get("text")):
            yield Item(line, **values)


def _plain(inline: Token) -> str:
    parts = (t for t in inline.children or () if t.type != "html_inline")
    return _tidy("".join(" " if t.type.endswith("break") else t.content for t in parts))


def _outline(text: str) -> Iterator[Item]:
    """Headings give the book, chapter, section and feature. List items and table rows are items."""
    text = re.sub(r"\A---\n.*?\n---\n", lambda m: "\n" * m[0].count("\n"), text, flags=re.DOTALL)
    text = re.sub(r"(?m)^([ \t]*)[•◦▪–]\s", r"\1- ", text.replace("\xa0", " "))
    tokens = MarkdownIt().enable("table").disable("code").parse(text)
    headings = ["", "", "", ""]
    table: Table = []
    for i, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "heading_open" and (depth := int(token.tag[1])) <= len(headings):
            headings[depth - 1 :] = [_plain(tokens[i + 1])] + [""] * (len(headings) - depth)
        elif token.type == "list_item_open" and tokens[i + 1].type == "paragraph_open":
            said = re.sub(r"^\[[ xX]\] ", "", _plain(tokens[i + 2]))
            named = _LEADING_ID.match(said + " ")
            if not (said.endswith(":") and tokens[i + 4].type.endswith("list_open")):
                book, chapter, section, feature = headings
                yield Item(line, named[1] if named else "", book, chapter, section, feature, said)
        elif token.type == "tr_open":
            table.append((line, []))
        elif token.type in ("th_open", "td_open"):
            table[-1][1].append(_plain(tokens[i + 1]))
        elif token.type == "table_close":
            for item in _items(table):
                book, chapter, section, feature = (
                    own or above for own, above in zip(item[2:6], headings, strict=True)
                )
                yield item._replace(book=book, chapter=chapter, section=section, feature=feature)
            table = []
