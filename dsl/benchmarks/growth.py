"""`python -m benchmarks.growth`: what each command costs on a pack ten times as large."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from rulewright.compiler.symbols import element
from rulewright.packs.loader import load
from rulewright.packs.manifest import Pack, find_pack

_PER_FILE = 40
_UNCOPIABLE = re.compile(r"^\s+action \w|, modified", re.M)
"""These declare a second name, which a copy would declare again."""
_MARK = re.compile(r"^requirement .*(\n .*)*", re.M)


def lines_in(files: list[Path]) -> int:
    return sum(file.read_text("utf-8").count("\n") for file in files)


def entries_of(pack: Pack) -> list[str]:
    program = load(pack, scenarios=False).sound().program
    symbols = program.symbols
    types = {slot.type for each in symbols.signatures.values() for slot in each.slots}
    types |= {each.context for each in symbols.signatures.values()}
    types |= {element(field.type) for field in symbols.slots.values()}
    plain = {key for key, shape in symbols.shapes.items() if shape.sort == "entry"} - types
    texts = (
        "\n".join(program.sources[d.file].split("\n")[d.line - 1 : d.last_line])
        for d in program.declarations
        if d.pack == pack.name and not d.verb and d.key in plain
    )
    return [text for text in texts if not _UNCOPIABLE.search(text)]


def grow(pack: Pack, folder: Path, times: int) -> None:
    """Renamed copies of its entries make up the rules, and copies of its files the scenarios."""
    shutil.copytree(pack.root, folder)
    shutil.copytree(pack.proof, folder, dirs_exist_ok=True)
    wanted, entries = (times - 1) * lines_in(pack.rule_files()), cycle(entries_of(pack))
    for n in count():
        if wanted <= 0:
            break
        copies = (
            re.sub(r"^\w+ \w+", rf"\g<0>_{n}_{i}", next(entries), count=1) for i in range(_PER_FILE)
        )
        text = "\n\n".join(copies) + "\n"
        (folder / f"copy_{n}.rules").write_text(text, "utf-8")
        wanted -= text.count("\n")
    for file in find_pack(folder).scenario_files():
        text = _MARK.sub("", file.read_text("utf-8"))
        for n in range(1, times):
            file.with_stem(f"{file.stem}_{n}").write_text(f"# Copy {n}\n{text}", "utf-8")


def cost(cache: Path, *arguments: object) -> tuple[float, float]:
    """Seconds of processor time, over all cores, and megabytes at the peak."""
    command = [sys.executable, "-m", "rulewright", *map(str, arguments)]
    environment = os.environ | {"RULEWRIGHT_CACHE": str(cache)}
    process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    # A scenario that counts the catalogue fails among the copies, but the pack must compile.
    if process.returncode > (arguments[0] == "test"):
        raise click.ClickException(f"{' '.join(command)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(pack: Pack, times: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as scratch:
        folder, cache = Path(scratch) / pack.name, Path(scratch) / "cache"
        grow(pack, folder, times)
        click.echo(f"{times} times: {lines_in(list(folder.rglob('*.rules'))):,} lines")
        some = ("--no-snapshots", "--jobs", 1, "--shard", f"1/{5 * times}")
        return {
            "check, empty cache": cost(cache, "check", folder),
            "check, cached": cost(cache, "check", folder),
            "test, as many scenarios": cost(cache, "test", folder, *some),
        }


@click.command()
@click.argument("name", default="pf2e")
@click.option("--times", default=10)
def main(name: str, times: int) -> None:
    """Compare a pack with itself, grown."""
    small, large = measure(find_pack(name), 1), measure(find_pack(name), times)
    for task, (seconds, memory) in large.items():
        before = small[task]
        click.echo(
            f"{task:<24}{before[0]:7.1f} s ->{seconds:7.1f} s = {seconds / before[0]:4.1f};"
            f"{before[1]:6.0f} MB ->{memory:6.0f} MB"
        )


if __name__ == "__main__":
    main()
