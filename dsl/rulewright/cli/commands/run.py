"""`rulewright run`"""

from __future__ import annotations

import sys
import textwrap

import click

from rulewright.cli import output
from rulewright.diagnostics import InputError
from rulewright.runtime.engine import Engine
from rulewright.runtime.trace import as_text
from rulewright.testing import runner
from rulewright.testing.report import describe_failure
from rulewright.testing.selection import select


@click.command("run")
@click.argument("file", metavar="PACK or FILE")
@click.option("--pack", metavar="PACK", help="The rules for a file that is in no pack.")
@click.option("--seed", type=int, default=0, help="Seeds the dice that are not scripted.")
@click.option("-k", "keyword", default="", help="Only scenarios with this in their title.")
@output.format_option()
def command(file: str, pack: str | None, seed: int, keyword: str, format_: str) -> None:
    """Play scenarios and explain each step.

    Missing dice are seeded, spare ones are ignored and snapshots are not compared: `test` is the
    strict one. An overlay plays its base's scenarios only with -k.
    """
    outcomes = []
    for selection in select([file], pack):
        program = selection.loaded.sound().program
        engine = Engine(program, tracing=True)
        for scenario in filter(selection.includes, program.of_kind("scenario", "probe")):
            inherited = selection.files is None and scenario.pack != selection.loaded.pack.name
            if keyword.lower() in scenario.name.lower() and (keyword or not inherited):
                outcomes.append(runner.run(engine, scenario, lenient=True, seed=seed))
    if not outcomes:
        raise InputError(f"{file} has no scenario to run. Write one, or check `-k`.")
    if format_ == "json":
        trace = [
            {"scenario": o.scenario.name} | step.as_json() for o in outcomes for step in o.trace
        ]
        failures = [vars(failure) for outcome in outcomes for failure in outcome.failures]
        output.print_json({"trace": trace, "failures": failures})
    for outcome in outcomes if format_ == "text" else ():
        click.secho(outcome.scenario.name, bold=True)
        text = f"{as_text(outcome.trace)}\n{describe_failure(outcome, trace=False)}"
        click.echo(textwrap.indent(text.rstrip(), "  ") + "\n")
    sys.exit(0 if all(outcome.passed for outcome in outcomes) else 1)
