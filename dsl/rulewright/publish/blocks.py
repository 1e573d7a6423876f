"""Stat blocks. What one shows follows from its kind, its field lines and the pack's phrases."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Sequence
from itertools import takewhile

from rulewright.analysis.english.prose import words
from rulewright.compiler.program import Clause, Declaration
from rulewright.compiler.symbols import EVENT, THING, Field, type_name
from rulewright.publish import markup
from rulewright.publish.book import Book
from rulewright.publish.examples import trace_text
from rulewright.publish.markup import Page, badge, fence, fold, join, paragraph, text
from rulewright.publish.topics import VOCABULARY, file_name
from rulewright.testing.suite import Result

_MOST_LINKS = 16


def is_change(declaration: Declaration) -> bool:
    """An `amend` that only adds a citation changes nothing at the table."""
    ordering = declaration.before or declaration.after
    return declaration.verb != "amend" or bool(declaration.clauses or ordering)


def source_of(book: Book, declaration: Declaration) -> str:
    where = f"# {declaration.pack}: {file_name(book.loaded, declaration)}, line {declaration.line}"
    return f"{' '.join(where.split())}\n{textwrap.dedent(book.program.source_of(declaration))}"


def mechanics(book: Book, page: Page, key: str, clauses: Sequence[Clause]) -> str:
    """Clauses as a stat line, a table and a plain-English reading."""
    english = book.english
    stats = [
        f"<span>**{book.prose(page, label, key)}** {book.prose(page, value, key)}</span>"
        for label, value in english.stats(clauses)
    ]
    rows = [(text(keys), book.prose(page, value)) for keys, value in english.rows(clauses)]
    slots = book.program.symbols.signatures[key].slots if rows else ()
    header = [text(", ".join(words(slot.name) for slot in slots).capitalize()), "Result"]
    return join(
        paragraph(" ".join(stats), "rw-stats"),
        markup.table(header, rows),
        book.reading(page, english.sentences(clauses), key),
    )


def example(book: Book, page: Page, result: Result | None) -> str:
    if result is None:
        return ""
    scenario = result.outcome.scenario
    whole = page.link("The whole scenario", book.addresses[scenario])
    trace = fence("trace", trace_text(result.outcome.trace))
    return fold("rw-example", f"Example: {text(scenario.name)}", trace, whole)


class Block:
    """One declaration's block, on one page."""

    def __init__(self, book: Book, page: Page, declaration: Declaration) -> None:
        self.book = book
        self.page = page
        self.declaration = declaration
        self.key = declaration.key
        self.symbols = book.program.symbols
        self.definition = book.program.definitions[self.key]
        self.shape = self.symbols.shapes.get(self.key)
        self.is_term = declaration.kind in VOCABULARY
        self.parts = (
            [declaration]
            if declaration.verb
            else [d for d in self.definition.declarations if d not in book.addresses or not d.verb]
        )
        """The declarations that this block speaks for."""

    def render(self, level: int, title: str = "") -> str:
        book, declaration = self.book, self.declaration
        anchor = book.addresses[declaration].partition("#")[2]
        doc = declaration.doc if declaration.verb else self.definition.doc
        clauses = [c for c in self.definition.clauses if c.declaration in self.parts]
        shown = [c for c in clauses if c.role != "formula" or not self.declares(c.label)]
        sources = "\n\n".join(source_of(book, part) for part in self.parts)
        return join(
            markup.heading(level, title or book.title(self.key), anchor, "rw-block"),
            paragraph(" ".join(self.tags()), "rw-tags"),
            paragraph(book.description(self.page, doc, self.key), "rw-description"),
            self.structure(),
            self.fields(clauses),
            mechanics(book, self.page, self.key, [*self.inherited(shown), *shown]),
            self.links(),
            "" if self.is_term else example(book, self.page, book.examples.best(self.definition)),
            fold("rw-source", "Source", fence("rules", sources)),
        )

    def inherited(self, own: Sequence[Clause]) -> list[Clause]:
        """What an entry has from the entries and narrow kinds that it is based on."""
        if not self.shape or self.shape.sort != "entry":
            return []
        family, found = f"kind {self.book.family(self.key)}", list[Clause]()
        for key in takewhile(family.__ne__, self.symbols.lineage(self.key)[1:]):
            reset = {c.label for c in (*own, *found) if c.node.op not in ("add", "on", "setkey")}
            clauses = self.book.program.definitions[key].clauses
            is_entry = self.symbols.shapes[key].sort == "entry"
            kept = (
                c for c in clauses if c.label not in reset and (is_entry or c.role != "formula")
            )
            found = [*kept, *found]
        return found

    def tags(self) -> Iterable[str]:
        kind, book = self.book.family(self.key), self.book
        yield badge(words(kind).capitalize(), "kind")
        if not self.is_term:
            yield badge(book.references.mark(self.key))
        home = self.definition.original.pack
        if any(d.verb and d.pack != home and is_change(d) for d in self.parts) and not self.is_term:
            yield badge("Changed", "changed")
        signature, shape = self.symbols.signatures.get(self.key), self.shape
        if self.declaration.verb:
            yield f"adds to {book.link(self.page, self.key)}"
        elif shape and shape.granted_by:
            yield f"granted by {book.link(self.page, shape.granted_by)}"
        elif shape and shape.parent not in ("", THING, EVENT, f"kind {kind}", f"event {kind}"):
            yield f"based on {book.link(self.page, shape.parent)}"
        elif signature and signature.context:
            during = "during" if self.symbols.is_a(signature.context, EVENT) else "in"
            yield f"{during} {book.link(self.page, signature.context)}"

    def structure(self) -> str:
        """A scale's members, or an event's stages."""
        if scale := self.symbols.scales.get(self.key):
            written = set(self.book.program.source_of(self.declaration).replace(",", " ").split())
            own = [m for m in scale.members if m in written or not self.declaration.verb]
            label = "Lowest to highest" if scale.ordered else "One of"
            members = ", ".join(text(words(member)) for member in own)
            return paragraph(members and f"**{label}** {members}", "rw-stats")
        if self.declaration.kind == "event" and not self.declaration.verb:
            stages = " → ".join(text(words(stage)) for stage in self.symbols.stages(self.key))
            return paragraph(f"**Stages** {stages}", "rw-stats")
        return ""

    def declares(self, slot: str) -> bool:
        return any(field.slot == slot for field in self.own_fields())

    def own_fields(self) -> list[Field]:
        if not (self.shape and self.is_term):
            return []
        d = self.declaration
        return [
            field
            for fields in self.shape.fields.values()
            for field in fields
            if field.place.file == d.file and d.line <= field.place.line <= d.last_line
        ]

    def fields(self, clauses: Sequence[Clause]) -> str:
        book, page, rows = self.book, self.page, []
        for field in self.own_fields():
            name = markup.code(field.name + (f"[{field.key[0]}]" if field.key else ""))
            roles = f" ({text(', '.join(field.roles))})" if field.roles else ""
            formulas = (c for c in clauses if c.role == "formula" and c.label == field.slot)
            notes = [book.description(page, field.doc)]
            notes += [
                f"Unless set: {book.prose(page, v)}." for _, v in book.english.stats(formulas)
            ]
            notes += ["Rules can modify it."] if field.modified else []
            type_ = book.link(page, field.type, words(type_name(field.type)))
            rows.append((name + roles, type_, " ".join(notes)))
        return markup.table(("Field", "Type", "Meaning"), rows)

    def related(self) -> dict[str, list[str]]:
        """Links to what has to do with it, under their labels."""
        book, page, key, references = self.book, self.page, self.key, self.book.references
        found: dict[str, list[str]] = {}
        if not self.declaration.verb:
            applied = "Applied by" if key in book.keywords.values() else "Given by"
            for label, keys in (
                ("Grants", references.granted),
                (applied, references.applied_by),
                ("Changed by", references.changed_by),
                ("Used by", references.mentioned_by),
            ):
                found[label] = [book.link(page, other) for other in keys.get(key, ())]
            if key in book.changes:
                found["At this table"] = [page.link("see what changed", book.changes[key])]
        cited = dict.fromkeys(id_ for part in self.parts for id_ in part.cites)
        found["Requirements"] = [book.requirement_links(page, [id_]) for id_ in cited]
        return {label: links for label, links in found.items() if links}

    def links(self) -> str:
        """A long list is folded away, a link to a line: Markdown is slow on a long paragraph."""
        lines, folds = [], []
        for label, links in self.related().items():
            if len(links) > _MOST_LINKS:
                folds.append(fold("rw-more", f"{label} ({len(links):,})", markup.bullets(links)))
            else:
                lines.append(f"**{label}** {', '.join(links)}")
        return join(paragraph("<br>".join(lines), "rw-links"), *folds)
