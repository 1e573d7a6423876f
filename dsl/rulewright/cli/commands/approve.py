"""`rulewright approve`"""

from __future__ import annotations

import sys

import click

from rulewright.cli import output
from rulewright.fixes.saving import approve
from rulewright.packs.manifest import find_pack
from rulewright.packs.status import review


@click.command("approve")
@click.argument("pack")
@click.option("--by", required=True, metavar="NAME", help="Who approves it.")
@output.format_option()
def command(pack: str, by: str, format_: str) -> None:
    """Approve a pack for play, if its checks are clean and its scenarios pass."""
    found = find_pack(pack)
    objections = approve(found, by)
    if format_ == "json":
        output.print_json(review(found)._asdict() | {"objections": objections})
    elif objections:
        click.echo("\n".join([*objections, f"{found.name} is not approved. Mend these first."]))
    else:
        click.echo(str(review(found)))
    sys.exit(1 if objections else 0)
