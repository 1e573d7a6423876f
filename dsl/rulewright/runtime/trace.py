"""The trace: which rule did what, as data."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from rulewright.compiler.symbols import type_name
from rulewright.runtime.values import Member, Thing

if TYPE_CHECKING:
    from rulewright.runtime.game import Game


@dataclass(frozen=True)
class Step:
    """`kind` is `step`, `event`, `rule`, `roll`, `question`, `change`, `note`, `refusal`,
    `observation` or `expect`."""

    kind: str
    text: str
    depth: int = 0
    rule: str = ""
    pack: str = ""
    overrides: tuple[str, ...] = ()
    """The packs whose version of the rule gave way to this one."""
    secret: bool = False

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def show(game: Game, value: Any) -> str:
    """A value in the table's terms."""
    if isinstance(value, Member):
        return value.name
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Thing):
        return str(game.read(value, "kind thing.name"))
    if isinstance(value, tuple):
        return ", ".join(show(game, item) for item in value) or "none"
    return "nothing" if value is None else str(value)


def as_text(steps: Iterable[Step]) -> str:
    lines = []
    for step in steps:
        origin = f"{step.pack}: {step.rule}" if step.overrides else step.rule
        origin += "".join(f", overrides {pack}" for pack in step.overrides)
        source = f"  [{origin}]" if step.rule else ""
        lines.append("  " * step.depth + step.text + (" (secret)" * step.secret) + source)
    return "\n".join(lines)


def public(steps: Iterable[Step]) -> list[Step]:
    """The players' view: no secret event, nor the rest of the action or event that it decided."""
    shown: list[Step] = []
    hidden_from = None
    for step in steps:
        if hidden_from is None or step.depth < hidden_from:
            hidden_from = step.depth if step.secret else None
            shown.append(Step("note", "something secret", step.depth) if step.secret else step)
    return shown


class Tracer:
    """Collects steps. With `verbose`, it also follows quiet events such as modified values."""

    def __init__(self, game: Game, verbose: bool = False) -> None:
        self.game = game
        self.verbose = verbose
        self.steps: list[Step] = []
        self.depth = 0
        self.muted = 0

    def say(self, kind: str, text: str, attributed: bool = True) -> None:
        if self.muted:
            return
        rule = self.game.rule if attributed else None
        origin = (rule.name, rule.pack, rule.overrides) if rule else ("", "", ())
        secret = any(event.secret for event in self.game.stack)
        self.steps.append(Step(kind, text, self.depth, *origin, secret))

    def open(self, event: Thing) -> int:
        if event.rules.quiet and not self.verbose:
            self.muted += 1
            return -1
        if not self.muted:
            self.say("event", self.headline(event))
        self.depth += 1
        return len(self.steps)

    def close(self, event: Thing, opened: int) -> None:
        if opened < 0:
            self.muted -= 1
            return
        if event.cancelled:
            self.say("note", "cancelled")
        self.depth -= 1
        if event.secret and not self.muted:  # A rule may have made it secret after it began.
            self.steps[opened - 1 :] = [replace(s, secret=True) for s in self.steps[opened - 1 :]]
        if self.muted or event.rules.is_action:
            return
        inside = self.steps[opened:]
        if not inside:
            self.steps.pop()  # No rule had anything to say about it.
        elif len(inside) == 1 and inside[0].kind == "note" and not event.cancelled:
            self.steps[-2:] = [replace(self.steps[-2], kind="note", text=inside[0].text)]

    def headline(self, event: Thing) -> str:
        game = self.game
        parts = [type_name(event.key)]
        for word, slot in event.rules.headline:
            value = game.suppose(lambda slot=slot: game.read(event, slot))  # type: ignore[misc]
            if value is not None and value != ():
                parts.append(f"{word} {show(game, value)}")
        return " ".join(parts)

    def change(self, thing: Thing, slot: str, old: Any, new: Any, key: str = "") -> None:
        game = self.game
        name = slot.rpartition(".")[2] + key
        before, after = show(game, old), show(game, new)
        if before == after:
            return
        if thing.rules.is_event:
            self.say("rule", f"{name} = {after}")
        else:
            self.say("change", f"{show(game, thing)}.{name}: {before} -> {after}")
