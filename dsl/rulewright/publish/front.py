"""A rulebook's front page. Each function of `SECTIONS` gives one part of it, in order."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rulewright.analysis.english.prose import listing, plural, words
from rulewright.codes import CODES
from rulewright.diagnostics import Diagnostic
from rulewright.packs import fixlog
from rulewright.packs.status import review
from rulewright.publish import changes, figures, markup, pages, roadmap
from rulewright.publish.book import Book
from rulewright.publish.markup import Page, badge, count, heading, join, paragraph, text
from rulewright.publish.references import ENFORCED, JUDGED, TEXT
from rulewright.publish.topics import VOCABULARY
from rulewright.testing.checks import CHECKS
from rulewright.testing.ledger import Requirement

_MARKS = {
    ENFORCED: "The engine applies it.",
    JUDGED: "Part of it is the GM's call, and the engine applies the rest.",
    TEXT: "It is for the table to apply.",
}
_MOST_TILES = 8


@dataclass(frozen=True)
class Front:
    book: Book
    findings: Sequence[Diagnostic]
    requirements: Sequence[Requirement]
    page: Page


def masthead(front: Front) -> str:
    pack, page = front.book.pack, front.page
    bases = listing([text(base.title) for base in pack.bases()])
    state = review(pack)
    tags = [
        badge(state.status.capitalize()),
        badge(f"Version {pack.version}", "kind"),
        markup.code(pack.name),
    ]
    differences = page.link(changes.TITLE, changes.PATH) + "{.md-button .md-button--primary}"
    return join(
        f"# {text(pack.title)}",
        paragraph(" ".join(tags) + (bases and f" builds on {bases}"), "rw-tags"),
        paragraph(text(pack.description), "rw-description"),
        text(str(state)),
        differences if bases else "",
    )


def counts(front: Front) -> str:
    book = front.book
    paths = pages.index_paths(book)
    kinds = sorted(pages.catalogue(book).items(), key=lambda pair: -len(pair[1]))[:_MOST_TILES]
    return figures.tiles(
        (len(keys), words(plural(kind) if keys[1:] else kind), paths[kind][:-2] + "html")
        for kind, keys in kinds
    )


def contents(front: Front) -> str:
    groups: dict[str, list[str]] = {}
    for topic in front.book.topics:
        link = front.page.link(text(topic.title), topic.path)
        groups.setdefault(": ".join(topic.menu).removeprefix("Rules: "), []).append(link)
    lines = (f"**{text(name)}**<br>{' · '.join(links)}" for name, links in groups.items())
    return join(heading(2, "Read the rules", "contents"), *lines)


def marks(front: Front) -> str:
    references = front.book.references
    found = Counter(
        references.mark(key)
        for key, definition in references.definitions.items()
        if definition.original.kind not in VOCABULARY
    )
    lines = (f"{badge(mark)} {meaning} ({found[mark]:,})" for mark, meaning in _MARKS.items())
    return join(heading(2, "How each entry is marked", "marks"), markup.bullets(lines))


def proof(front: Front) -> str:
    page, rows, results = front.page, front.requirements, front.book.results
    statuses = Counter(result.status for result in results)
    tally = listing([f"{number:,} {status}" for status, number in statuses.most_common()])
    scenarios = page.link(count(len(results), "scenario"), "scenarios/index.md")
    said = [f"{scenarios} ran as this book was made: {tally}." if results else "No scenarios yet."]
    if rows:
        said.append(
            f"Requirements on the {page.link('roadmap', roadmap.INDEX)}: {roadmap.proven(rows)}."
        )
    bar = figures.bar(roadmap.totals(rows)) if rows else ""
    return join(heading(2, "Proof", "proof"), " ".join(said), paragraph(bar, "rw-progress"))


def cross_checks(front: Front) -> str:
    found: dict[str, list[str]] = {code: [] for code in CHECKS}
    for finding in front.findings:
        message = front.book.description(front.page, finding.message)
        found.setdefault(finding.code, []).append(message)
    titles = {code: text(CHECKS.get(code) or CODES[code].title) for code in found}
    clear = (f"{badge('None', 'passed')} {titles[code]}" for code in found if not found[code])
    return join(
        heading(2, f"Cross-checks: {len(front.findings):,} to look at", "cross-checks"),
        *(
            markup.fold("rw-check", f"{titles[code]} ({len(said):,})", markup.bullets(said))
            for code, said in found.items()
            if said
        ),
        markup.bullets(clear),
    )


def fix_log(front: Front) -> str:
    fixes = fixlog.entries(front.book.pack)
    if not fixes:
        return ""
    return join(
        heading(2, "Fix log", "fix-log"), *(_fix(front, *each) for each in enumerate(fixes, 1))
    )


def _fix(front: Front, number: int, fix: fixlog.Entry) -> str:
    book, page = front.book, front.page
    rules = ", ".join(dict.fromkeys(book.link(page, d.key) for d in fix.rules(book.program)))
    scenarios = [book.scenario_link(page, each) for each in fix.scenarios(book.program)]
    return markup.fold(
        "rw-check",
        f"{number}. {text(fix.said)}{' (reverted)' * fix.reverted}",
        text(fix.reading),
        rules and f"Rules: {rules}",
        markup.bullets(f"Scenario: {link}" for link in scenarios),
        f"Logged as {markup.code(fix.id)}{fix.when and ' on ' + text(fix.when[:10])}.",
    )


SECTIONS: list[Callable[[Front], str]] = [
    masthead,
    counts,
    contents,
    marks,
    proof,
    cross_checks,
    fix_log,
]


def front_page(book: Book, findings: Sequence[Diagnostic], rows: Sequence[Requirement]) -> Page:
    front = Front(book, findings, rows, Page("index.md", "Overview", searchable=False, wide=True))
    return front.page.add(*(section(front) for section in SECTIONS))
