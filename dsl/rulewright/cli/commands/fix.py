"""`rulewright fix`"""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from rulewright.cli import output
from rulewright.cli.commands.diff import report
from rulewright.cli.fix_options import compiler_options
from rulewright.files import short_path
from rulewright.fixes import claude, saving
from rulewright.fixes.proposals import Proposal, destination, propose
from rulewright.packs import fixlog
from rulewright.packs.loader import load
from rulewright.packs.manifest import Pack, find_pack


@click.command("fix")
@click.argument("pack")
@click.argument("text", required=False)
@click.option("--dry-run", is_flag=True, help="Show the proposal, and write nothing.")
@click.option("--yes", "-y", is_flag=True, help="Save without asking.")
@click.option("--into", type=click.Path(path_type=Path), help="The overlay to save in, or start.")
@compiler_options
@click.option("--log", is_flag=True, help="List the pack's fixes.")
@click.option("--revert", metavar="ID", help="Take a fix out of force.")
@output.format_option()
def command(
    pack: str,
    text: str | None,
    dry_run: bool,
    yes: bool,
    into: Path | None,
    offline: bool,
    model: str | None,
    base_url: str | None,
    log: bool,
    revert: str | None,
    format_: str,
) -> None:
    """Turn a fix in plain English into rules, and save it once you confirm.

    With ANTHROPIC_API_KEY set, TEXT and the nearest rules are sent to Claude, unless you pass
    --offline. A bundled pack is never changed: its fixes go into an overlay.
    """
    if (text is not None) + log + (revert is not None) != 1:
        raise click.UsageError("Give one of: the fix in quotes, `--log`, or `--revert ID`.")
    if dry_run and revert is not None:
        raise click.UsageError("`--dry-run` is for a new fix. Leave it out to revert one.")
    found = find_pack(pack)
    if text is None:
        found = destination(found, into) if into else found
        if revert is not None:
            saving.revert(found, revert)
        _log(found, format_)
        return
    proposal = propose(destination(found, into), text, claude.chosen(offline, model, base_url))
    asking = proposal.checked and not (dry_run or yes)
    if format_ != "json" or (asking and sys.stdin.isatty()):
        click.echo("\n".join(_preview(proposal)), err=format_ == "json")
    saved = bool(proposal.checked) and not dry_run and (yes or _confirmed(proposal, format_))
    folder = saving.save(proposal) if saved else None
    problems = saving.objections(load(proposal.pack.root)) if saved else []
    if format_ == "json":
        output.print_json(
            proposal.as_json() | {"saved": folder and str(folder), "recheck": problems}
        )
    elif folder:
        click.echo(f"\nSaved in {short_path(folder)}. {proposal.pack.name} is in review.")
        click.echo("\n".join(problems) or "Its checks are clean, and its scenarios pass.")
    elif proposal.checked:
        click.echo("\nNothing was written." + ("" if dry_run else " `--yes` saves without asking."))
    sys.exit(0 if proposal.checked and not problems else 1)


def _confirmed(proposal: Proposal, format_: str) -> bool:
    if format_ == "json" and not sys.stdin.isatty():
        return False
    try:
        return click.confirm(f"\nSave it in {short_path(proposal.pack.root)}?", err=True)
    except click.Abort as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        return False


def _preview(proposal: Proposal) -> Iterator[str]:
    yield from (textwrap.fill(line, 100) for line in proposal.message.split("\n"))
    if proposal.forms:
        yield from ["\nForms that I know:", *(f"  {form}" for form in proposal.forms)]
    if not (fix := proposal.checked):
        return
    parts = {
        "The change": fix.change,
        "What it enforces": fix.enforced,
        "Its scenario, which passes with the change": fix.scenario,
        "Without the change": fix.without,
        "What changes at the table": "\n".join(report(fix.difference)).strip("\n"),
        "Base scenarios that saving retires": "\n".join(fix.superseded),
        "Your own scenarios that will fail until you edit them": "\n".join(fix.broken),
    }
    for title, body in parts.items():
        yield from [click.style(f"\n{title}", bold=True), textwrap.indent(body, "  ")] * bool(body)


def _log(pack: Pack, format_: str) -> None:
    fixes = fixlog.entries(pack)
    if format_ == "json":
        rows = [vars(fix) | {"file": str(fix.file), "reverted": fix.reverted} for fix in fixes]
        output.print_json({"fixes": rows})
        return
    for fix in fixes:
        click.secho(f"{fix.id}  {fix.when[:10]}{'  reverted' * fix.reverted}", bold=True)
        for text in (f"“{fix.said}”", fix.reading):
            click.echo(textwrap.fill(text, 100, initial_indent="  ", subsequent_indent="  "))
    click.echo(f"{len(fixes)} in the fix log of {pack.name}")
