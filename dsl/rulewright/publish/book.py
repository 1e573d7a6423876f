"""Everything that the pages of one rulebook share: what is where, and how terms are linked."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from rulewright.analysis.english import English, Sentence, spans, title_of
from rulewright.analysis.english.prose import VARIABLE, words
from rulewright.analysis.english.wordings import wordings_by_key
from rulewright.compiler.program import Declaration
from rulewright.compiler.symbols import ANY, STDLIB, Slot, type_name
from rulewright.packs.loader import Loaded
from rulewright.publish import markup
from rulewright.publish.examples import Examples
from rulewright.publish.markup import Page, Slugs
from rulewright.publish.references import References
from rulewright.publish.topics import Topic, file_name, topics
from rulewright.testing.suite import Result

_WORTH_AN_INDEX = 12


def _noun(slot: Slot) -> str:
    vague = len(slot.name) < 2 or slot.name in ("who", "what")
    return words(type_name(slot.type).replace(ANY, "value") if vague else slot.name)


class Book:
    def __init__(
        self, loaded: Loaded, results: Sequence[Result] = (), layout: Sequence[Topic] | None = None
    ) -> None:
        self.loaded = loaded
        self.pack = loaded.pack
        self.program = loaded.program
        self.results = results
        self.topics = topics(loaded) if layout is None else layout
        self.english = English(self.program)
        self.references = References(self.program)
        self.examples = Examples(results)
        self.addresses: dict[Declaration, str] = {}
        """The page and anchor of each stat block and each scenario."""
        self.requirements: dict[str, str] = {}
        """The address of each row of the roadmap, by its id."""
        self.changes: dict[str, str] = {}
        """Where the page of differences shows what an overlay did to each key."""
        self._place()

    def _place(self) -> None:
        anchors: dict[str, Slugs] = {}
        for topic in self.topics:
            slugs = anchors.setdefault(topic.path, Slugs("vocabulary"))
            for declaration in topic.declarations:
                self.addresses[declaration] = f"{topic.path}#{slugs.take(declaration.key)}"
        names, paths = Slugs("index"), dict[str, str]()
        for scenario in (result.outcome.scenario for result in self.results):
            if scenario.file not in paths:
                name = file_name(self.loaded, scenario).removeprefix("scenarios/")
                paths[scenario.file] = f"scenarios/{names.take(name.removesuffix('.rules'))}.md"
            slugs = anchors.setdefault(paths[scenario.file], Slugs())
            self.addresses[scenario] = f"{paths[scenario.file]}#{slugs.take(scenario.name)}"

    def address(self, key: str) -> str:
        """Empty for something with no stat block, such as a rule that has been removed."""
        definition = self.program.definitions.get(key)
        return self.addresses.get(definition.original, "") if definition else ""

    def title(self, key: str) -> str:
        if key.startswith(("phrase ", "trigger ")):
            parts = wordings_by_key(self.program)[key][0]
            said = (f"({_noun(p)})" if isinstance(p, Slot) else words(p[0]) for p in parts)
            return " ".join(said).replace(" 's", "'s")
        return title_of(type_name(key))

    def family(self, key: str) -> str:
        """The kind that an entry is listed under. Small sub-kinds go with their parents."""
        symbols = self.program.symbols
        if key not in symbols.shapes or symbols.shapes[key].sort != "entry":
            return key.partition(" ")[0]
        kinds = [symbols.shapes[k] for k in symbols.lineage(symbols.kind_of(key))]
        for kind in kinds:
            if "must be applied" in kind.flags:
                return kind.name
        own = [kind for kind in kinds if kind.layer != STDLIB] or kinds[:1]
        return next((k for k in own if self._sizes[k.key] >= _WORTH_AN_INDEX), own[-1]).name

    @cached_property
    def _sizes(self) -> Counter[str]:
        symbols = self.program.symbols
        entries = (k for k, s in symbols.shapes.items() if s.sort == "entry" and self.address(k))
        return Counter(kind for key in entries for kind in symbols.lineage(key))

    def link(self, page: Page, key: str, label: str = "") -> str:
        shown, address = markup.text(label or self.title(key)), self.address(key)
        return page.link(shown, address) if address else shown

    def scenario_link(self, page: Page, scenario: Declaration) -> str:
        shown, address = markup.text(scenario.name), self.addresses.get(scenario)
        return page.link(shown, address) if address else shown

    def requirement_links(self, page: Page, ids: Iterable[str]) -> str:
        rows = self.requirements
        return ", ".join(
            page.link(markup.text(i), rows[i]) if i in rows else markup.text(i)
            for i in dict.fromkeys(ids)
        )

    def prose(self, page: Page, prose: str, about: str = "") -> str:
        """Generated prose as Markdown. Its terms link to their blocks, other than `about`."""
        out = []
        for words_, key in spans(prose):
            if key == VARIABLE:
                out.append(f"<var>{markup.text(words_)}</var>")
            elif key and words_ and key != about:
                out.append(self.link(page, key, words_))
            else:
                out.append(markup.text(words_))
        return "".join(out).replace("![", "&#33;[")

    def reading(self, page: Page, sentences: Iterable[Sentence], about: str, depth: int = 0) -> str:
        lines = []
        for sentence in sentences:
            lines.append("    " * depth + "- " + self.prose(page, sentence.finished, about))
            lines.append(self.reading(page, sentence.steps, about, depth + 1))
        return "\n".join(filter(None, lines))

    @cached_property
    def keywords(self) -> dict[str, str]:
        """The key of each condition, and of other entries that `must be applied`, by its name."""
        symbols = self.program.symbols
        return {
            shape.name.replace("_", " ").lower(): key
            for key, shape in symbols.shapes.items()
            if shape.sort == "entry"
            and self.address(key)
            and any("must be applied" in symbols.shapes[k].flags for k in symbols.lineage(key))
        }

    @cached_property
    def _terms(self) -> re.Pattern[str]:
        names = sorted(map(re.escape, self.keywords), key=lambda name: (-len(name), name))
        return re.compile(rf"(`[^`]+`|\b(?:{'|'.join(names) or '(?!)'})\b)", re.IGNORECASE)

    def description(self, page: Page, doc: str, about: str = "") -> str:
        """An author's words as Markdown: `code` is set as code, and keywords are linked once."""
        out, linked = [], {about, ""}
        for i, piece in enumerate(self._terms.split(doc)):
            key = self.keywords.get(piece.lower(), "") if i % 2 else ""
            if i % 2 and piece.startswith("`"):
                out.append(markup.code(piece[1:-1]))
            else:
                out.append(markup.text(piece) if key in linked else self.link(page, key, piece))
            linked.add(key)
        return "".join(out).strip().replace("![", "&#33;[")

    def summary(self, page: Page, key: str) -> str:
        """The first sentence of a description."""
        first = re.split(r"(?<=[.!?])\s+(?=[A-Z`])", self.program.definitions[key].doc)[0]
        return self.description(page, first, key)
