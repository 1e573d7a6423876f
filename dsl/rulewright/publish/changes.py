"""An overlay's page, "What is different at this table", and the handout of the same."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

import markdown

from rulewright.analysis.english import title_of
from rulewright.analysis.english.prose import capital, listing, words
from rulewright.compiler.program import Definition
from rulewright.publish import fences, figures, markup
from rulewright.publish.blocks import example, mechanics, source_of
from rulewright.publish.book import Book
from rulewright.publish.comparison import Change, Comparison
from rulewright.publish.markup import Page, Slugs, badge, fence, fold, join, panel, paragraph, text
from rulewright.publish.site import ASSETS
from rulewright.publish.topics import file_name

PATH, HANDOUT = "changes.md", "handout.html"
TITLE = "What is different at this table"


class Changes:
    """Making one tells the book where each change is, so that stat blocks can link to it."""

    def __init__(self, book: Book, comparison: Comparison) -> None:
        self.book = book
        self.comparison = comparison
        self.slugs = Slugs("odds")
        self.anchors = {
            c.declaration: self.slugs.take(c.declaration.key) for c in comparison.changes
        }
        for declaration, anchor in self.anchors.items():
            if declaration.verb:
                book.changes.setdefault(declaration.key, f"{PATH}#{anchor}")
        bases = listing([text(base.title) for base in book.pack.bases()])
        self.lead = f"Everything else is as in {bases}."

    def topics(self) -> Iterator[tuple[str, list[Change]]]:
        loaded = self.book.loaded
        for name, found in groupby(
            self.comparison.changes, lambda c: file_name(loaded, c.declaration)
        ):
            yield ": ".join(map(title_of, name.removesuffix(".rules").split("/"))), list(found)

    def page(self) -> Page:
        page = Page(PATH, TITLE)
        handout = f'<a class="md-button" href="{HANDOUT}">Open the handout to print</a>'
        page.add(f"# {TITLE}", self.lead, handout)
        for title, changes in self.topics():
            page.add(markup.heading(2, title, self.slugs.take(f"topic {title}")))
            page.add(*(self.in_full(page, change) for change in changes))
        return page.add(self.other_odds())

    def other_odds(self) -> str:
        charts = [figures.chart(odds) for odds in self.comparison.odds]
        note = "The chance of each result, with all of these changes in force."
        return join(markup.heading(2, "The odds", "odds"), note, *charts) if charts else ""

    def sides(self, page: Page, change: Change) -> tuple[list[str], list[str]]:
        """Before and after: each a description, then a reading."""
        book, declaration = self.book, change.declaration
        key = declaration.key
        gone = "This is no longer in play." if change.label == "Removed" else ""
        doc = book.description(page, declaration.doc, key) or gone
        before = book.description(page, change.doc_before, key)
        return (
            [before, mechanics(book, page, key, change.before)],
            [doc, mechanics(book, page, key, change.after) or ("" if doc else "This is dropped.")],
        )

    def in_full(self, page: Page, change: Change) -> str:
        book, declaration = self.book, change.declaration
        before, after = self.sides(page, change)
        tags = [badge(change.label), badge(words(declaration.kind).capitalize(), "kind")]
        shown = book.examples.best(Definition([declaration]))
        if book.address(declaration.key):
            tags.append(book.link(page, declaration.key, "See the whole entry"))
        return join(
            markup.heading(3, book.title(declaration.key), self.anchors[declaration], "rw-block"),
            paragraph(" ".join(tags), "rw-tags"),
            panel("rw-before", "Before", *before) if any(before) else "",
            panel("rw-after", "At this table", *after),
            *map(figures.chart, change.odds),
            example(book, page, shown if shown and not shown.inherited else None),
            fold("rw-source", "Source", fence("rules", source_of(book, declaration))),
        )

    def in_brief(self, page: Page, change: Change) -> str:
        """The author's words and the figures. The reading stands in where there are no words."""
        book, declaration = self.book, change.declaration
        before, after = self.sides(page, change)
        was, now = (
            mechanics(book, page, declaration.key, [c for c in side if c.role in ("line", "row")])
            for side in (change.before, change.after)
        )
        limits = [book.english.limits(c) for c in change.after if c.guards][:1]
        only = [f"<em>Only if {book.prose(page, limit)}.</em>" for limit in limits if not now]
        said = join(" ".join([after[0], *only]), now) if after[0] else after[1]
        old = (was if declaration.verb == "amend" else "") or before[0]
        if declaration.verb == "extend" or (declaration.verb == "amend" and not change.before):
            old = ""
        title = text(capital(re.sub(r"\((.*?)\)", r"\1", book.title(declaration.key))))
        return join(
            f"### {title} {badge(change.label)}",
            said,
            panel("rw-before", "Before", old) if old else "",
        )

    def handout(self) -> str:
        """One file that needs no other, laid out for paper."""
        page, pack, options = Page(HANDOUT, TITLE), self.book.pack, fences.extensions()
        converter = markdown.Markdown(extensions=list(options), extension_configs=options)

        def html(source: str) -> str:
            return re.sub(r"</?a\b[^>]*>", "", converter.reset().convert(source))

        parts = []
        for title, changes in self.topics():
            for i, change in enumerate(changes):
                topic = "" if i else f"<h2>{text(title)}</h2>"
                parts.append(f"<section>{topic}{html(self.in_brief(page, change))}</section>")
                parts += map(figures.chart, change.odds)
        body = "\n".join([*parts, html(self.other_odds())])
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f"<title>{text(pack.title)}</title>"
            f"<style>{(ASSETS / 'handout.css').read_text('utf-8')}</style></head><body>"
            f"<header><h1>{text(pack.title)}</h1>"
            f"<p>{TITLE}, version {text(pack.version)}. {self.lead}</p></header>"
            f"<main>{body}</main></body></html>\n"
        )
