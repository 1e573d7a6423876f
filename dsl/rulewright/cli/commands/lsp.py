"""`rulewright lsp`"""

from __future__ import annotations

from importlib.util import find_spec

import click

from rulewright.diagnostics import InputError


@click.command("lsp")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Editors pass it.
def command() -> None:
    """Serve an editor, over standard input and output."""
    if find_spec("pygls") is None:
        raise InputError("The language server needs an extra. Install `rulewright[tools]`.")
    from rulewright.lsp.server import server

    server.start_io()
