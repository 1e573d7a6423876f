"""`rulewright serve`"""

from __future__ import annotations

import socket
from pathlib import Path

import click

from rulewright.cli.fix_options import compiler_options
from rulewright.diagnostics import InputError


@click.command("serve")
@click.argument(
    "folder", metavar="[DIR]", default=".", type=click.Path(True, file_okay=False, path_type=Path)
)
@click.option(
    "--port",
    default=8020,
    type=click.IntRange(0, 65535),
    show_default=True,
    help="0 picks a free one.",
)
@compiler_options
def command(
    folder: Path, port: int, offline: bool, model: str | None, base_url: str | None
) -> None:
    """Open the workbench: read, fix and approve packs in a browser."""
    try:
        import uvicorn

        from rulewright.fixes.claude import chosen
        from rulewright.workbench.app import application
    except ImportError:
        raise InputError("The workbench needs `pip install 'rulewright[serve]'`.") from None
    app = application(folder, chosen(offline, model, base_url))
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise InputError(f"Port {port} cannot be used. Choose another with `--port`.") from None
    with listener:
        click.echo(f"The workbench is at http://127.0.0.1:{listener.getsockname()[1]}/")
        config = uvicorn.Config(app, log_level="warning", proxy_headers=False)
        uvicorn.Server(config).run([listener])
