"""A loaded pack, and the compiling of single lines against it."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from rulewright.compiler import scenarios, statements
from rulewright.compiler.program import Clause, Declaration, Node
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Reading, Scope
from rulewright.diagnostics import CompileError, Diagnostic, InputError, Mistake
from rulewright.packs import loader
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.syntax.parser import parse
from rulewright.syntax.tree import Line

TYPED = "(typed)"
"""The file name that diagnostics give to a line that is in no file."""
_LONGEST = 10_000
Types = Mapping[str, str]
"""The type of each name in a game."""


class Statement(NamedTuple):
    run: Callable[[Game], object]
    types: Types
    """The names that exist once it has run."""


def load(pack: str | Path) -> Ruleset:
    """Compile a bundled pack, or the pack in a folder. Raises `InputError` or `CompileError`."""
    return Ruleset(loader.load(pack, scenarios=False))


class Ruleset:
    """Compiled rules. They never change, so any number of games and threads can share them."""

    def __init__(self, loaded: loader.Loaded) -> None:
        self.name = loaded.pack.name
        self.version = loaded.pack.version
        self.loaded = loaded.sound()
        self.program = loaded.program
        self.symbols = loaded.program.symbols
        self.engine = Engine(loaded.program, tracing=True)
        self._statement = lru_cache(maxsize=2048)(self._compile)
        self._expression = lru_cache(maxsize=2048)(self._read)
        self._typed = Declaration("", "scenario", "scenario", "", self.name, self.name, TYPED, 1, 1)

    def entries(self, kind: str) -> list[str]:
        """The names in the catalogue of one kind, such as `spell`."""
        symbols = self.symbols
        wanted = symbols.shapes_named(kind, symbols.layers[self.name].sees)
        if not wanted:
            raise InputError(f"{self.name} has no kind `{kind}`. `rulewright show` lists them.")
        shapes = (s for s in symbols.shapes.values() if s.sort == "entry" and "@" not in s.key)
        found = (s for s in shapes if symbols.is_a(s.key, wanted[0].key))
        return sorted(s.name for s in found if not self.engine.removed(s.key))

    def statement(self, text: str, types: Types) -> Statement:
        return self._statement(text, tuple(types.items()))

    def expression(self, text: str, types: Types, of: str = "") -> Node:
        """With `of`, the fields of that name need no prefix."""
        return self._expression(text, tuple(types.items()), of)

    def _read(self, text: str, types: tuple[tuple[str, str], ...], of: str) -> Node:
        with self._scope(dict(types)) as scope:
            if of:
                scope = replace(scope, contexts=(scope.variables[of],))
            (line, *more) = _lines(text)
            if more or line.colon:
                raise InputError("That is more than a value. Write one such as `aria.level`.")
            return Reader(scope).infer(line.terms, line.terms).node

    def function(self, node: Node) -> Callable[[Game], Any]:
        """A statement as a function of a game."""
        return self.engine.passing(Clause("case", "", node, self._typed))

    def evaluate(self, game: Game, expression: Node) -> Any:
        return self.function(Node("return", None, (expression,)))(game)

    def _compile(self, text: str, types: tuple[tuple[str, str], ...]) -> Statement:
        with self._scope(dict(types)) as scope:
            (group, *more) = statements.grouped(_lines(text))
            if more:
                raise InputError("That is more than one statement. Give them one at a time.")
            step, after = scenarios.step(scope, group)
        names = {name: reading.type for name, reading in after.variables.items()}
        return Statement(self.function(step.kids[0]), names)

    @contextmanager
    def _scope(self, types: Types) -> Iterator[Scope]:
        problems: list[Diagnostic] = []
        names = {name: Reading(type_, Node("name", name)) for name, type_ in types.items()}
        layer = self.symbols.layers[self.name]
        try:
            yield scenarios.in_scenario(Scope(self.symbols, layer, TYPED, problems, names))
        except Mistake as mistake:
            problems.append(mistake.diagnostic)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise CompileError(errors)


def _lines(text: str) -> list[Line]:
    if len(text) > _LONGEST:
        raise InputError(f"That is over {_LONGEST:,} characters long. Split it up.")
    lines, problems = parse(textwrap.dedent(text), TYPED)
    if problems:
        raise CompileError(problems)
    if not lines:
        raise InputError("That is empty. Write a line as in a scenario.")
    return lines
