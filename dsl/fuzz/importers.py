"""Other tools' creatures: read each file in every format, then parse and compile what it gives."""

from __future__ import annotations

import json
import re
from copy import copy
from pathlib import Path
from random import Random

import rulewright as rw
from fuzz.harness import ROOT, require
from fuzz.mutations import JsonMutator
from rulewright.importers.drafts import Draft, Vocabulary
from rulewright.importers.packs import FORMATS, read_creatures
from rulewright.packs.loader import load
from rulewright.syntax.parser import parse


class Target:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        files = [*ROOT.glob("examples/creatures/*.json"), *ROOT.glob("dsl/fuzz/seeds/*.json")]
        self.samples = [file.read_bytes() for file in sorted(files)]
        bases = dict.fromkeys(base for base, _ in FORMATS.values())
        self.words = {base: Vocabulary(load(base, scenarios=False).program) for base in bases}
        scales = ("size", "damage_type")
        known = [member for w in self.words.values() for s in scales for member in w.members(s)]
        self.mutator = JsonMutator([json.loads(sample) for sample in self.samples], known)
        self.parsed: set[str] = set()
        self.compiled: set[tuple[str, ...]] = set()
        for base in bases:
            (scratch / base).mkdir()
            manifest = f'format = 1\nname = "imported"\nextends = ["{base}"]\n'
            (scratch / base / "pack.toml").write_text(manifest, "utf-8")

    def seeds(self) -> list[bytes]:
        return self.samples

    def mutate(self, data: bytes, random: Random) -> bytes:
        return self.mutator(data, random)

    def check(self, data: bytes) -> str:
        file, read = self.scratch / "in.json", []
        file.write_bytes(data)
        for format_, (base, _) in FORMATS.items():
            words = copy(self.words[base])
            words.taken = set(words.taken)
            try:
                drafts = read_creatures(format_, file, words)
            except rw.InputError as error:
                str(error).encode()
                continue
            read.append(format_)
            self.verify(base, drafts, words.taken - words.reserved)
        return f"read as {' and '.join(read)}" if read else "refused"

    def verify(self, base: str, drafts: list[Draft], names: set[str]) -> None:
        text = "\n\n".join(draft.source() for draft in drafts) + "\n"
        json.dumps([d.omissions for d in drafts], ensure_ascii=False).encode()
        for declaration in set(text.split("\n\n")) - self.parsed:
            require(not parse(declaration, "f")[1], "what it writes does not parse")
            self.parsed.add(declaration)
        if new := {(base, *pair) for pair in _features(text, names)} - self.compiled:
            self.compiled |= new
            pack = self.scratch / base
            loaded = load(pack, scenarios=False, unsaved={pack / "imported.rules": text})
            for error in loaded.errors:
                require(False, f"what it writes for {base} does not compile: {error.code}")
            for draft in drafts:
                rw.Game(rw.Ruleset(loaded), 0).create("it", draft.name)


def _features(text: str, names: set[str]) -> set[tuple[str, str]]:
    """Compiling takes seconds, so it waits for a line with a sort of word that is new to it."""

    def sort(word: str) -> str:
        if word in names:
            return "name" if word.isascii() else "foreign name"
        return re.sub(r"[1-9]\d*", lambda digits: "9" * (1 + (len(digits[0]) > 3)), word)

    lines = (re.sub(r'".*"', "text", line).split() for line in text.split("\n"))
    code = (words for words in lines if words and words[0] != "##")
    return {(words[0], sort(word.strip(",:"))) for words in code for word in words}
