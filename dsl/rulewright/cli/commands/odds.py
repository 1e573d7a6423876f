"""`rulewright odds`"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from rulewright.analysis import odds
from rulewright.analysis.odds import Observed, Unplayable
from rulewright.analysis.sweep import Sweep
from rulewright.cli import charts, output
from rulewright.diagnostics import InputError, did_you_mean
from rulewright.probability.distribution import percent
from rulewright.runtime.engine import Engine
from rulewright.testing.enumeration import BUDGET
from rulewright.testing.selection import select

_DICE = re.compile(r"\d*d[\d%][\w\s+*/()-]*")


@click.command("odds")
@click.argument("file", required=False, metavar="[FILE or PACK]")
@click.option("--dice", "expression", metavar="EXPR", help="Dice, such as 4d6kh3.")
@click.option("--pack", metavar="PACK", help="The rules for a file that is in no pack.")
@click.option("-k", "keyword", default="", help="Only scenarios with this in their title.")
@click.option("--value", "label", help="Only the value observed under this label.")
@click.option("--of", "watched", metavar="EXPR", help="Observe this at the end, as in orc.hp.")
@click.option("--sweep", "swept", metavar="NAME=A..B", help="Vary an input, as in orc.ac=10..25.")
@click.option(
    "--at-least",
    "tails",
    type=int,
    multiple=True,
    metavar="N",
    help="Also give the chance of N or more.",
)
@click.option(
    "--budget",
    type=click.IntRange(1),
    default=BUDGET,
    show_default=True,
    help="Estimate if an exact answer needs more replays than this.",
)
@click.option("--seed", type=int, default=0, help="Seeds an estimate.")
@output.format_option("csv")
def command(
    file: str | None,
    expression: str | None,
    pack: str | None,
    keyword: str,
    label: str | None,
    watched: str | None,
    swept: str | None,
    tails: tuple[int, ...],
    budget: int,
    seed: int,
    format_: str,
) -> None:
    """Work out exact odds: of dice, of what a file's scenarios observe, or of a pack's probes."""
    sweep = Sweep.parse(swept) if swept else None
    if file and _DICE.fullmatch(file) and not Path(file).exists():
        raise InputError(f'`{file}` is not a file or a pack. For dice, write `--dice "{file}"`.')
    if expression is not None and not (file or sweep or watched):
        results = [Observed("", "", expression, odds.of_dice(expression, seed))]
    elif file and expression is None:
        try:
            results = list(_observed(file, pack, keyword, watched, sweep, budget, seed))
        except Unplayable as error:
            charts.give_up(str(error), format_)
        results = _chosen(results, label or watched, file)
    else:
        raise click.UsageError("Give either `--dice EXPR`, or a FILE and its options.")
    if format_ == "json":
        output.print_json(results[0].as_json() | {"results": [r.as_json() for r in results]})
    elif format_ == "csv":
        sys.stdout.write(odds.as_csv(results, sweep))
    else:
        click.echo("\n".join(_report(results, sweep, tails)).rstrip())


def _observed(
    file: str,
    pack: str | None,
    keyword: str,
    watched: str | None,
    sweep: Sweep | None,
    budget: int,
    seed: int,
) -> Iterator[Observed]:
    for selection in select([file], pack):
        kinds = ("probe",) if selection.files is None else ("scenario", "probe")
        program = selection.loaded.sound().program
        chosen = [
            scenario
            for scenario in filter(selection.includes, program.of_kind(*kinds))
            if keyword.lower() in scenario.name.lower()
        ]
        if watched:
            program, chosen = odds.watching(selection.loaded, chosen, watched)
        engine = Engine(program)
        for scenario in output.progress(chosen, "odds"):
            yield from odds.of_scenario(engine, scenario, sweep, budget, seed)


def _chosen(results: list[Observed], label: str | None, file: str) -> list[Observed]:
    if not results:
        raise InputError(
            f'{file} observes nothing. Add a step such as `observe orc.hp as "hit points"`, '
            "pass `--of orc.hp`, or check `-k`."
        )
    chosen = [result for result in results if label in (None, result.label)]
    if label and not chosen:
        labels = list(dict.fromkeys(result.label for result in results))
        hint = did_you_mean(label, labels, f"It observes: {', '.join(labels)}.")
        raise InputError(f"{file} does not observe `{label}`. {hint}")
    return chosen


def _report(results: list[Observed], sweep: Sweep | None, tails: Sequence[int]) -> Iterator[str]:
    groups: dict[str, list[Observed]] = {}
    for result in results:
        row = f" (row {result.row})" if result.row else ""
        title = f"{result.scenario}{row}: {result.label}".removeprefix(": ")
        groups.setdefault(title, []).append(result)
    for title, group in groups.items():
        qualities = dict.fromkeys(result.distribution.quality for result in group)
        yield f"{click.style(title, bold=True)}  [{'; '.join(qualities)}]"
        lines = _swept(group, sweep, tails) if sweep else _single(group[0], tails)
        yield from (f"  {line}" for line in lines)
        defaulted = dict.fromkeys(question for result in group for question in result.defaulted)
        yield from (f"  not answered: {question}" for question in defaulted)
        yield ""


def _single(result: Observed, tails: Sequence[int]) -> Iterator[str]:
    found = result.distribution
    yield from charts.summary(found)
    for least in tails if found.sort == "number" else ():
        chance = found.at_least(least)
        yield f"{least} or more: {percent(chance)}" + (f" ({chance})" if found.exact else "")
    if found.sort != "truth":
        yield from charts.histogram(found)


def _swept(group: list[Observed], sweep: Sweep, tails: Sequence[int]) -> Iterator[str]:
    sorts = {result.distribution.sort for result in group}
    values = dict.fromkeys(value for result in group for value in result.distribution.weights)
    heads = ["mean", *(f"{p}%" for p in charts.PERCENTILES), *(f"{n} or more" for n in tails)]
    heads = [*map(str, values)] if "text" in sorts else ["chance"] if sorts == {"truth"} else heads
    rows = [[str(sweep), *heads]]
    for result in group:
        found = result.distribution
        if "text" in sorts:
            cells = [percent(found.chances.get(value, 0)) for value in values]
        elif sorts == {"truth"}:
            cells = [percent(found.mean)]
        else:
            cells = [f"{float(found.mean):.2f}"]
            cells += [str(found.percentile(p)) for p in charts.PERCENTILES]
            cells += [percent(found.at_least(least)) for least in tails]
        rows.append([str(result.swept), *cells])
    return charts.table(rows, 0)
