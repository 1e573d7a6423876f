"""`rulewright test`"""

from __future__ import annotations

import sys
import textwrap
from collections import Counter

import click

from rulewright.cli import output
from rulewright.files import short_path
from rulewright.testing.report import describe_failure
from rulewright.testing.selection import select
from rulewright.testing.suite import Result, Suite


@click.command("test")
@click.argument("targets", nargs=-1, metavar="[PACK or FILE]...")
@click.option("--pack", help="What loose files run against.")
@click.option("--update", is_flag=True, help="Rewrite the snapshots of scenarios that pass.")
@click.option("--no-snapshots", is_flag=True, help="Check only the expectations.")
@click.option("--reverse-ties", is_flag=True, help="Run rules that tie in the opposite order.")
@click.option("-k", "keyword", default="", help="Only scenarios with this in their title or ids.")
@click.option("--brief", is_flag=True, help="Leave traces out of failures.")
@output.format_option()
def command(
    targets: tuple[str, ...],
    pack: str | None,
    update: bool,
    no_snapshots: bool,
    reverse_ties: bool,
    keyword: str,
    brief: bool,
    format_: str,
) -> None:
    """Run scenarios, and compare their traces with the snapshots."""
    results: list[Result] = []
    for selection in select(targets, pack):
        suite = Suite(
            selection.loaded, snapshots=not no_snapshots, update=update, reverse_ties=reverse_ties
        )
        chosen = [
            scenario
            for scenario in filter(selection.includes, suite.scenarios())
            if keyword.lower() in " ".join((scenario.name, *scenario.cites)).lower()
        ]
        results += map(suite.run, output.progress(chosen, selection.loaded.pack.name))
        for path in suite.save():
            click.echo(f"wrote {short_path(path)}", err=True)
    counts = Counter(result.status for result in results)
    if format_ == "json":
        totals = {status: counts[status] for status in ("passed", "failed", "superseded")}
        output.print_json(totals | {"scenarios": [result.as_json() for result in results]})
    else:
        _print(results, counts, brief)
    sys.exit(1 if counts["failed"] or not results else 0)


def _print(results: list[Result], counts: Counter[str], brief: bool) -> None:
    for result in results:
        if result.status == "failed":
            click.echo(
                f"{click.style('FAILED', fg='red', bold=True)} {result.outcome.scenario.name}"
            )
            click.echo(textwrap.indent(describe_failure(result.outcome, not brief), "  ") + "\n")
    if not results:
        click.echo("No scenario was found. Write one, or check the name and `-k`.", err=True)
    superseded = f", {counts['superseded']} superseded" if counts["superseded"] else ""
    click.echo(f"{counts['passed']} passed, {counts['failed']} failed{superseded}")
