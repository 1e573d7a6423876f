"""`rulewright new`"""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from rulewright.cli import output
from rulewright.files import short_path
from rulewright.testing.scaffold import start_pack


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--extends", metavar="PACK", help="Start house rules on top of this pack.")
@output.format_option()
def command(folder: Path, extends: str | None, format_: str) -> None:
    """Start a pack with one rule and its scenario."""
    files = start_pack(folder, extends)
    if format_ == "json":
        output.print_json({"files": [str(file) for file in files]})
        return
    for file in files:
        click.echo(f"wrote {short_path(file)}")
    click.echo(f"Next: rulewright test {shlex.quote(str(folder))}")
