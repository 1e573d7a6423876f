"""A stranger's pack reaches nothing outside its folder, and cannot hang the process."""

import os
import shutil
import sys

import pytest

from rulewright.packs.manifest import find_pack

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs links and pipes")

READ_BY = {
    "pack.toml": ["check"],
    "main.rules": ["check"],
    "scenarios": ["test"],
    "scenarios/main.rules": ["test"],
    "scenarios/superseded.rules": ["test", "--update"],
    "scenarios/__snapshots__": ["test", "--update"],
    "scenarios/__snapshots__/main.ambr": ["test", "--update"],
    "scenarios/__snapshots__/gone.ambr": ["test", "--update"],
    "ledger": ["check"],
    "ledger/list.tsv": ["fix", "--offline", "anything"],
    "ledger/baseline.json": ["requirements", "--update-baseline"],
    "fixes": ["fix", "--log"],
    "fixes/log.toml": ["fix", "--log"],
    "fix-patterns.toml": ["fix", "--offline", "anything"],
    "approval.toml": ["approve", "--by", "Sam"],
}


def run(cli, pack, name):
    command, *options = READ_BY[name]
    return cli(command, pack, *options)


@pytest.mark.parametrize("name", READ_BY)
def test_no_link_leads_out(cli, fencing, tmp_path, contents, name):
    outside = shutil.copytree(fencing, tmp_path / "outside")
    if (fencing / name).exists():
        (fencing / name).rename(tmp_path / "moved")
    (fencing / name).symlink_to(outside / name)
    before = contents(outside)
    result = run(cli, fencing, name)
    assert (result.exit_code, "leaves the pack" in result.stderr) == (2, True)
    assert contents(outside) == before


@pytest.mark.parametrize("trap", [os.mkfifo, lambda path: path.symlink_to(path.name)])
@pytest.mark.parametrize("name", [name for name in READ_BY if "." in name])
def test_a_pipe_or_a_loop_of_links_is_refused(cli, fencing, name, trap):
    (fencing / name).unlink(missing_ok=True)
    trap(fencing / name)
    result = run(cli, fencing, name)
    assert (result.exit_code, name in result.stderr) == (2, True)


def test_naming_part_of_a_pack_follows_no_link(cli, fencing, tmp_path):
    (tmp_path / "secret").write_text("hunter2 &\n")
    (stolen := fencing / "scenarios/stolen.rules").symlink_to(tmp_path / "secret")
    for target in (stolen, stolen.parent):
        assert "leaves the pack" in cli("test", target, "--pack", fencing).stderr
    assert "is a link" in cli("fmt", stolen).stderr


def test_output_is_written_through_no_link_and_over_no_pipe(cli, fencing, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "site").symlink_to("elsewhere")
    assert "is a link" in cli("docs", fencing).stderr
    os.mkfifo(tmp_path / "pipe")
    assert "Name a plain file" in cli("test", fencing, "--junit", "pipe").stderr
    assert (tmp_path / "pipe").is_fifo() and not any((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('extends = ["../a\\u0000"]', "control character"),
        ('extends = ["..\\base"]', "`/` in a path"),
        (f'extends = ["a{" " * 500_000}b"]', "too long"),
        (f'extends = ["../{"é" * 200}"]', "cannot extend"),
        ('extends = ["/"]', "cannot extend"),
        ("a." * 500_000 + "a = 1", "too many parts"),
        ('x = {a = """\n""", ' + '"a".' * 400_000 + "a = 1}", "too many parts"),
        ("title = " + "9" * 5000, "too large"),
        ("title = " + "[" * 5000, "too large"),
    ],
    ids=range(9),
)
def test_a_hostile_manifest_is_refused(cli, make_pack, line, message):
    result = cli("check", make_pack(files={"pack.toml": f'format = 1\nname = "a"\n{line}\n'}))
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_name_is_no_path_and_a_title_steers_no_terminal(cli, make_pack):
    pack = make_pack(files={"pack.toml": 'format = 1\nname = "../a"\n'})
    assert "needs a name" in cli("check", pack).stderr
    (pack / "pack.toml").write_text('format = 1\nname = "a"\ntitle = "b\\u001b]0;c"\n')
    assert find_pack(pack).title == "b ]0;c"


def test_extends_may_be_dense_but_not_endless(cli, make_pack):
    for n in range(33):
        pack = make_pack(name=f"p{n}", extends=[f"../p{below}" for below in range(n)[-2:]])
    assert cli("check", pack.with_name("p31")).exit_code == 0
    assert "more than 32 packs" in cli("check", pack).stderr


def test_folders_are_not_endless(cli, make_pack):
    assert "folders deep" in cli("check", make_pack(files={"a/" * 17 + "a.rules": "rule a"})).stderr


BULK = {
    "open quotes": (("“" * 9999 + "\n") * 60, "never closed"),
    "escaped quotes": (('\\"' * 4999 + "\n") * 150, "stopped after 100 errors"),
    "accents": ("# a" + "\u0301\u0316" * 400_000, "over the limit of 10,000 characters"),
    "lines": ("rule a:\n" + " a\n" * 20_000, "more than 20,000 lines"),
    "a description": ("## ` `\n" * 3000 + "rule a", "description of this is over"),
    "unknown ids": ("rule a:\n" + "    cites a, b, c\n" * 50, "stopped after 100 errors"),
}


@pytest.mark.parametrize(("rules", "message"), BULK.values(), ids=list(BULK))
def test_bulk_is_refused_without_endless_work(cli, make_pack, rules, message):
    assert message in cli("check", make_pack(rules)).output


@pytest.mark.parametrize(
    "hole",
    ["repeat(" * 5 + "1" + ", 999)" * 5, "-" * 9000 + "1", "__import__('os')", "dice.__class__"],
    ids=["huge", "deep", "a call", "an attribute"],
)
def test_a_fix_pattern_runs_no_python_and_stays_small(cli, skirmish, hole):
    patterns = skirmish / "fix-patterns.toml"
    patterns.write_text(patterns.read_text().replace("deals ${dice}", f"deals ${{{hole}}}"))
    result = cli("fix", skirmish, "attacks deal a d8", "--offline", "--dry-run")
    assert (result.exit_code, "fix-patterns.toml" in result.stderr) == (2, True)
