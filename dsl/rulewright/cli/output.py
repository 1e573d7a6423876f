"""What every command shares: `--format`, JSON, diagnostics with excerpts, and progress."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from rulewright.diagnostics import Diagnostic, InputError, Place
from rulewright.files import read_text, short_path

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
_WIDEST = 160


def format_option(*extra: str) -> Callable[[F], F]:
    def remember(ctx: click.Context, _: click.Parameter, value: str) -> str:
        ctx.meta["format"] = value
        return value

    choice = click.Choice(["text", "json", *extra])
    return click.option(
        "--format",
        "format_",
        type=choice,
        default="text",
        callback=remember,
        help="How to print the result.",
    )


def print_json(data: dict[str, Any]) -> None:
    click.echo(json.dumps(data, indent=2))


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """A bar on standard error, only on a terminal."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import track

    yield from track(items, label, total=total, console=Console(stderr=True), transient=True)


def _excerpt(place: Place) -> list[str]:
    where = f"  --> {short_path(place.file)}:{place.line}:{place.column}"
    try:
        text = read_text(Path(place.file)).split("\n")[place.line - 1].replace("\t", " ")
    except (InputError, IndexError):
        return [where]
    start = max(place.column - _WIDEST // 2, 0) if len(text) > _WIDEST else 0
    shown = "".join(c if c.isprintable() else " " for c in text[start : start + _WIDEST])
    width = min((place.end or len(text.rstrip()) + 1) - place.column, _WIDEST)
    marker = " " * (place.column - 1 - start) + "^" * max(width, 1)
    return [where, f"{place.line:>5} | {shown}", f"      | {click.style(marker, fg='red')}"]


def describe(diagnostic: Diagnostic) -> str:
    colour = "red" if diagnostic.severity == "error" else "yellow"
    title = click.style(f"{diagnostic.severity}[{diagnostic.code}]", fg=colour, bold=True)
    lines = [f"{title}: {diagnostic.message}", *_excerpt(diagnostic.place)]
    for label, place in diagnostic.related:
        lines += [f"  note: {label}", *_excerpt(place)]
    return "\n".join([*lines, f"  help: {diagnostic.help}"] if diagnostic.help else lines)


def report_diagnostics(diagnostics: Sequence[Diagnostic], format_: str) -> None:
    if format_ == "json":
        print_json({"diagnostics": [diagnostic.as_json() for diagnostic in diagnostics]})
        return
    for diagnostic in diagnostics:
        click.echo(describe(diagnostic) + "\n")
    errors = sum(diagnostic.severity == "error" for diagnostic in diagnostics)
    click.echo(f"{plural(errors, 'error')}, {plural(len(diagnostics) - errors, 'warning')}")
