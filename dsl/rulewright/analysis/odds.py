"""The odds of what scenarios and probes observe, with an input swept if need be."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rulewright.analysis.sweep import Sweep
from rulewright.compiler.program import Declaration, Program
from rulewright.diagnostics import InputError
from rulewright.files import short_path
from rulewright.packs.loader import LOOSE, Loaded, load
from rulewright.probability import dice as dice_odds
from rulewright.probability.distribution import Distribution, spell
from rulewright.runtime import dice
from rulewright.runtime.engine import Engine
from rulewright.runtime.values import RuleError
from rulewright.syntax.notation import NotationError
from rulewright.testing.director import Failure
from rulewright.testing.enumeration import BUDGET, odds_of


@dataclass(frozen=True)
class Observed:
    scenario: str
    row: str
    label: str
    distribution: Distribution
    swept: int | None = None
    """The value that the swept input had."""
    defaulted: tuple[str, ...] = ()
    """The questions that the scenario does not answer."""

    def as_json(self) -> dict[str, Any]:
        about = {name: value for name, value in vars(self).items() if name != "distribution"}
        return about | self.distribution.as_json()


class Unplayable(Exception):
    """For some fall of the dice, a step of a scenario is refused or goes wrong."""

    @classmethod
    def at(cls, scenario: Declaration, failure: Failure, prefix: str = "") -> Unplayable:
        where = f"{short_path(scenario.file)}:{failure.line or scenario.line}"
        return cls(f"{where}: {prefix}{failure}")


def of_dice(text: str, seed: int = 0) -> Distribution:
    try:
        return dice_odds.distribution(dice.parse(text), seed)
    except (NotationError, RuleError) as error:
        raise InputError(f"`{text}` cannot be rolled: {error}") from None
    except ZeroDivisionError:
        raise InputError(f"`{text}` can divide by zero. Change the divisor.") from None


def of_scenario(
    engine: Engine,
    scenario: Declaration,
    sweep: Sweep | None = None,
    budget: int = BUDGET,
    seed: int = 0,
) -> Iterator[Observed]:
    """What it observes, then the values whose odds it expects. Expectations are not judged."""
    for whole in scenario.clauses:
        for swept, case in sweep.cases(engine.program, whole) if sweep else [(None, whole)]:
            odds = odds_of(engine, case, budget=budget, seed=seed)
            if broken := next((f for f in odds.failures if f.kind != "expect"), None):
                raise Unplayable.at(scenario, broken, "for some fall of the dice, ")
            claimed = {
                text.split(" of ", 1)[1].rpartition(" is ")[0]: found
                for ((text, *_), _), found in odds.claimed.items()
            }
            for label, found in (odds.observed | claimed).items():
                yield Observed(
                    scenario.name, case.label, label, found, swept, tuple(odds.improvised)
                )


def watching(
    loaded: Loaded, scenarios: Sequence[Declaration], expression: str
) -> tuple[Program, list[Declaration]]:
    """The scenarios, compiled again with a last step that observes the expression."""
    if not expression.isprintable() or set(expression) & set('"#{}:'):
        raise InputError(f"`{expression}` cannot be observed. Name a value, as in `orc.hp`.")
    texts = {s.file: loaded.program.sources[s.file].split("\n") for s in scenarios}
    for scenario in sorted(scenarios, key=lambda scenario: -scenario.line):
        lines = texts[scenario.file]
        first = lines[scenario.clauses[0].node.kids[0].span[0] - 1]
        indent = first[: len(first) - len(first.lstrip())]
        lines.insert(scenario.last_line, f'{indent}observe ({expression}) as "{expression}"')
    again = reloaded(loaded, {Path(file): "\n".join(lines) for file, lines in texts.items()})
    for error in again.errors:
        raise InputError(f"`{expression}` cannot be observed: {error.message} {error.help}")
    return again.program, [again.program.definitions[s.key].original for s in scenarios]


def reloaded(loaded: Loaded, texts: Mapping[Path, str]) -> Loaded:
    """The same files compiled again, some of them with other text."""
    files = {(Path(d.file), d.pack == LOOSE): None for d in loaded.program.declarations}
    loose = [file for file, is_loose in files if is_loose]
    return load(loaded.pack, loose=loose, scenarios=[file for file, _ in files], unsaved=texts)


def as_csv(results: Iterable[Observed], sweep: Sweep | None = None) -> str:
    """One line for each value of each distribution."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    swept: Sequence[object] = [sweep] if sweep else []
    writer.writerow(
        ["scenario", "row", "label", *swept, "value", "fraction", "chance", "at_least", "exact"]
    )
    for result in results:
        found, left = result.distribution, result.distribution.total
        about = [result.scenario, result.row, result.label, *[result.swept] * len(swept)]
        for value, chance in found.chances.items():
            tail = left / found.total if found.sort == "number" else ""
            fraction = f"{chance.numerator}/{chance.denominator}"
            writer.writerow(
                [*about, spell(value), fraction, float(chance), tail, spell(found.exact)]
            )
            left -= found.weights[value]
    return text.getvalue()
