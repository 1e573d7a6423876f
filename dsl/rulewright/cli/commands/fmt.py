"""`rulewright fmt`"""

from __future__ import annotations

import difflib
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from rulewright.cli import output
from rulewright.diagnostics import InputError
from rulewright.files import read_text, short_path, write_together
from rulewright.packs.loader import syntax_errors
from rulewright.syntax.formatter import format_text


@click.command("fmt")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file would change.")
@click.option("--diff", is_flag=True, help="Like --check, and show the changes.")
@output.format_option()
def command(paths: tuple[Path, ...], check: bool, diff: bool, format_: str) -> None:
    """Lay out rule files, or every one in a folder, in the standard way."""
    check = check or diff
    files = dict.fromkeys(file.resolve() for path in paths or [Path()] for file in _named(path))
    texts = {file: read_text(file) for file in files}
    problems = syntax_errors(texts)
    broken = {Path(problem.place.file) for problem in problems}
    tidy = {f: format_text(text, short_path(f)) for f, text in texts.items() if f not in broken}
    changed = [file for file, text in tidy.items() if text != texts[file]]
    for file in () if check else changed:
        if read_text(file) not in (texts[file], tidy[file]):
            raise InputError(f"{short_path(file)} was saved meanwhile. Run `fmt` again.")
    write_together({file: tidy[file] for file in changed if not check})
    if format_ == "json":
        found = [problem.as_json() for problem in problems]
        output.print_json({"changed": list(map(str, changed)), "diagnostics": found})
    else:
        for problem in problems:
            click.echo(output.describe(problem) + "\n")
        done = "would be reformatted" if check else "reformatted"
        for file in changed:
            name = short_path(file)
            click.echo(_diff(name, texts[file], tidy[file]) if diff else f"{name} {done}")
        left = f", {len(broken):,} with syntax errors left alone" if broken else ""
        same = len(tidy) - len(changed)
        click.echo(f"{output.plural(len(changed), 'file')} {done}, {same:,} unchanged{left}")
    sys.exit(1 if problems or (check and changed) else 0)


def _named(path: Path) -> list[Path]:
    if path.is_dir():
        if found := list(_inside(path)):
            return found
        raise InputError(f"{path} holds no .rules file. Name a pack's folder, or a rule file.")
    if path.is_symlink():
        raise InputError(f"{path} is a link. Name the file that it leads to.")
    if path.exists() and path.suffix.lower() != ".rules":
        raise InputError(f"{path} is not a .rules file. Name a pack's folder, or a rule file.")
    return [path]


def _inside(folder: Path) -> Iterator[Path]:
    """Links are not followed: a stranger's pack must not rewrite files elsewhere."""
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        if path.is_dir():
            inner = (p for p in path.iterdir() if not (p.name.startswith(".") or p.is_symlink()))
            waiting += sorted(inner, reverse=True)
        elif path.suffix == ".rules":
            yield path


def _diff(name: str, old: str, new: str) -> str:
    lines = difflib.unified_diff(old.split("\n"), new.split("\n"), name, name, lineterm="")
    return "\n".join(lines)
