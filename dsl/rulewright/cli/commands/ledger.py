"""`rulewright ledger`"""

from __future__ import annotations

import textwrap
from pathlib import Path

import click

from rulewright.cli import output
from rulewright.files import short_path
from rulewright.packs.manifest import find_pack
from rulewright.testing.ledger_import import import_list


@click.command("ledger")
@click.argument("pack")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--name", default="", help="Names the ledger file and new ids, in place of FILE's name."
)
@output.format_option()
def command(pack: str, file: Path, name: str, format_: str) -> None:
    """Import requirements from CSV, TSV or a Markdown outline. Importing again keeps their ids."""
    path, items, added, left_over = import_list(find_pack(pack), file, name)
    if format_ == "json":
        rows = [item._asdict() for item in items]
        output.print_json({"file": str(path), "rows": rows, "added": added, "left_over": left_over})
        return
    width = max(len(item.id) for item in items)
    for item in items:
        click.echo(f"{item.id:<{width}}  {textwrap.shorten(item.text, 70)}".rstrip())
    for id_ in left_over:
        click.echo(f"{id_} is no longer in the list. Delete its row once nothing cites it.")
    click.echo(
        f"{short_path(path)}: {output.plural(len(items), 'requirement')}, {len(added):,} new"
    )
