"""Reads the `fix-patterns.toml` of a pack and of its bases."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rulewright.diagnostics import InputError, did_you_mean
from rulewright.fixes import grammar
from rulewright.fixes.grammar import Form
from rulewright.fixes.words import Word, keys, split
from rulewright.packs.fixlog import read_toml
from rulewright.packs.manifest import Pack, require_inside

FORMAT = 1
PATTERNS = "fix-patterns.toml"
_SORTS: dict[str, type] = (
    {"format": int}
    | dict.fromkeys(("systems", "filler"), list)
    | dict.fromkeys(("slots", "defaults", "words", "synonyms", "let", "terms", "patterns"), dict)
)


@dataclass(frozen=True, eq=False)
class Pattern:
    """A whole sentence, or one choice of a term. Its templates are in `keys`."""

    name: str
    form: Form
    keys: dict[str, Any] = field(repr=False)
    file: Path

    def __str__(self) -> str:
        return self.name


class Phrasebook:
    """A later pack's slot, word, term or pattern takes the place of one with the same name."""

    def __init__(self, packs: Sequence[Pack]) -> None:
        self.filler: set[tuple[str, ...]] = set()
        self.slots: dict[str, str] = {}
        self.defaults: dict[str, str] = {}
        self.synonyms: dict[str, str] = {}
        self.let: dict[str, Any] = {}
        self.words: dict[str, Form] = {}
        self.terms: dict[str, dict[str, Pattern]] = {}
        self.patterns: dict[str, Pattern] = {}
        self.forms: list[tuple[Form, Path]] = []
        own = (require_inside(p.root / PATTERNS, p.root) for p in packs)
        for path in [Path(__file__).with_name("english.toml"), *filter(Path.exists, own)]:
            try:
                self._add(read_toml(path, FORMAT), path)
            except (AttributeError, TypeError, RecursionError):
                raise InputError(
                    f"{path}: a value is of the wrong sort. See docs/fixes.md."
                ) from None
        for form, path in self.forms:
            self._validate(form, path)

    def _add(self, data: dict[str, Any], path: Path) -> None:
        for key, value in data.items():
            if not isinstance(value, _SORTS.get(key, ())):
                hint = did_you_mean(key, set(_SORTS) - {key}, f"The keys: {', '.join(_SORTS)}.")
                raise InputError(f"{path}: `{key}` is unknown, or of the wrong sort. {hint}")
        self.filler |= set(map(keys, data.get("filler", ()))) - {()}
        for table in ("slots", "defaults", "synonyms"):
            getattr(self, table).update({k: v.strip() for k, v in data.get(table, {}).items()})
        self.let |= data.get("let", {})
        self.words |= {k: self._form(k, v, path) for k, v in data.get("words", {}).items()}
        for term, choices in data.get("terms", {}).items():
            self.terms.setdefault(term, {}).update(self._patterns(choices, path))
        self.patterns |= self._patterns(data.get("patterns", {}), path)

    def _patterns(self, tables: dict[str, Any], path: Path) -> dict[str, Pattern]:
        found = {}
        for name, table in tables.items():
            said = table.get("say", name)
            text = said if isinstance(said, str) else " | ".join(said)
            if aside := table.get("aside"):
                text = f"[{aside}] ({text}) [{aside}] [{aside}]"
            found[name] = Pattern(name, self._form(name, text, path), table, path)
        return found

    def _form(self, name: str, text: str, path: Path) -> Form:
        try:
            form = grammar.parse(text, self.filler)
        except ValueError as error:
            raise InputError(f"{path}: `{name}` cannot be read: {error}.") from None
        self.forms.append((form, path))
        return form

    def _validate(self, form: Form, path: Path) -> None:
        for part in form.walk():
            if part.sort == "words" and part.name not in self.words:
                raise InputError(f"{path}: `<{part.name}>` is not in `[words]`. Add it.")
            if part.sort == "slot" and part.name not in self.slots:
                raise InputError(f"{path}: `{{{part.name}}}` is not in `[slots]`. Add it.")
            if part.choice and part.choice not in self.terms.get(self.slots[part.name], ()):
                raise InputError(f"{path}: `{part.name}` has no choice `{part.choice}`. Add it.")

    def read(self, sentence: str) -> list[Word]:
        """Its words, less the filler."""
        words, kept, at = split(sentence), [], 0
        while at < len(words):
            ahead = tuple(word.key for word in words[at : at + 6])
            size = next((n for n in range(len(ahead), 0, -1) if ahead[:n] in self.filler), 0)
            kept += [] if size else [words[at]]
            at += size or 1
        return kept

    def examples(self) -> list[str]:
        return [str(p.keys["example"]) for p in self.patterns.values() if "example" in p.keys]
