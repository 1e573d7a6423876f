"""`rulewright coverage`"""

from __future__ import annotations

import sys

import click

from rulewright.cli import output
from rulewright.files import short_path
from rulewright.packs.loader import load
from rulewright.testing.coverage import branches
from rulewright.testing.mutation import Lab


@click.command("coverage")
@click.argument("pack", default=".")
@click.argument("only", nargs=-1, metavar="[FILE or NAME]...")
@click.option(
    "--min-score", type=click.FloatRange(0, 100), default=0, help="Fail below this % of branches."
)
@output.format_option()
def command(pack: str, only: tuple[str, ...], min_score: float, format_: str) -> None:
    """List the rules and branches that no passing scenario runs."""
    lab = Lab(load(pack))
    survey = lab.survey(output.progress)
    found = list(branches(lab, only, survey.reaching))
    rules = dict.fromkeys(branch.declaration for branch in found)
    run = {branch.declaration for branch in found if branch.ran}
    gaps = [(rule, rule.line) for rule in rules if rule not in run]
    gaps += [b[:2] for b in found if b.declaration in run and b.within_reach and not b.ran]
    missed = [
        {"file": d.file, "line": n, "declaration": d.key, "text": lab.lines(d.file)[n - 1].strip()}
        for d, n in sorted(set(gaps), key=lambda gap: (gap[0].file, gap[1]))
    ]
    ran = sum(branch.ran for branch in found)
    score = 100 * ran / len(found) if found else 100.0
    if format_ == "json":
        totals = {"rules": len(rules), "rules_run": len(run), "branches": len(found)}
        failing = [scenario.name for scenario in survey.failing]
        output.print_json(totals | {"branches_run": ran, "missed": missed, "failing": failing})
    else:
        for gap in missed:
            click.echo(f"{short_path(str(gap['file']))}:{gap['line']}: never run: {gap['text']}")
        for scenario in survey.failing:
            click.echo(f'Left out, because it fails: "{scenario.name}"')
        click.echo(
            f"{len(run):,} of {len(rules):,} rules ran, "
            f"and {ran:,} of {len(found):,} branches ({score:.1f}%)"
        )
    sys.exit(1 if survey.failing or score < min_score else 0)
