"""`rulewright explain`"""

from __future__ import annotations

import textwrap

import click

from rulewright.cli import output
from rulewright.codes import CODES
from rulewright.diagnostics import InputError, did_you_mean


def _codes(_ctx: click.Context, _param: click.Parameter, typed: str) -> list[str]:
    return [code for code in sorted(CODES) if code.startswith(typed)]


@click.command("explain")
@click.argument("code", required=False, shell_complete=_codes)
@output.format_option()
def command(code: str | None, format_: str) -> None:
    """Say what a diagnostic's code means. With no code, list them all."""
    # People paste the whole heading, as in `error[wrong-type]:`.
    name = (code or "").lower().rpartition("[")[2].strip("]: ").replace("_", "-")
    if code and name not in CODES:
        hint = did_you_mean(name, CODES, "`rulewright explain` lists them all.")
        raise InputError(f"There is no code `{code}`. {hint}")
    names = [name] if code else sorted(CODES)
    if format_ == "json":
        output.print_json({"codes": [{"code": n, **CODES[n]._asdict()} for n in names]})
    elif code:
        _explain(name)
    else:
        width = max(map(len, names))
        click.echo("\n".join(f"{n:<{width}}  {CODES[n].title}" for n in names))


def _explain(name: str) -> None:
    found = CODES[name]
    click.secho(f"{name}: {found.title}", bold=True)
    click.echo("\n" + textwrap.fill(found.explanation, 88))
    for heading, sample in (("For example:", found.example), ("Write instead:", found.fixed)):
        if sample:
            click.echo(f"\n{heading}\n\n{textwrap.indent(sample, '    ')}")
