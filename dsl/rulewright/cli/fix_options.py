"""The options that choose a fix compiler, for `fix`, `evaluate` and `serve`."""

from __future__ import annotations

import click

from rulewright.cli.output import F

_OPTIONS = (
    click.option("--offline", is_flag=True, help="Use the pack's patterns even if there is a key."),
    click.option("--model", envvar="RULEWRIGHT_MODEL", help="The Claude model to ask."),
    click.option("--base-url", help="Where the API is."),
)


def compiler_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
