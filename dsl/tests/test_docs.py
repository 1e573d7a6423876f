"""Runs every sample in the manual. docs/contributing.md says how a page is read."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from rulewright.cli.main import main
from rulewright.packs.loader import load
from rulewright.publish.manual import LIBRARY, RULEBOOKS
from rulewright.testing.report import describe_failure
from rulewright.testing.suite import Suite

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^(?:<!-- (file|in): (\S+) -->\n)?```(\w*)\n(.*?)^```$", re.M | re.S)
NOT_RUN = {
    "README.md": {"sh": "It is what runs these tests."},
    "architecture.md": {"text": "It is a diagram."},
    "contributing.md": {"sh": "The fuzzers need Atheris, and minutes."},
    "editors.md": dict.fromkeys(["sh", "lua", "toml"], "They need the editors."),
}


class Block(NamedTuple):
    use: str
    """`file`, `in`, or else its language."""
    path: str
    text: str
    lines_before: int


def blocks(page):
    found = [
        Block(each[1] or each[3], each[2], each[4], page.count("\n", 0, each.start(4)))
        for each in FENCE.finditer(page)
    ]
    assert page.count("```") == 2 * len(found), "A block is indented, or is not closed."
    return found


def commands(text):
    """Each `$` line, with the output that is shown under it."""
    for sample in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        command, *shown = sample.splitlines()
        yield command, shown


def write_pack(page, folder):
    """The page's `rules` blocks, each on the lines that it has in the page."""
    named = re.search(r"^<!-- pack: (\S+) -->$", page, re.MULTILINE)
    manifest = f'format = 1\nname = "my-table"\nextends = ["{named[1] if named else "srd5"}"]\n'
    text = ""
    for block in blocks(page):
        if block.use == "rules":
            text += "\n" * (block.lines_before - text.count("\n")) + block.text
    folder.mkdir()
    (folder / "table.rules").write_text(text, "utf-8")
    own = [block.text for block in blocks(page) if block.path == "my-table/pack.toml"]
    (folder / "pack.toml").write_text(own[0] if own else manifest, "utf-8")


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
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    uses, table, names = {block.use for block in blocks(page)}, tmp_path / "my-table", {}
    if "$ rulewright new my-table" not in page:
        write_pack(page, table)
    if "rules" in uses:
        run_scenarios(table)
    for block in blocks(page):
        if block.use == "file" and block.path != "my-table/pack.toml":
            append(Path(block.path), block.text)
        elif block.use == "in":
            assert block.text in Path(block.path).read_text("utf-8")
        elif block.use == "python":
            exec(compile("\n" * block.lines_before + block.text, str(path), "exec"), names)
        elif block.use == "console":
            for command, shown in commands(block.text):
                run_command(command, shown)
    if "file" in uses and "rules" not in uses:
        run_scenarios(table)
    assert uses - {"file", "in", "rules", "python", "console"} == set(NOT_RUN.get(path.name, ()))


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.write(f"\n{text}" if file.tell() else text)


def test_output_that_a_command_does_not_give_is_caught():
    ((command, shown),) = commands("$ rulewright roll 2+2\n...\n5\n")
    with pytest.raises(AssertionError, match="'5' is not in"):
        run_command(command, shown)


def test_every_command_is_in_the_reference():
    listed = re.findall(r"^\| `(\w+)", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE)
    assert set(main.list_commands(None)) <= set(listed)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_option_that_a_page_names_exists(path):
    ours = {o for name in main.list_commands(None) for o in options(main.get_command(None, name))}
    pytests = {"--snapshot-update", "--rulewright-pack"}
    assert set(re.findall(r"(?<=[`\[ ])--[a-z][a-z-]*", prose_of(path))) <= ours | pytests | {
        "--help"
    }


def options(command):
    return [option for parameter in command.params for option in parameter.opts]


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    for name, anchor in re.findall(r"\]\(([^():#]*)#?([^():]*)\)", prose_of(path)):
        target = path.parent / name if name else path
        assert target.exists() or name in (LIBRARY, RULEBOOKS), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose_of(target).lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name


def prose_of(path):
    return FENCE.sub("", path.read_text("utf-8"))


def test_every_page_is_in_the_index():
    index = (ROOT / "docs/index.md").read_text("utf-8")
    pages = {path.name for path in (ROOT / "docs").glob("*.md")} - {"index.md"}
    assert pages <= set(re.findall(r"\]\(([\w-]+\.md)", index))


@pytest.mark.parametrize(
    ("pack", "own"),
    [("srd5", ""), ("srd5-house", "house."), ("pf2e", ""), ("pf2e-as-listed", "listed.")],
)
def test_the_stated_figures_are_those_that_the_gate_holds(pack, own):
    baseline = ROOT / "conformance" / pack / "ledger" / "baseline.json"
    proven = sum(row.startswith(own) for row in json.loads(baseline.read_text("utf-8"))["proven"])
    assert re.search(rf"\| `{pack}` \| [\d,]+ \| {proven:,} \|", prose_of(ROOT / "docs/packs.md"))
    stated = re.search(rf"`{pack}` (?:proves )?(?:all )?(\d[\d,]*)", prose_of(ROOT / "README.md"))
    assert pack == "pf2e-as-listed" or stated[1] == f"{proven:,}"
