"""Runs every sample in the manual. docs/contributing.md says how a page is read."""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from rulewright.cli.main import main
from rulewright.packs.loader import load
from rulewright.testing.report import describe_failure
from rulewright.testing.suite import Suite

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)(`{3,})(\w*)[^\n]*\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    """Each block's text, with the number of lines that come before it."""
    return [
        (page.count("\n", 0, found.start(4)), textwrap.dedent(found[4]))
        for found in FENCE.finditer(page)
        if found[3] == language
    ]


def in_place(page, language):
    """The blocks as one text, each on the lines that it has in the page."""
    text = ""
    for before, block in blocks(page, language):
        text += "\n" * (before - text.count("\n")) + block
    return text


def commands(page):
    """Each `$` line, with the output that is shown under it."""
    for _, block in blocks(page, "console"):
        for sample in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = sample.splitlines()
            if command.startswith("rulewright"):
                yield command, shown


def write_pack(page, folder):
    named = re.search(r"^<!-- pack: (\S+) -->$", page, re.MULTILINE)
    base = named[1] if named else "srd5"
    extends = "" if base == "none" else f'extends = ["{base}"]\n'
    folder.mkdir()
    (folder / "pack.toml").write_text(f'format = 1\nname = "my-table"\n{extends}', "utf-8")
    (folder / "table.rules").write_text(in_place(page, "rules"), "utf-8")


def run_scenarios(folder):
    suite = Suite(load(folder, scenarios=False), update=True)
    results = [suite.run(s) for s in suite.scenarios() if not suite.is_inherited(s)]
    suite.save()
    failures = [describe_failure(r.outcome) for r in results if r.status == "failed"]
    assert not failures, "\n".join(failures)


def run_command(command, shown):
    done = subprocess.run(
        f'rulewright() {{ "$PYTHON" -m rulewright "$@"; }}; {command}',
        shell=True,
        env=os.environ | {"PYTHON": sys.executable, "PYTHONPATH": str(ROOT / "dsl")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    report = f"$ {command}\n{done.stdout}"
    parts = [" ".join(part.split()) for line in shown for part in line.split("...")]
    assert "Traceback" not in done.stdout, report
    assert done.returncode == 0 or any(parts), report
    for part in parts:
        assert part in " ".join(done.stdout.split()), f"{part!r} is not in:\n{report}"


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_samples(path, tmp_path, monkeypatch):
    page = path.read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    write_pack(page, tmp_path / "my-table")
    if blocks(page, "rules"):
        run_scenarios(tmp_path / "my-table")
    exec(compile(in_place(page, "python"), str(path), "exec"), {"__name__": "__main__"})
    for command, shown in commands(page):
        run_command(command, shown)


def test_output_that_a_command_does_not_give_is_caught():
    ((command, shown),) = commands("```console\n$ rulewright roll 2+2\n...\n5\n```\n")
    with pytest.raises(AssertionError, match="'5' is not in"):
        run_command(command, shown)


def test_every_command_is_in_the_reference():
    listed = re.findall(r"^\| `(\w+)", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE)
    assert set(main.list_commands(None)) <= set(listed)


def test_every_page_is_in_the_index():
    index = (ROOT / "docs/index.md").read_text("utf-8")
    pages = {path.name for path in (ROOT / "docs").glob("*.md")} - {"index.md"}
    assert pages <= set(re.findall(r"\]\(([\w-]+\.md)", index))
