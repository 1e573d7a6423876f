"""`rulewright evaluate`"""

from __future__ import annotations

import sys
import textwrap
from pathlib import Path

import click

from rulewright.cli import output
from rulewright.cli.fix_options import compiler_options
from rulewright.fixes import claude
from rulewright.fixes.evaluation import VERDICTS, evaluate, read_cases


@click.command("evaluate")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--pack", metavar="PACK", help="The pack for every case.")
@compiler_options
@output.format_option()
def command(
    file: Path,
    pack: str | None,
    offline: bool,
    model: str | None,
    base_url: str | None,
    format_: str,
) -> None:
    """Score the fix compiler on a JSONL file of fixes."""
    compiler, results = claude.chosen(offline, model, base_url), []
    for case, found in list(read_cases(file, pack)):
        results.append(result := evaluate(case, found, compiler))
        if format_ != "json":
            click.secho(f"{result['verdict']:<10}{result['id']}: {result['say']}", bold=True)
            wanted = ("meaning", "check") if result["source"] else ()
            for key in ("message", *wanted, "problem"):
                if result.get(key):
                    click.echo(
                        textwrap.indent(textwrap.fill(f"{key}: {result[key]}", 90), " " * 10)
                    )
    totals = {name: sum(each["verdict"] == name for each in results) for name in VERDICTS}
    if format_ == "json":
        output.print_json({**totals, "cases": results})
    else:
        click.echo(", ".join(f"{count} {name}" for name, count in totals.items()))
    sys.exit(1 if totals["wrong"] else 0)
