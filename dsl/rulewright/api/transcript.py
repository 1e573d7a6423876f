"""What has been played, as the lines of a scenario that replays it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from rulewright.api import words
from rulewright.api.lines import Types
from rulewright.api.ruleset import Ruleset, lines_of
from rulewright.api.source import Source
from rulewright.packs import loader
from rulewright.runtime.engine import Engine
from rulewright.runtime.game import Game
from rulewright.runtime.values import UNSET, Thing, attribute
from rulewright.syntax.tree import quoted
from rulewright.testing import runner
from rulewright.testing.director import dice_lines


def lines(game: Game, text: str, source: Source, types: Types) -> list[str]:
    """A line that has just run: its dice and answers, itself, then what it changed."""
    found = dice_lines(source.rolled)
    found += [f"answer {answer}" for answer in source.answered]
    found += [] if text.split()[0] == "dice" else text.split("\n")
    return found + game.suppose(lambda: list(_expectations(game, types)))


def _expectations(game: Game, types: Types) -> Iterator[str]:
    """The journal says which fields of the things that already had names were changed."""
    symbols = game.engine.symbols
    changes = {(target, name): old for target, name, old in reversed(game.journal)}
    for name in types:
        thing = game.table.names[name]
        touched = [slot for target, slot in changes if target is thing]
        if not touched or thing.rules.is_event:
            continue
        for field in symbols.fields(types[name]):
            is_plain = field.type in ("number", "truth") or field.type in symbols.scales
            is_named = symbols.field(types[name], field.name) is field
            if attribute(field.slot) in touched and is_plain and is_named and not field.key:
                old, value = changes[thing, attribute(field.slot)], game.read(thing, field.slot)
                if value != (getattr(type(thing), attribute(field.slot)) if old is UNSET else old):
                    yield f"expect {name}.{field.name} == {words.spell(game, value)}"
        if "attachments" in touched:
            old = changes[thing, "attachments"]
            before, now = (
                _entries(old if isinstance(old, tuple) else ()),
                _entries(thing.attachments),
            )
            for entry in sorted(now - before - types.keys()):
                yield f"expect {name} has {entry}"


def _entries(things: tuple[Thing, ...]) -> set[str]:
    return {thing.rules.shape.name for thing in things if thing.rules.shape.sort == "entry"}


def scenario(title: str, played: list[list[str]]) -> str:
    body = [f"    {line}" for turn in played for line in turn]
    return "\n".join([f"scenario {quoted(title)}:", *body, ""])


def failures(rules: Ruleset, text: str) -> list[str]:
    """What goes wrong when the scenario is run from the start, each with its line."""
    file = Path("played.rules")
    pack = lines_of(rules).loaded.pack
    loaded = loader.load(pack, loose=[file], scenarios=False, unsaved={file: text})
    if loaded.errors:
        return [f"line {error.place.line}: {error.message}" for error in loaded.errors]
    (played,) = (d for d in loaded.program.of_kind("scenario") if d.file == str(file))
    outcome = runner.run(Engine(loaded.program), played)
    return [f"line {failure.line}: {failure.message}" for failure in outcome.failures]
