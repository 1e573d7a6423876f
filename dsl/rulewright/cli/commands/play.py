"""`rulewright play`"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rulewright.cli.table.session import Session

Reader = Callable[[str], str]


@click.command("play")
@click.argument("pack")
@click.option("--seed", type=int, help="Makes the dice repeatable.")
@click.option("--load", "saved", metavar="FILE", help="Go on with a saved game.")
@click.option("--typed-dice", is_flag=True, help="Ask for each die, to type in physical rolls.")
@click.option("--public", is_flag=True, help="Hide secret rolls and their results.")
def command(pack: str, seed: int | None, saved: str | None, typed_dice: bool, public: bool) -> None:
    """Play at an interactive table, in the words of a scenario."""
    from rulewright import api
    from rulewright.cli.table.session import Session

    session = Session(api.Game(api.load(pack), seed), public)
    if saved:
        session.do_load(saved)
    session.game.physical_dice |= typed_dice
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    read = _terminal(session) if interactive else _piped
    while not session.finished:
        try:
            session.enter(_statement(read, session))
        except KeyboardInterrupt:
            if not interactive:
                raise
        except EOFError:
            break
    sys.exit(1 if session.mistakes and not interactive else 0)


def _terminal(session: Session) -> Reader:
    click.echo("`help` lists the commands, and Tab completes a word.")
    try:
        from rulewright.cli.table.terminal import reader
    except ImportError:
        click.echo("For history and completion, install `rulewright[tools]`.", err=True)
        return input
    return reader(session)


def _piped(prompt: str) -> str:
    """Echo each line after its prompt, so that the output reads as it would on a terminal."""
    from rulewright.files import decode

    data = sys.stdin.buffer.readline()
    if not data:
        raise EOFError
    try:
        line = decode(data).rstrip("\n")
    except UnicodeDecodeError:
        line = data.decode(errors="replace").rstrip()
    click.echo(prompt + line)
    return line


def _statement(read: Reader, session: Session) -> str:
    lines = [read(session.prompt)]
    try:
        while not session.game.question and lines[0].rstrip().endswith(":") and lines[-1].strip():
            line = read("... ")
            lines.append(line if line[:1].isspace() or line.startswith("else") else f"    {line}")
    except EOFError:
        pass
    return "\n".join(lines)
