"""What changes at the table between two packs: rules, scenario outcomes and odds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any

from rulewright.compiler.program import PROOFS, Declaration, Definition, Program
from rulewright.compiler.symbols import STDLIB
from rulewright.probability.distribution import Distribution
from rulewright.runtime.engine import Engine
from rulewright.runtime.trace import Step
from rulewright.testing import runner
from rulewright.testing.director import Failure
from rulewright.testing.enumeration import odds_of
from rulewright.testing.parallel import Progress, quietly

_TELLING = ("roll", "change", "note", "refusal", "observation")
_WORST_PERCENTILE = 95


@dataclass(frozen=True)
class RuleChange:
    change: str
    """`added`, `replaced`, `amended` or `removed`."""
    kind: str
    name: str
    pack: str
    file: str
    line: int
    before: str
    """The base's doc comment."""
    after: str
    """The doc comments of what changed it."""
    source_before: str
    source_after: str


@dataclass(frozen=True)
class Contrast:
    """An expectation or a step of a scenario, and what came of it under each pack."""

    what: str
    before: tuple[str, ...]
    after: tuple[str, ...]


@dataclass(frozen=True)
class ScenarioChange:
    name: str
    file: str
    line: int
    covers: tuple[str, ...]
    superseded: str
    """The overlay's reason for breaking it, if it gives one."""
    expectations: tuple[Contrast, ...]
    steps: tuple[Contrast, ...]
    """The steps that played out differently, with the rolls and changes that differ."""
    improvised: tuple[str, ...]
    """Dice and answers that the other pack needed, and the scenario does not give."""


@dataclass(frozen=True)
class OddsChange:
    """One value that a probe observes. A side is None where the probe or the value is absent."""

    probe: str
    label: str
    before: Distribution | None
    after: Distribution | None
    problem: str = ""
    """Why a probe could not be played to its end."""

    @property
    def changed(self) -> bool:
        return (self.before and self.before.chances) != (self.after and self.after.chances)

    @property
    def worst(self) -> tuple[int, Fraction, Fraction] | None:
        """For a number: the base's 95th percentile, and each side's chance of that or more."""
        before, after = self.before, self.after
        if not (before and after and before.sort == after.sort == "number"):
            return None
        least = before.percentile(_WORST_PERCENTILE)
        return least, before.at_least(least), after.at_least(least)

    def as_json(self) -> dict[str, Any]:
        worst = self.worst
        return {
            "probe": self.probe,
            "label": self.label,
            "changed": self.changed,
            "before": self.before and self.before.as_json(),
            "after": self.after and self.after.as_json(),
            "worst": worst
            and {"at_least": worst[0], "before": str(worst[1]), "after": str(worst[2])},
            "problem": self.problem,
        }


@dataclass(frozen=True)
class Difference:
    base: str
    other: str
    rules: tuple[RuleChange, ...]
    scenarios: tuple[ScenarioChange, ...]
    odds: tuple[OddsChange, ...]
    """Every probe, changed or not."""

    def as_json(self) -> dict[str, Any]:
        return {
            "base": self.base,
            "other": self.other,
            "rules": [asdict(rule) for rule in self.rules],
            "scenarios": [asdict(scenario) for scenario in self.scenarios],
            "odds": [odds.as_json() for odds in self.odds],
        }


def compare(
    base: Program,
    other: Program,
    *,
    scenarios: bool = True,
    odds: bool = True,
    progress: Progress = quietly,
    probed: Program | None = None,
) -> Difference:
    """`other` is an overlay on `base`, another overlay on the same base, or another version.

    `probed` stands in for `base` in the odds: see `probes.with_probes`.
    """
    return Difference(
        base.packs[-1],
        other.packs[-1],
        tuple(rule_changes(base, other)),
        tuple(scenario_changes(base, other, progress)) if scenarios else (),
        tuple(odds_changes(probed or base, other)) if odds else (),
    )


# Rules


def rule_changes(base: Program, other: Program) -> Iterator[RuleChange]:
    for key in dict.fromkeys([*other.definitions, *base.definitions]):
        old, new = _rule(base, key), _rule(other, key)
        was = {_identity(base, d): d for d in old.declarations} if old else {}
        now = {_identity(other, d): d for d in new.declarations} if new else {}
        # A library module that only one side uses is no change in itself.
        came = [d for text, d in now.items() if text not in was and (old or d.pack != STDLIB)]
        went = [d for text, d in was.items() if text not in now and (new or d.pack != STDLIB)]
        existed, exists = (bool(each and not each.removed) for each in (old, new))
        if not (came or went) or not (existed or exists):
            continue
        whole = any(d.verb in ("", "replace") for d in came + went)
        changed = "replaced" if whole else "amended"
        where = (came or went)[-1]
        yield RuleChange(
            "added" if not existed else changed if exists else "removed",
            where.kind,
            where.name or key.partition(" ")[2],
            where.pack,
            where.file,
            where.line,
            old.doc if old else "",
            " ".join(d.doc for d in came if d.doc) or (new.doc if new and went else ""),
            "\n".join(map(base.source_of, was.values())),
            "\n".join(map(other.source_of, came or now.values())),
        )


def _rule(program: Program, key: str) -> Definition | None:
    found = program.definitions.get(key)
    if found is None or found.original.kind in PROOFS or found.original.is_fixture:
        return None
    return found


def _identity(program: Program, declaration: Declaration) -> str:
    """What it says, leaving out its comments and where it stands."""
    lines = (line.rstrip() for line in program.source_of(declaration).split("\n"))
    return "\n".join(line for line in lines if line and not line.lstrip().startswith("#"))


# Scenarios


def _twins(base: Program, other: Program, kind: str) -> dict[Declaration, Declaration]:
    """Each of the base's scenarios or probes, and the one that the other pack has for it."""
    theirs = other.of_kind(kind)
    by_key, by_name = {d.key: d for d in theirs}, {d.name: d for d in theirs}
    found = ((d, by_key.get(d.key) or by_name.get(d.name)) for d in base.of_kind(kind))
    return {mine: twin for mine, twin in found if twin}


def scenario_changes(
    base: Program, other: Program, progress: Progress = quietly
) -> Iterator[ScenarioChange]:
    """The base's scenarios whose expectations come out differently, both sides run leniently."""
    twins = _twins(base, other, "scenario")
    reasons = {mark.name: mark.clauses[0].node.value for mark in other.of_kind("supersede")}
    quick = Engine(base), Engine(other)
    traced = Engine(base, tracing=True), Engine(other, tracing=True)
    for scenario in progress(twins, "scenarios", len(twins)):
        pair = scenario, twins[scenario]
        if all(runner.run(e, s, lenient=True).passed for e, s in zip(quick, pair, strict=True)):
            continue
        before, after = (runner.run(e, s, lenient=True) for e, s in zip(traced, pair, strict=True))
        if expectations := tuple(_expectations(before.failures, after.failures)):
            yield ScenarioChange(
                scenario.name,
                scenario.file,
                scenario.line,
                scenario.cites,
                reasons.get(scenario.name, ""),
                expectations,
                tuple(_steps(before.trace, after.trace)),
                tuple(after.improvised),
            )


def _expectations(before: list[Failure], after: list[Failure]) -> Iterator[Contrast]:
    was, now = ({failure.message: failure for failure in side} for side in (before, after))
    for message, failure in (was | now).items():
        held = "allowed" if failure.kind == "refused" else failure.expected or "plays to its end"
        old, new = (
            (side[message].actual or "goes wrong") if message in side else held
            for side in (was, now)
        )
        if old != new:
            yield Contrast(message.removeprefix("expect "), (old,), (new,))


def _steps(before: list[Step], after: list[Step]) -> Iterator[Contrast]:
    for old, new in zip(_told(before), _told(after), strict=False):
        for key in (key for key in old if key in new):
            only_old = tuple(line for line in old[key] if line not in new[key])
            only_new = tuple(line for line in new[key] if line not in old[key])
            if only_old or only_new:
                yield Contrast(key[1], only_old, only_new)


def _told(trace: list[Step]) -> list[dict[tuple[int, str], list[str]]]:
    """For each row of a scenario: its steps, and what a table would see of each."""
    rows: list[dict[tuple[int, str], list[str]]] = [{}]
    lines: list[str] = []
    for step in trace:
        if step.kind == "step":
            rows += [{}] * step.text.startswith("row ")
            lines = rows[-1][len(rows[-1]), step.text] = []
        elif step.kind in _TELLING:
            lines.append(step.text)
    return rows


# Odds


def odds_changes(base: Program, other: Program) -> Iterator[OddsChange]:
    twins = _twins(base, other, "probe")
    pairs = [(probe, twins.get(probe)) for probe in base.of_kind("probe")]
    fresh = [(None, probe) for probe in other.of_kind("probe") if probe not in twins.values()]
    engines = Engine(base), Engine(other)
    for old, new in [*pairs, *fresh]:
        (was, old_problem), (now, problem) = map(_observed, engines, (old, new))
        title = next(probe.name for probe in (old, new) if probe)
        problem = problem or old_problem
        for label in was | now or ([""] if problem else []):
            yield OddsChange(title, label, was.get(label), now.get(label), problem)


def _observed(engine: Engine, probe: Declaration | None) -> tuple[dict[str, Distribution], str]:
    found: dict[str, Distribution] = {}
    problem = ""
    for case in probe.clauses if probe else ():
        odds = odds_of(engine, case)
        row = f" ({case.label})" if case.label else ""
        found |= {label + row: each for label, each in odds.observed.items()}
        for failure in (failure for failure in odds.failures if failure.kind != "expect"):
            problem = str(failure)
    return found, problem
