"""Compiles single typed lines against a loaded pack."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from rulewright.compiler import scenarios, statements
from rulewright.compiler.program import Clause, Declaration, Node
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Reading, Scope
from rulewright.diagnostics import CompileError, Diagnostic, InputError, Mistake
from rulewright.packs.loader import Loaded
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


class Lines:
    """All the games of one ruleset share it, and the engine in it."""

    def __init__(self, loaded: Loaded) -> None:
        name = loaded.pack.name
        self.loaded = loaded.sound()
        self.program = loaded.program
        self.symbols = loaded.program.symbols
        self.layer = self.symbols.layers[name]
        self.engine = Engine(loaded.program, tracing=True)
        self._statement = lru_cache(maxsize=2048)(self._compile)
        self._expression = lru_cache(maxsize=2048)(self._read)
        self._reader = lru_cache(maxsize=2048)(self._compile_reader)
        self._typed = Declaration("", "scenario", "scenario", "", name, name, TYPED, 1, 1)

    def statement(self, text: str, types: Types) -> Statement:
        return self._statement(text, tuple(types.items()))

    def expression(self, text: str, types: Types, of: str = "") -> Node:
        """With `of`, the fields of that name need no prefix."""
        return self._expression(text, tuple(types.items()), of)

    def reader(self, text: str, types: Types) -> Callable[[Game], Any]:
        """An expression as a function of a game, kept for the next time that it is read."""
        return self._reader(text, tuple(types.items()))

    def _compile_reader(
        self, text: str, types: tuple[tuple[str, str], ...]
    ) -> Callable[[Game], Any]:
        return self.function(Node("return", None, (self._expression(text, types, ""),)))

    def _read(self, text: str, types: tuple[tuple[str, str], ...], of: str) -> Node:
        with self._scope(dict(types)) as scope:
            if of:
                scope = replace(scope, contexts=(scope.variables[of],))
            (line, *more) = _parsed(text)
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
            (group, *more) = statements.grouped(_parsed(text))
            if more:
                raise InputError("That is more than one statement. Give them one at a time.")
            step, after = scenarios.step(scope, group)
        names = {name: reading.type for name, reading in after.variables.items()}
        return Statement(self.function(step.kids[0]), names)

    @contextmanager
    def _scope(self, types: Types) -> Iterator[Scope]:
        problems: list[Diagnostic] = []
        names = {name: Reading(type_, Node("name", name)) for name, type_ in types.items()}
        try:
            yield scenarios.in_scenario(Scope(self.symbols, self.layer, TYPED, problems, names))
        except Mistake as mistake:
            problems.append(mistake.diagnostic)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise CompileError(errors)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> list[Line]:
    if len(text) > _LONGEST:
        raise InputError(f"That is over {_LONGEST:,} characters long. Split it up.")
    lines, problems = parse(textwrap.dedent(text), TYPED)
    if problems:
        raise CompileError(problems)
    if not lines:
        raise InputError("That is empty. Write a line as in a scenario.")
    return lines
