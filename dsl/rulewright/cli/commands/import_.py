"""`rulewright import`"""

from __future__ import annotations

from pathlib import Path

import click

from rulewright.cli import output
from rulewright.files import short_path
from rulewright.importers.packs import FORMATS, import_creatures


@click.command("import")
@click.argument("source", metavar="FORMAT", type=click.Choice(list(FORMATS)))
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(path_type=Path), help="The new pack's folder."
)
@output.format_option()
def command(source: str, file: Path, out: Path, format_: str) -> None:
    """Make a pack of another tool's creatures: 5e-srd, open5e or foundry-pf2e."""
    creatures = import_creatures(source, file, out).creatures
    omissions = [omission for creature in creatures for omission in creature.omissions]
    if format_ == "json":
        names = [creature.name for creature in creatures]
        listed = [omission._asdict() for omission in omissions]
        output.print_json({"imported": len(names), "names": names, "not_modelled": listed})
        return
    for creature in creatures:
        left = "; ".join(dict.fromkeys(omission.name for omission in creature.omissions))
        click.echo(creature.name + f": not modelled: {left}" * bool(left))
    click.echo(
        f"Imported {output.plural(len(creatures), 'creature')} into {short_path(out.resolve())}, "
        f"with {output.plural(len(omissions), 'note')} on what is not modelled."
    )
