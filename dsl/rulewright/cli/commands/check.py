"""`rulewright check`"""

from __future__ import annotations

import sys

import click

from rulewright.cli import output
from rulewright.packs.loader import load


@click.command("check")
@click.argument("pack", default=".")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@output.format_option()
def command(pack: str, strict: bool, format_: str) -> None:
    """Compile and cross-check a pack."""
    loaded = load(pack)
    output.report_diagnostics(loaded.diagnostics, format_)
    sys.exit(1 if loaded.errors or (strict and loaded.diagnostics) else 0)
