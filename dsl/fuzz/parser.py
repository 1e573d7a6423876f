"""Rule text: parse it, lay it out, compile it beside a small game, and run its scenarios."""

from __future__ import annotations

import re
from pathlib import Path
from random import Random

from fuzz.harness import ROOT, require
from fuzz.mutations import pieces, reworded
from rulewright.codes import CODES
from rulewright.diagnostics import InputError
from rulewright.files import decode
from rulewright.packs.loader import load
from rulewright.runtime.engine import Engine
from rulewright.syntax.formatter import format_text, meaning
from rulewright.syntax.parser import parse
from rulewright.testing import checks, runner

_COMPILER_TESTS = ROOT / "dsl" / "tests" / "compiler"
_INTERNALS = re.compile(r"Traceback|textx|\w\(kind=")


class Target:
    def __init__(self, scratch: Path) -> None:
        base, self.pack = scratch / "base", scratch / "mine"
        for folder, extends in ((base, ""), (self.pack, '"../base"')):
            folder.mkdir()
            manifest = f'format = 1\nname = "{folder.name}"\nextends = [{extends}]\n'
            (folder / "pack.toml").write_text(manifest, "utf-8")
        game = (_COMPILER_TESTS / "base.rules").read_text("utf-8")
        (base / "base.rules").write_text(game, "utf-8")
        tour = (ROOT / "dsl" / "fuzz" / "seeds" / "tour.rules").read_text("utf-8")
        self.sound = re.split(r"^# .*\n", tour, flags=re.M)[2:]
        self.lines = [line for line in (game + tour).split("\n") if line]
        self.words = sorted(set(pieces(game + tour)))

    def seeds(self) -> list[bytes]:
        """Sound programs, each known mistake, and the first declaration of each library module."""
        cases = sorted((_COMPILER_TESTS / "errors").glob("*.txt"))
        mistakes = [case.read_text("utf-8").partition("--- ")[0] for case in cases]
        modules = (path.read_text("utf-8") for path in sorted(ROOT.glob("stdlib/*.rules")))
        openings = ["\n\n".join(text.split("\n\n")[:3]) for text in modules]
        return [text.encode() for text in (*self.sound, *mistakes, *openings)]

    def mutate(self, data: bytes, random: Random) -> bytes:
        text, draw = data.decode(errors="replace"), random.random()
        if draw < 0.3:  # Most of a corpus is broken, and a slip in a sound program goes deeper.
            text = random.choice(self.sound)
        if random.random() < 0.7:
            return reworded(text, self.words, random).encode()
        lines = text.split("\n")
        at, other = random.randrange(len(lines)), random.choice(random.choice((lines, self.lines)))
        margin = lines[at].removesuffix(lines[at].lstrip())
        lines[at : at + random.randrange(2)] = random.choice(
            ([], [other], [margin + other.strip()])
        )
        return "\n".join(lines).encode()

    def check(self, data: bytes) -> str:
        try:
            text = decode(data)
        except UnicodeDecodeError:
            return "not text"
        lines, problems = parse(text, "f")
        if not problems:
            try:
                tidy = format_text(text)
            except InputError:
                require(False, "the formatter gave up")
            again, problems = parse(tidy, "f")
            same = list(map(meaning, again)) == list(map(meaning, lines))
            require(same and not problems, "laying it out changed its meaning")
            require(format_text(tidy) == tidy, "laying it out again changed it")
        elif len(data) % 4:  # Compiling is slow, so it sees only some of what does not parse.
            return "did not parse"
        return self.compile(text) or ("did not parse" if problems else "did not compile")

    def compile(self, text: str) -> str:
        loaded = load(self.pack, unsaved={self.pack / "main.rules": text})
        for found in checks.check(loaded):
            said = found.message + found.help
            require(found.code in CODES, "a diagnostic has no known code")
            require(_INTERNALS.search(text) or not _INTERNALS.search(said), "internals are shown")
            source = loaded.program.sources.get(found.place.file, "")
            require(1 <= found.place.line <= source.count("\n") + 1, "a diagnostic is at no line")
        if loaded.errors:
            return ""
        engine = Engine(loaded.program, tracing=True)
        outcomes = [runner.run(engine, each, True) for each in loaded.program.of_kind("scenario")]
        return "failed a scenario" if any(each.failures for each in outcomes) else "ran"
