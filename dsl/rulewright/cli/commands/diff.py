"""`rulewright diff`"""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import click

from rulewright.analysis.diff import Difference, OddsChange, RuleChange, ScenarioChange, compare
from rulewright.analysis.probes import with_probes
from rulewright.cli import output
from rulewright.files import short_path
from rulewright.packs.loader import load
from rulewright.probability.distribution import Distribution, percent

_WIDTH = 100
_COLOURS = {"added": "green", "removed": "red", "replaced": "yellow", "amended": "yellow"}
_MOST_STEPS, _MOST_SOURCE_LINES = 4, 6


@click.command("diff")
@click.argument("base")
@click.argument("other")
@click.option("--no-scenarios", is_flag=True, help="Do not play the base's scenarios.")
@click.option("--no-odds", is_flag=True, help="Do not work out the probes' odds.")
@click.option("--exit-code", is_flag=True, help="Exit with 1 if anything differs.")
@output.format_option()
def command(
    base: str, other: str, no_scenarios: bool, no_odds: bool, exit_code: bool, format_: str
) -> None:
    """Say what changes at the table between two packs."""
    old, new = (load(pack, scenarios=not no_scenarios).sound() for pack in (base, other))
    is_overlay = old.pack.name in (pack.name for pack in new.pack.bases())
    has_probes = any(probe.pack == new.pack.name for probe in new.program.of_kind("probe"))
    difference = compare(
        old.program,
        new.program,
        probed=with_probes(old.pack, new) if is_overlay and has_probes and not no_odds else None,
        scenarios=not no_scenarios,
        odds=not no_odds,
        progress=output.progress,
    )
    if format_ == "json":
        output.print_json(difference.as_json())
    else:
        click.echo("\n".join(report(difference)))
    differs = difference.rules or difference.scenarios or any(o.changed for o in difference.odds)
    sys.exit(1 if exit_code and differs else 0)


def report(difference: Difference) -> Iterator[str]:
    names = difference.base, difference.other
    if difference.rules:
        yield click.style("Rules", bold=True)
    for rule in sorted(difference.rules, key=lambda rule: rule.change == "added"):
        yield from _rule(rule)
    if difference.scenarios:
        yield click.style("\nScenarios that come out differently", bold=True)
    for scenario in difference.scenarios:
        yield from _scenario(scenario, names)
    shown = [odds for odds in difference.odds if odds.changed or odds.problem]
    if shown:
        yield click.style("\nOdds", bold=True)
        yield from _columns([("", *names), *(row for odds in shown for row in _odds(odds))], "  ")
    counts = ((len(difference.rules), "rule"), (len(difference.scenarios), "scenario"))
    summary = ", ".join(output.plural(count, noun) for count, noun in counts)
    yield f"\n{summary} and {len(shown)} of {len(difference.odds)} probed values differ"


def _rule(rule: RuleChange) -> Iterator[str]:
    change = click.style(rule.change, fg=_COLOURS[rule.change])
    yield f"  {change} {rule.kind} {rule.name}  ({short_path(rule.file)}:{rule.line})"
    words = ("", "") if rule.change == "added" else ("was: ", "now: ")
    for word, doc in zip(words, (rule.before, rule.after), strict=True):
        yield from textwrap.TextWrapper(_WIDTH, f"    {word}", " " * (4 + len(word))).wrap(doc)
    if not rule.after and rule.change in ("replaced", "amended"):
        lines = rule.source_after.split("\n")
        yield from (f"    | {line}" for line in lines[:_MOST_SOURCE_LINES])
        yield from ["    | ..."] * (len(lines) > _MOST_SOURCE_LINES)


def _scenario(scenario: ScenarioChange, names: tuple[str, str]) -> Iterator[str]:
    yield f"  {scenario.name}  ({short_path(scenario.file)}:{scenario.line})"
    if scenario.superseded:
        yield f"    superseded: {scenario.superseded}"
    rows = [("", *names)]
    for contrast in (*scenario.steps[:_MOST_STEPS], *scenario.expectations):
        rows += zip_longest([contrast.what], contrast.before, contrast.after, fillvalue="")
    yield from _columns(rows, "    ")
    if scenario.improvised:
        yield f"    not scripted: {'; '.join(scenario.improvised)}"


def _odds(odds: OddsChange) -> Iterator[tuple[str, str, str]]:
    sides = odds.before, odds.after
    yield (f"{odds.probe}: {odds.label}", _headline(odds.before), _headline(odds.after))
    if (worst := odds.worst) and odds.before and odds.after:
        yield (f"  {worst[0]} or more", percent(worst[1]), percent(worst[2]))
        yield ("  at most", str(max(odds.before.weights)), str(max(odds.after.weights)))
    if any(side and not side.exact for side in sides):
        before, after = (side.quality if side else "" for side in sides)
        yield ("", before, after)
    if odds.problem:
        yield ("  cannot be played", "", odds.problem)


def _headline(found: Distribution | None) -> str:
    if found is None:
        return "-"
    if found.sort == "text":
        return ", ".join(f"{value} {percent(p)}" for value, p in found.chances.items())
    return percent(found.mean) if found.sort == "truth" else f"mean {float(found.mean):.2f}"


def _columns(rows: Sequence[tuple[str, str, str]], indent: str) -> Iterator[str]:
    """Three columns, side by side. A long cell wraps inside its own."""
    most = (40, 26, 26)
    widths = [min(max(len(row[i]) for row in rows), most[i]) or 1 for i in range(3)]
    for row in rows:
        cells = map(textwrap.wrap, row, widths)
        for line in zip_longest(*cells, fillvalue=""):
            yield (indent + "  ".join(map(str.ljust, line, widths))).rstrip()
