"""The command group. Each command is a module of `commands`, imported only when it is run."""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import pkgutil
import signal
import sys
from typing import Any

import click

from rulewright.cli import commands, completion, output
from rulewright.diagnostics import CompileError, InputError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            if module.name.rstrip("_") == cmd_name:
                command: click.Command = importlib.import_module(
                    f"{commands.__name__}.{module.name}"
                ).command
                return completion.offer_packs(command)
        return None

    def invoke(self, ctx: click.Context) -> Any:
        """Ctrl-C and a closed pipe exit as a shell reports those signals: 130 and 141."""
        try:
            return self._reporting(ctx)
        except KeyboardInterrupt:
            # A second Ctrl-C, as the process winds down, would print a traceback.
            atexit.register(signal.signal, signal.SIGINT, signal.SIG_DFL)
            sys.exit(130)
        except OSError as error:  # What went wrong cannot be printed.
            _drop_unwritten()
            sys.exit(141 if isinstance(error, BrokenPipeError) else 2)

    def _reporting(self, ctx: click.Context) -> Any:
        """Exit status 1 is for findings, and 2 for input that cannot be used."""
        try:
            try:
                return super().invoke(ctx)
            except CompileError as error:
                output.report_diagnostics(error.diagnostics, ctx.meta.get("format", "text"))
                sys.exit(1)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            problem = str(error)
            if isinstance(error, OSError):
                what = error.filename or "the output or a temporary file"
                problem = f"{what}: {error.strerror or error}."
            click.echo(f"error: {problem}", err=True)
            if ctx.meta.get("format") == "json":
                output.print_json({"error": problem})
            _drop_unwritten()
            sys.exit(2)


def _drop_unwritten() -> None:
    """Python would try again to write it on exit, and complain."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@click.group(
    cls=Commands, name="rulewright", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="rulewright")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Tabletop game rules as code. PACK is a bundled pack's name, or a folder."""
    # A compiled pack is many long-lived objects, which the default threshold would keep scanning.
    gc.set_threshold(100_000)
    if os.environ.get("NO_COLOR"):
        ctx.color = False
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
