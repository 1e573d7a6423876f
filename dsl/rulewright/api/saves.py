"""The format of a saved game. `docs/api.md` describes it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any, get_args, get_origin, get_type_hints

from rulewright import limits
from rulewright.compiler.symbols import LIST, PLAIN_TYPES, Symbols
from rulewright.diagnostics import InputError
from rulewright.files import encodable
from rulewright.runtime import state
from rulewright.runtime.game import Game

FORMAT = 1
MOST_BYTES = 50_000_000
_MARK = "rulewright saved game"


class SaveError(InputError):
    """A saved game that cannot be opened with these rules."""

    def __init__(self, problem: str, advice: str = "Open an earlier copy.") -> None:
        super().__init__(f"This saved game cannot be opened: {problem}. {advice}")


@dataclass(frozen=True)
class Saved:
    packs: list[str]
    digest: str
    seed: str
    physical_dice: bool
    defaults: bool
    state: dict[str, Any]
    types: dict[str, str]
    queued: dict[str, list[int]]
    played: list[list[str]]
    waiting: str
    """The line that is in the middle of a question, if any."""
    drawn: list[list[Any]]
    """Its dice and answers so far: what asked, for which rule, and the value."""
    shown: str
    """A digest of its trace so far and of its question."""


def write(saved: Saved) -> str:
    return json.dumps({_MARK: FORMAT, **vars(saved)})


def is_save(text: str) -> bool:
    return not text.strip() or f'"{_MARK}"' in text


def read(text: str | bytes) -> Saved:
    if len(text) > MOST_BYTES:
        raise SaveError(f"it is over the limit of {MOST_BYTES:,} bytes")
    try:
        data = json.loads(text)
        if not (isinstance(text, str) and text.isascii() and "\\u" not in text):
            data = encodable(data)
    except (ValueError, RecursionError):
        raise SaveError("it is not JSON, or it was cut short") from None
    if not isinstance(data, dict) or type(data.get(_MARK)) is not int:
        raise SaveError("it is not one", "Name a file that `save` wrote.")
    if data[_MARK] != FORMAT:
        raise SaveError(f"it is in format {data[_MARK]}", "Upgrade Rulewright.")
    shapes = get_type_hints(Saved)
    for key, shape in shapes.items():
        if not _fits(data.get(key), shape):
            raise SaveError(f"its `{key}` is missing or damaged")
    if any(len(entry) != 3 or type(entry[2]) not in (int, str) for entry in data["drawn"]):
        raise SaveError("its `drawn` is damaged")
    for sides, faces in data["queued"].items():
        if not (sides.isdecimal() and len(sides) < 9 and all(1 <= n <= int(sides) for n in faces)):
            raise SaveError("its `queued` is damaged")
    return Saved(**{key: data[key] for key in shapes})


def _fits(value: Any, shape: Any) -> bool:
    if shape is Any:
        return True
    if type(value) is not (get_origin(shape) or shape):
        return False
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return all(_fits(item, get_args(shape)[-1]) for item in items)


def restore_state(saved: Saved, game: Game) -> None:
    """The rules may have changed since, so long as they have every name that it uses."""
    program = game.engine.program
    if missing := [pack for pack in saved.packs if pack not in program.packs]:
        raise SaveError(f"it needs the pack {missing[-1]:.80}", "Open it with that pack.")
    same_rules = saved.digest == program.digest
    advice = "Open it with the rules that it was saved with."
    try:
        state.thaw(game, saved.state)
    except state.StateError as error:
        raise (SaveError(str(error)) if same_rules else SaveError(str(error), advice)) from None
    names, symbols = game.table.names, program.symbols
    if names.keys() != saved.types.keys() or not all(
        _is_type(symbols, type_) and state.fits(symbols, names[name], type_)
        for name, type_ in saved.types.items()
    ):
        raise SaveError("its names and their types disagree")


def _is_type(symbols: Symbols, type_: str) -> bool:
    inner = type_.replace(LIST, "", limits.NESTING)
    return inner in PLAIN_TYPES or inner in symbols.shapes or inner in symbols.scales
