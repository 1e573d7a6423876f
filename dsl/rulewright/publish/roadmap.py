"""The roadmap: the ledger's computed statuses, by book and by feature. A chapter is a page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rulewright.analysis.english.prose import capital
from rulewright.packs.status import IN_REVIEW, review
from rulewright.publish import figures, markup
from rulewright.publish.book import Book
from rulewright.publish.markup import Page, Slugs, badge, count, fold, heading, paragraph, text
from rulewright.testing.ledger import PROVEN, STATUSES, Requirement

INDEX, FEATURES = "roadmap/index.md", "roadmap/features.md"
MEANINGS = {
    "verified": "Its scenarios pass, and one of them fails when its rule is broken on purpose.",
    "corrected": "The row contradicts the printed rule, and the printed rule is verified.",
    "duplicate": "It repeats a row that is verified or corrected.",
    "not-a-rule": "Advice or boilerplate, with nothing to enforce.",
    "failing": "A scenario that covers it fails.",
    "unproven": "A rule or a scenario names it, but there is no proof yet.",
    "open": "Nothing names it yet.",
}
STAGES = {
    "backlog": "No rule or scenario names any of its requirements.",
    "in progress": "Some of its requirements are still to be proven.",
    "done": "Every one of its requirements is proven, or is not a rule.",
    "shipped": "It is done, and the pack is approved for play.",
}
_MENU = ("Roadmap",)
Rows = Sequence[Requirement]


def stage_of(rows: Rows, approved: bool = False) -> str:
    """Where a feature with these requirements stands: a key of `STAGES`."""
    statuses = {each.status for each in rows} - {"not-a-rule"}
    if statuses <= set(PROVEN):
        return "shipped" if approved else "done"
    return "backlog" if statuses == {"open"} else "in progress"


def totals(rows: Rows) -> dict[str, int]:
    counts = Counter(each.status for each in rows)
    return {status: counts[status] for status in STATUSES}


def proven(rows: Rows) -> str:
    """Rows that are not rules count neither for nor against."""
    rules = [each for each in rows if each.status != "not-a-rule"]
    done = sum(each.status in PROVEN for each in rules)
    return f"{done:,} of {len(rules):,} proven" if rules else "no rules"


def _by(rows: Iterable[Requirement], column: str) -> dict[str, list[Requirement]]:
    groups: dict[str, list[Requirement]] = {}
    for each in rows:
        groups.setdefault(getattr(each.row, column) or f"No {column}", []).append(each)
    return groups


def _status(status: str) -> str:
    return badge(capital(status.replace("-", " ")))


class Roadmap:
    """Making one tells the book where each requirement is, so that rules can link to it."""

    def __init__(self, book: Book, rows: Rows) -> None:
        self.book = book
        self.rows = rows
        self.books = {name: _by(found, "chapter") for name, found in _by(rows, "book").items()}
        self.paths: dict[tuple[str, str], str] = {}
        names = Slugs("index", "features")
        for title, chapters in self.books.items():
            for chapter, found in chapters.items():
                path = self.paths[title, chapter] = f"roadmap/{names.take(f'{title} {chapter}')}.md"
                anchors = Slugs()
                book.requirements |= {r.id: f"{path}#{anchors.take('row ' + r.id)}" for r in found}

    def pages(self) -> Iterator[Page]:
        if self.rows:
            yield from (self.overview(), self.features())
            yield from (self.chapter(title, chapter) for title, chapter in self.paths)

    def overview(self) -> Page:
        page, counts = Page(INDEX, "By book", _MENU, searchable=False), totals(self.rows)
        page.add(
            "# Roadmap",
            f"{count(len(self.rows), 'requirement')} from {count(len(self.books), 'book')}: "
            f"{proven(self.rows)}. Nobody types a status. Each was computed as this page was made. "
            f"There is also a view {page.link('by feature', FEATURES)}.",
            figures.tiles((n, status.replace("-", " "), "") for status, n in counts.items()),
            fold(
                "rw-key",
                "What the statuses mean",
                markup.bullets(f"{_status(status)} {MEANINGS[status]}" for status in STATUSES),
            ),
        )
        anchors = Slugs()
        for title, chapters in self.books.items():
            rows = [each for found in chapters.values() for each in found]
            lines = (
                (page.link(text(name), self.paths[title, name]), figures.bar(totals(r)), proven(r))
                for name, r in chapters.items()
            )
            page.add(
                heading(2, title, anchors.take(f"book {title}")),
                paragraph(figures.bar(totals(rows)), "rw-progress"),
                fold(
                    "rw-book",
                    f"{proven(rows)}, in {count(len(chapters), 'chapter')}",
                    markup.table(("Chapter", "Progress", "Requirements"), lines),
                ),
            )
        return page

    def chapter(self, title: str, chapter: str) -> Page:
        page = Page(self.paths[title, chapter], chapter, None, searchable=False, wide=True)
        rows = self.books[title][chapter]
        page.add(
            f"# {text(chapter)}",
            paragraph(f"{page.link('Roadmap', INDEX)} › {text(title)} · {proven(rows)}", "rw-tags"),
            paragraph(figures.bar(totals(rows)), "rw-progress"),
        )
        for section, found in _by(rows, "section").items():
            summary = f"{text(section)} <small>{proven(found)}</small>"
            page.add(fold("rw-section", summary, *(self.requirement(page, r) for r in found)))
        return page

    def requirement(self, page: Page, each: Requirement) -> str:
        book = self.book
        anchor = book.requirements[each.id].partition("#")[2]
        lines = [f"{_status(each.status)} **{text(each.id)}**"]
        if each.reason and each.status != "failing":  # That reason names a file of this machine.
            lines.append(f"<em>Why: {text(each.reason)}</em>")
        if each.rules:
            keys = dict.fromkeys(rule.key for rule in each.rules)
            lines.append("Rules: " + ", ".join(book.link(page, key) for key in keys))
        lines += [f"Scenario: {book.scenario_link(page, scenario)}" for scenario in each.scenarios]
        return "<br>".join(lines) + f"\n{{#{anchor} .rw-row}}"

    def features(self) -> Page:
        page = Page(FEATURES, "By feature", _MENU, searchable=False)
        staged: dict[str, list[tuple[str, Rows]]] = {stage: [] for stage in STAGES}
        approved = review(self.book.pack).status != IN_REVIEW
        for name, rows in sorted(_by(self.rows, "feature").items()):
            staged[stage_of(rows, approved)].append((name, rows))
        page.add(
            "# Roadmap by feature",
            "A feature is a group of requirements, from any number of chapters.",
            figures.tiles((len(found), stage, "") for stage, found in staged.items()),
        )
        for stage, found in staged.items():
            lines = (
                (text(name), figures.bar(totals(rows)) + proven(rows), self.starts(page, rows))
                for name, rows in found
            )
            listed = markup.table(("Feature", "Progress", "Where"), lines) or "None at present."
            page.add(heading(2, capital(stage), markup.slug(stage)), STAGES[stage], listed)
        return page

    def starts(self, page: Page, rows: Rows) -> str:
        """A link to the first of these rows in each chapter."""
        return ", ".join(
            page.link(text(chapter), self.book.requirements[found[0].id])
            for chapter, found in _by(rows, "chapter").items()
        )
