"""`rulewright simulate`"""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from rulewright import workers
from rulewright.analysis.figures import Figure, figures
from rulewright.analysis.odds import Unplayable
from rulewright.analysis.recording import record
from rulewright.analysis.simulation import Simulation, Trial, play_batch, simulate, trials
from rulewright.cli import charts, output
from rulewright.diagnostics import InputError
from rulewright.files import write_atomically
from rulewright.probability.distribution import percent

_MOST_QUESTIONS = 10


@click.command("simulate")
@click.argument("file")
@click.option("--pack", metavar="PACK", help="The rules for a file that is in no pack.")
@click.option("--compare", "rival", metavar="PACK", help="Run against this pack too.")
@click.option("-k", "keyword", default="", help="Only scenarios with this in their title.")
@click.option(
    "-n", "--runs", type=click.IntRange(1), default=1000, show_default=True, help="How many fights."
)
@click.option("--seed", type=int, default=0, help="The same seed gives the same results.")
@click.option("-j", "--jobs", type=click.IntRange(1, 1024), help="Processes. All cores by default.")
@click.option(
    "--save-run",
    type=click.IntRange(1),
    metavar="N",
    help="Write run N as a scenario, in place of the report.",
)
@click.option("--out", type=click.Path(path_type=Path), help="A new file for --save-run.")
@output.format_option()
def command(
    file: str,
    pack: str | None,
    rival: str | None,
    keyword: str,
    runs: int,
    seed: int,
    jobs: int | None,
    save_run: int | None,
    out: Path | None,
    format_: str,
) -> None:
    """Play many seeded fights, and report what they observe."""
    sides = [trials(file, each, keyword) for each in [pack, *filter(None, [rival])]]
    if not sides[0]:
        raise InputError(f"{file} has no scenario to simulate. Write one, or check `-k`.")
    if save_run or out:
        _save(sides[0], seed, save_run, out, format_)
        return
    try:
        for trial in (trial for side in sides for trial in side):
            play_batch(trial, seed, range(1, 2))  # Workers that fork inherit the compiled rules.
        with (
            workers.pool(jobs or workers.cores()) as pool,
            _progress(runs * sum(map(len, sides))) as progress,
        ):
            groups = [
                [simulate(trial, runs, seed, pool, progress) for trial in group]
                for group in zip(*sides, strict=True)
            ]
    except Unplayable as error:
        charts.give_up(f"{error}\nTo look into it, write that run out with --save-run.", format_)
    if not any(group[0].results for group in groups):
        raise InputError(f"{file} observes nothing. End it with `fight`, or an `observe` step.")
    if format_ == "json":
        everything = [_as_json(*group) for group in groups]
        output.print_json(everything[0] | {"simulations": everything})
    else:
        click.echo("\n".join(line for group in groups for line in _report(*group)).rstrip())


def _save(found: list[Trial], seed: int, run: int | None, out: Path | None, format_: str) -> None:
    if not run:
        raise click.UsageError("--out goes with --save-run.")
    chosen = [trial for trial in found if trial.key == found[0].key]
    if len(chosen) < len(found):
        raise InputError("There are several scenarios. Pick one with `-k`.")
    if out and out.exists():
        raise InputError(f"{out} is already there. Name a new file.")
    text = record(chosen[0], seed, run)
    if out:
        write_atomically(out, text)
        click.echo(f"wrote {out}", err=True)
    if format_ == "json":
        output.print_json({"runs": 1, "results": {}, "source": text})
    elif not out:
        click.echo(text, nl=False)


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], object]]:
    """Click's bar needs no thread, so it is safe to fork under it."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=total, label="runs", file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def _as_json(first: Simulation, second: Simulation | None = None) -> dict[str, Any]:
    if second is None:
        return first.as_json()
    gaps = {a.name: a.gap_to(b) for a, b in _paired(first, second)}
    differences = {n: {"value": g.value, "interval": (g.low, g.high)} for n, g in gaps.items()}
    return first.as_json() | {"compared": second.as_json(), "differences": differences}


def _paired(first: Simulation, second: Simulation) -> list[tuple[Figure, Figure]]:
    theirs = figures(second, first)
    return [(mine, theirs[name]) for name, mine in figures(first, second).items() if name in theirs]


def _cells(figure: Figure, signed: bool = False) -> list[str]:
    def spelt(value: float) -> str:
        if signed:
            return f"{value:+.1%}" if figure.share else f"{value:+.2f}"
        return percent(round(value, 12)) if figure.share else f"{value:.2f}"

    return [spelt(figure.value), f"{spelt(figure.low)} to {spelt(figure.high)}"]


def _report(first: Simulation, second: Simulation | None = None) -> Iterator[str]:
    row = f" (row {first.trial.row_label})" if first.trial.row_label else ""
    title = click.style(first.trial.title + row, bold=True)
    yield f"{title}  [{output.plural(first.runs, 'run')}, seed {first.seed}]"
    if second is None:
        rows = [["", first.pack, "95% interval"]]
        rows += [[name, *_cells(figure)] for name, figure in figures(first).items()]
    else:
        rows = [["", first.pack, second.pack, "change", "95% interval", ""]]
        for mine, theirs in _paired(first, second):
            gap = mine.gap_to(theirs)
            clear = "*" * (gap.low > 0 or gap.high < 0)
            rows.append([mine.name, _cells(mine)[0], _cells(theirs)[0], *_cells(gap, True), clear])
    yield from (f"  {line}" for line in charts.table(rows))
    if any(row[-1] == "*" for row in rows):
        yield "  * more than the dice are likely to explain"
    notes = dict.fromkeys(note for each in (first, second) if each for note in _unmodelled(each))
    yield from ["  Not modelled"] * bool(notes)
    for note in notes:
        yield textwrap.fill(note, 100, initial_indent=" " * 4, subsequent_indent=" " * 6)
    yield ""


def _unmodelled(simulation: Simulation) -> Iterator[str]:
    for question, runs in list(simulation.defaulted.items())[:_MOST_QUESTIONS]:
        yield f"answered by default in {output.plural(runs, 'run')}: {question}"
    if (more := len(simulation.defaulted) - _MOST_QUESTIONS) > 0:
        yield f"{output.plural(more, 'more question')}: see --format json"
    for who, actions in sorted(simulation.unused.items(), key=lambda item: not item[0]):
        yield f"{f'{who} never' if who else 'nobody'} used: {', '.join(actions)}"
