"""A pack in, a site out: runs its scenarios, computes its ledger, and writes every page."""

from __future__ import annotations

from rulewright.packs.loader import Loaded
from rulewright.publish import pages, site
from rulewright.publish.book import Book
from rulewright.publish.changes import HANDOUT, Changes
from rulewright.publish.comparison import compare
from rulewright.publish.front import front_page
from rulewright.publish.roadmap import Roadmap
from rulewright.testing.batch import results_of
from rulewright.testing.checks import check
from rulewright.testing.ledger import requirements
from rulewright.testing.parallel import Progress, quietly
from rulewright.testing.suite import Suite


def rulebook(loaded: Loaded, roadmap: bool = True, progress: Progress = quietly) -> site.Site:
    """Raises `CompileError` for a pack with errors. A failing scenario is only a warning."""
    suite = Suite(loaded, snapshots=False)
    results = results_of(suite, suite.scenarios(), progress, traces=True)
    warnings = [
        f'The scenario "{result.outcome.scenario.name}" fails. Run `rulewright test`.'
        for result in results
        if result.status == "failed"
    ]
    book = Book(loaded, results)
    ran = [result.outcome for result in results]
    rows = requirements(loaded, progress=progress, ran=ran) if roadmap else []
    plan = Roadmap(book, rows)
    changes = Changes(book, compare(loaded)) if loaded.pack.extends else None
    topics = progress(book.topics, "pages", len(book.topics))
    built = site.from_pages(
        loaded.pack.title,
        [
            front_page(book, check(loaded), rows),
            *([changes.page()] if changes else []),
            *pages.index_pages(book),
            *(pages.topic_page(book, topic) for topic in topics),
            pages.glossary(book),
            *plan.pages(),
            *pages.scenario_pages(book),
        ],
    )
    if changes:
        built.files[HANDOUT] = changes.handout().encode()
        warnings += changes.comparison.warnings
    built.warnings += warnings
    return built
