"""`rulewright mutate`"""

from __future__ import annotations

import random
import sys
import textwrap
from collections.abc import Mapping
from typing import Any

import click

from rulewright.cli import output
from rulewright.files import short_path
from rulewright.packs.loader import load
from rulewright.testing.mutation import Lab


@click.command("mutate")
@click.argument("pack", default=".")
@click.argument("only", nargs=-1, metavar="[FILE or NAME]...")
@click.option("--sample", type=click.IntRange(1), help="Run only this many, picked at random.")
@click.option("--seed", default=0, help="Which sample to pick.")
@click.option(
    "--min-score",
    type=click.FloatRange(0, 100),
    default=0,
    help="Fail if a lower percentage is noticed.",
)
@output.format_option()
def command(
    pack: str, only: tuple[str, ...], sample: int | None, seed: int, min_score: float, format_: str
) -> None:
    """Change the rules in small ways, and list the changes that no `expect` notices."""
    lab = Lab(load(pack))
    mutants = [mutant for declaration in lab.own(only) for mutant in lab.mutants(declaration)]
    if sample and sample < len(mutants):
        picked = sorted(random.Random(seed).sample(range(len(mutants)), sample))
        mutants = [mutants[i] for i in picked]
    survey = lab.survey(output.progress)
    results = [
        mutant.as_json() | verdict._asdict()
        for mutant, verdict in zip(
            mutants, lab.trials(mutants, survey, output.progress), strict=True
        )
    ]
    killed = sum(result["status"] == "killed" for result in results)
    score = 100 * killed / len(results) if results else 100.0
    report = {
        "mutants": len(results),
        "killed": killed,
        "score": round(score, 1),
        "survivors": [r for r in results if r["status"] in ("survived", "unreached")],
        "errors": [r for r in results if r["status"] == "error"],
        "failing": [scenario.name for scenario in survey.failing],
    }
    (output.print_json if format_ == "json" else _print)(report)
    sys.exit(1 if survey.failing or score < min_score else 0)


def difference(change: Mapping[str, Any], margin: str = "") -> str:
    """A mutant, as a small difference in the source."""
    lines = [f"{short_path(change['file'])}:{change['line']}  {change['declaration']}"]
    for sign, colour, text in (("-", "red", change["before"]), ("+", "green", change["after"])):
        lines += [
            click.style(f"  {sign} {line}", fg=colour)
            for line in textwrap.dedent(text).splitlines()
        ]
    return textwrap.indent("\n".join(lines), margin)


def _print(report: dict[str, Any]) -> None:
    survivors = report["survivors"]
    sections = {
        "Survived": [r for r in survivors if r["status"] == "survived"],
        "Never run by a scenario": [r for r in survivors if r["status"] == "unreached"],
        "Only caused an error or a refusal, which proves nothing": report["errors"],
    }
    for title, results in sections.items():
        if results:
            click.secho(f"{title}:", bold=True)
            click.echo("\n".join(difference(result, "  ") for result in results) + "\n")
    for name in report["failing"]:
        click.echo(f'Left out, because it fails with no mutant: "{name}"')
    survived, unreached, errors = map(len, sections.values())
    click.echo(
        f"{output.plural(report['mutants'], 'mutant')}: {report['killed']:,} killed "
        f"({report['score']}%), {survived:,} survived, {unreached:,} never run, "
        f"{errors:,} only errors"
    )
