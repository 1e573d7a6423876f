"""Everything that `check` reports: compile errors, cross-checks, and invalid entries."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from rulewright.compiler.crosschecks import VALIDATION, crosscheck
from rulewright.compiler.program import Clause, Declaration, On, Program
from rulewright.compiler.symbols import THING
from rulewright.diagnostics import Diagnostic, Place
from rulewright.packs.loader import Loaded
from rulewright.runtime.chance import Supposed
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.values import Refusal, RuleError, attribute

CHECKS = {
    "unknown-name": "Names that are used but not declared",
    "never-used": "Things that are declared but never used",
    "never-applied": "Conditions that nothing applies",
    "never-raised": "Events that nothing raises",
    "never-fires": "Rules that can never run",
    "invalid-entry": "Entries that break the game's own rules",
}
"""The rulebook and the workbench list these even when they find nothing."""
_SUBJECT = f"{VALIDATION}.subject"


def check(loaded: Loaded) -> list[Diagnostic]:
    """A pack with errors is not cross-checked: most warnings would only echo them."""
    found = list(loaded.diagnostics)
    if not loaded.errors:
        found += dict.fromkeys(_invalid_entries(loaded.program, loaded.pack.name))
        found += crosscheck(loaded.program, loaded.pack.name)
    return found


def _invalid_entries(program: Program, pack: str) -> Iterator[Diagnostic]:
    symbols = program.symbols
    listening = {d.key for d in program.declarations if f"on {VALIDATION}" in d.uses}
    kinds = {
        _listens_for(program, clause)
        for key in listening
        for clause in program.definitions[key].clauses
        if clause.role == "on" and clause.node.value[0] == VALIDATION
        if not clause.declaration.is_fixture
    }
    entries = {
        d.key: d
        for d in (program.declarations if kinds else ())
        if d.layer == pack and d.key in symbols.shapes and symbols.shapes[d.key].sort == "entry"
        if not kinds.isdisjoint(symbols.lineage(d.key)) and not program.definitions[d.key].removed
    }
    if entries:
        engine = Engine(program)
        for entry in entries.values():
            for reason, where in _problems(engine, entry):
                file, _, line = where.rpartition(":")
                known = file in program.sources and line.isdecimal()
                place = Place(file, int(line)) if known else entry.place
                yield Diagnostic("invalid-entry", f"`{entry.name}`: {reason}", place)


def _listens_for(program: Program, clause: Clause) -> str:
    """The kind of entry that an `on validation` line can apply to."""
    key, holder = clause.declaration.key, On(*clause.node.value).holder
    if holder == "self":
        return key
    for test in clause.node.kids[0].kids:
        if test.op == "isa" and test.kids[0].value == _SUBJECT:
            return str(test.value)
    bearer = program.symbols.field(key, "bearer")
    if bearer is None:
        return THING
    return bearer.type if bearer.type != THING else key


def _problems(engine: Engine, entry: Declaration) -> list[tuple[str, str]]:
    def validate(game: Game) -> list[tuple[str, str]]:
        thing = game.make(engine.kind(entry.key))
        game.attach(thing, thing)
        event = game.make(engine.kind(VALIDATION))
        game.put(event, attribute(_SUBJECT), thing)
        return [
            (game.read(problem, "kind problem.reason"), game.read(problem, "kind problem.place"))
            for problem in game.read(game.run(event), f"{VALIDATION}.problems")
        ]

    game = None
    try:
        game = Game(engine, Supposed())
        return game.transact(partial(validate, game))
    except Refusal as refusal:
        return [(refusal.reason, game.place if game else "")]
    except RuleError as error:
        return [(str(error), game.place if game else "")]
