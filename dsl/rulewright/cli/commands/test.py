"""`rulewright test`"""

from __future__ import annotations

import re
import sys
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from rulewright.cli import output
from rulewright.diagnostics import CompileError, InputError
from rulewright.files import short_path, write_atomically
from rulewright.testing import batch, ci, superseded
from rulewright.testing.report import describe_failure
from rulewright.testing.selection import Selection, select
from rulewright.testing.suite import DRAFT_REASON, Result, Suite


@dataclass(frozen=True)
class Options:
    targets: tuple[str, ...]
    pack: str | None
    update: bool
    because: str | None
    no_snapshots: bool
    reverse_ties: bool
    keyword: str
    shard: tuple[int, int]
    jobs: int | None
    junit: Path | None
    brief: bool
    format_: str


def _shard(_: click.Context, __: click.Parameter, value: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", value)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write the part, then how many there are, from 1/4 to 4/4.")
    return int(found[1]), int(found[2])


@click.command("test")
@click.argument("targets", nargs=-1, metavar="[PACK or FILE]...")
@click.option("--pack", metavar="PACK", help="The rules for files that are in no pack.")
@click.option(
    "--update",
    is_flag=True,
    help="Rewrite the snapshots of scenarios that pass, and revise the marks on base scenarios.",
)
@click.option(
    "--because",
    metavar="REASON",
    help="With --update: retire the broken base scenarios, giving this reason.",
)
@click.option("--no-snapshots", is_flag=True, help="Check only the expectations.")
@click.option("--reverse-ties", is_flag=True, help="Run rules that tie in the opposite order.")
@click.option(
    "-k",
    "keyword",
    default="",
    help="Only scenarios with this in their title, or in an id that they cover.",
)
@click.option("--shard", default="1/1", metavar="I/N", callback=_shard, help="Run one part of N.")
@click.option("--jobs", type=click.IntRange(1), help="Processes to use. A large pack uses all.")
@click.option(
    "--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML here."
)
@click.option("--watch", is_flag=True, help="Run again whenever a rule file changes.")
@click.option("--brief", is_flag=True, help="Leave traces out of failures.")
@output.format_option("github")
def command(watch: bool, **given: Any) -> None:
    """Run scenarios, and compare their traces with the snapshots."""
    options = Options(**given)
    if options.because is not None:
        if not options.update or options.reverse_ties or watch:
            raise click.UsageError("--because needs --update, without --reverse-ties or --watch.")
        if options.because.strip() in ("", DRAFT_REASON):
            raise click.UsageError("--because needs a reason. Say what the pack changes.")
    if watch:
        _watch(options)
    else:
        sys.exit(0 if _test(options) else 1)


def _test(options: Options) -> bool:
    runs, found = [], 0
    part, parts = options.shard
    for selection in select(options.targets, options.pack):
        if options.because and selection.files is not None:
            raise InputError("--because works on a whole pack. Name one, and narrow it with -k.")
        suite = _suite(selection, options)
        matching = [
            scenario
            for scenario in filter(selection.includes, suite.scenarios())
            if options.keyword.lower() in " ".join((scenario.name, *scenario.cites)).lower()
        ]
        chosen = matching[(part - 1 - found) % parts :: parts]
        found += len(matching)
        results = batch.results_of(suite, chosen, output.progress, options.jobs)
        if part == 1 and not options.keyword:
            results += suite.strays(selection.files)
        if options.update:
            for path in suite.save():
                _say_written(path)
            if selection.files is None and not options.reverse_ties:
                results = _revise_marks(suite, results, options.because or "")
        runs.append((selection.loaded.pack.name, results))
    if options.junit:
        write_atomically(options.junit, ci.junit(runs))
    results = [result for _, some in runs for result in some]
    if not found:
        click.echo("No scenario was found. Write one, or check the name and `-k`.", err=True)
    _report(results, options)
    return found > 0 and all(result.status != "failed" for result in results)


def _suite(selection: Selection, options: Options) -> Suite:
    for error in selection.loaded.errors if options.format_ == "github" else ():
        click.echo(ci.annotate_diagnostic(error))
    return Suite(
        selection.loaded,
        snapshots=not options.no_snapshots,
        update=options.update,
        reverse_ties=options.reverse_ties,
    )


def _say_written(path: Path) -> None:
    click.echo(f"{'wrote' if path.exists() else 'removed'} {short_path(path)}", err=True)


def _revise_marks(suite: Suite, results: list[Result], reason: str) -> list[Result]:
    revision = superseded.revise(suite, results, reason)
    for title, was in revision.dropped.items():
        click.echo(f'dropped the stale mark {title}, which said "{was}"', err=True)
    if revision.marked or revision.dropped:
        _say_written(revision.path)
    if revision.marked and not reason:
        drafts = output.plural(revision.marked, "mark")
        click.echo(f"drafted {drafts}: replace each TODO, or give --because REASON", err=True)
    return revision.results


def _report(results: list[Result], options: Options) -> None:
    counts = Counter(result.status for result in results)
    if options.format_ == "json":
        totals = {status: counts[status] for status in ("passed", "failed", "superseded")}
        output.print_json(totals | {"scenarios": [result.as_json() for result in results]})
        return
    failed = [result for result in results if result.status == "failed"]
    for result in failed:
        click.echo(f"{click.style('FAILED', fg='red', bold=True)} {result.outcome.scenario.name}")
        click.echo(textwrap.indent(describe_failure(result.outcome, not options.brief), "  "))
        click.echo("\n".join(ci.annotate(result)) if options.format_ == "github" else "")
    if not options.update and any(
        result.inherited or result.outcome.scenario.kind == "supersede" for result in failed
    ):
        hint = "--update drafts a mark for each broken base scenario, and drops the stale marks."
        click.echo(hint, err=True)
    retired = f", {counts['superseded']} superseded" if counts["superseded"] else ""
    click.echo(f"{counts['passed']} passed, {counts['failed']} failed{retired}")


def _watch(options: Options) -> None:
    try:
        from watchfiles import watch
    except ImportError:
        raise InputError("--watch needs an extra. Run `pip install 'rulewright[tools]'`.") from None
    folders = {f for each in select(options.targets, options.pack) for f in each.folders()}
    changes = watch(
        *folders,
        watch_filter=lambda _, path: path.endswith((".rules", ".toml", ".tsv")),
        raise_interrupt=False,
        yield_on_timeout=True,
        rust_timeout=200,
    )
    # The first run waits until the watcher is listening, so that no save is missed.
    for turn, changed in enumerate(changes):
        if turn and not changed:
            continue
        try:
            _test(options)
        except CompileError as error:
            output.report_diagnostics(error.diagnostics, options.format_)
        except InputError as error:
            click.echo(f"error: {error}", err=True)
        click.echo("Watching for changes. Press Ctrl-C to stop.", err=True)
