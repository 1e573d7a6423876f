"""The body of a rulebook: its topics, an index of each kind, the glossary and the scenarios."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, takewhile

from rulewright import limits
from rulewright.analysis.english import title_of
from rulewright.analysis.english.prose import plural, words
from rulewright.publish import markup
from rulewright.publish.blocks import Block, source_of
from rulewright.publish.book import Book
from rulewright.publish.examples import trace_text
from rulewright.publish.markup import Page, badge, count, fence, fold, heading, paragraph, text
from rulewright.publish.topics import VOCABULARY, Topic, file_name
from rulewright.testing.suite import Result

_NOT_IN_INDEXES = (*VOCABULARY, "table", "scenario")


def introduction(book: Book, page: Page, topic: Topic) -> str:
    """The `#` comment with which a file opens."""
    lines = book.program.sources[topic.file].split("\n")
    comment = takewhile(lambda line: re.match("#(?!#)", line), lines)
    return book.description(
        page, " ".join(line[1:].strip() for line in comment)[: limits.LINE_CHARACTERS]
    )


def topic_page(book: Book, topic: Topic) -> Page:
    page = Page(topic.path, topic.title, topic.menu)
    page.add(f"# {text(topic.title)}", introduction(book, page, topic))
    rules = [d for d in topic.declarations if d.kind not in VOCABULARY]
    terms = [d for d in topic.declarations if d.kind in VOCABULARY]
    page.add(*(Block(book, page, d).render(2) for d in rules))
    if rules and terms:
        page.add(heading(2, "Terms that these rules use", "vocabulary"))
    return page.add(*(Block(book, page, d).render(3 if rules else 2) for d in terms))


def catalogue(book: Book) -> dict[str, list[str]]:
    """The keys of the actions and of each kind's entries, in alphabetical order, by kind."""
    found: dict[str, list[str]] = {}
    for key in sorted(filter(book.address, book.program.definitions), key=str.lower):
        original = book.program.definitions[key].original
        if original.kind not in _NOT_IN_INDEXES:
            found.setdefault(book.family(key), []).append(key)
    return dict(sorted(found.items()))


def index_paths(book: Book) -> dict[str, str]:
    slugs = markup.Slugs()
    return {kind: f"look-up/{slugs.take(plural(kind))}.md" for kind in catalogue(book)}


def index_pages(book: Book) -> Iterator[Page]:
    paths = index_paths(book)
    for kind, keys in catalogue(book).items():
        title = title_of(plural(kind))
        page = Page(paths[kind], title, ("Look up",), searchable=False, wide=True)
        rows = (
            (book.link(page, key), book.summary(page, key), badge(book.references.mark(key)))
            for key in keys
        )
        about = book.program.definitions.get(f"kind {kind}")
        yield page.add(
            f"# {text(title)}",
            book.summary(page, about.original.key) if about else "",
            markup.table(("Name", "What it does", "Mark"), rows),
        )


def glossary(book: Book) -> Page:
    """Conditions, actions, rules and the vocabulary that has a description. Not the catalogues."""
    page = Page("glossary.md", "Glossary", searchable=False).add("# Glossary")
    keywords = set(book.keywords.values())
    terms = []
    for key in filter(book.address, book.references.definitions):
        definition, shape = book.program.definitions[key], book.program.symbols.shapes.get(key)
        kind = book.family(key)
        general = kind in ("rule", "action", "kind", "event", "scale", "table", "option")
        if key in keywords or (general and definition.doc and not (shape and shape.granted_by)):
            terms.append((markup.slug(book.title(key)), kind, key))
    for letter, found in groupby(sorted(terms), lambda term: term[0][0]):
        page.add(heading(2, letter.upper(), f"letter-{letter}"))
        for _, kind, key in found:
            name = f"**{book.link(page, key)}** <small>{text(words(kind))}</small>"
            page.add(paragraph(f"{name} {book.summary(page, key)}", "rw-term"))
    return page


def scenario_pages(book: Book) -> Iterator[Page]:
    index = Page("scenarios/index.md", "Scenarios", searchable=False, wide=True)
    rows = []
    for path, found in groupby(book.results, lambda result: _path(book, result)):
        results = list(found)
        first = results[0].outcome.scenario
        name = file_name(book.loaded, first).removeprefix("scenarios/").removesuffix(".rules")
        title = ": ".join(map(title_of, name.split("/")))
        page = Page(path, f"Scenarios: {title}", None, searchable=False)
        yield page.add(f"# {text(page.title)}", *(_scenario(book, page, r) for r in results))
        statuses = sorted(Counter(result.status for result in results).items())
        tally = " ".join(badge(f"{number} {status}", status) for status, number in statuses)
        rows.append((index.link(text(title), path), text(first.pack), tally))
    if rows:
        yield index.add(
            "# Scenarios",
            f"Each scenario plays a few moments at the table and checks what comes of them. "
            f"This book was made by running {count(len(book.results), 'scenario')}.",
            markup.table(("Topic", "From", "Result"), rows),
        )


def _path(book: Book, result: Result) -> str:
    return book.addresses[result.outcome.scenario].partition("#")[0]


def _scenario(book: Book, page: Page, result: Result) -> str:
    outcome = result.outcome
    scenario = outcome.scenario
    covers = book.requirement_links(page, scenario.cites)
    tags = badge(result.status.capitalize()) + (f" covers {covers}" if covers else "")
    failures = outcome.failures if result.status == "failed" else []
    return markup.join(
        heading(2, scenario.name, book.addresses[scenario].partition("#")[2], "rw-block"),
        paragraph(tags, "rw-tags"),
        book.description(page, scenario.doc),
        markup.bullets(
            text(f.message if f.kind != "error" else "A rule failed.") for f in failures
        ),
        fence("trace", trace_text(outcome.trace)),
        fold("rw-source", "Source", fence("rules", source_of(book, scenario))),
    )
