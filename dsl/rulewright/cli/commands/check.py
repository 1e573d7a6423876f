"""`rulewright check`"""

from __future__ import annotations

import sys

import click

from rulewright.cli import output
from rulewright.packs.loader import load
from rulewright.testing.checks import check


@click.command("check")
@click.argument("pack", default=".")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@output.format_option("github")
def command(pack: str, strict: bool, format_: str) -> None:
    """Compile and cross-check a pack."""
    found = check(load(pack))
    if format_ == "github":
        from rulewright.testing.ci import annotate_diagnostic

        for each in found:
            click.echo(annotate_diagnostic(each))
    output.report_diagnostics(found, format_)
    sys.exit(1 if any(strict or each.severity == "error" for each in found) else 0)
