import json
import signal
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest

from small_packs import OVERLAY, RULES, SCENARIOS


@pytest.fixture
def base(make_pack, cli):
    folder = make_pack(RULES, SCENARIOS, name="base")
    assert cli("test", folder, "--update").exit_code == 0
    return folder


@pytest.fixture
def marks(base, make_pack):
    return make_pack(OVERLAY, name="house", extends="../base") / "scenarios/superseded.rules"


def test_a_drafted_mark_counts_once_it_has_a_reason(cli, marks):
    assert cli("test", "house", "--update").exit_code == 1
    assert "is a draft" in cli("test", "house").stdout
    marks.write_text(written := marks.read_text().replace("TODO: say why", "We are generous."))
    assert cli("test", "house", "--update").stdout == "1 passed, 0 failed, 1 superseded\n"
    assert marks.read_text() == written

    (marks.parents[1] / "main.rules").write_text(OVERLAY.replace("3", "0"))
    cli("test", "house", "--update")
    assert marks.read_text().startswith(written)
    assert marks.read_text().count("supersede ") == 2


@pytest.mark.parametrize(
    ("title", "message"),
    [("there is a prize", "but it holds"), ("there is a price", "mean `there is a prize`")],
)
def test_a_needless_mark_fails(cli, marks, title, message):
    marks.parent.mkdir()
    marks.write_text(f'supersede "{title}": "why"\n')
    assert message in cli("test", "house").stdout


@pytest.mark.parametrize("drafted", [False, True])
def test_one_reason_retires_the_broken_scenarios_that_have_none(cli, marks, drafted):
    (marks.parents[1] / "main.rules").write_text(OVERLAY.replace("3", "0"))
    if drafted:
        cli("test", "house", "--update")
    first = cli("test", "house", "--update", "-k", "is 2", "--because", 'A "{mean}" \\ table.')
    assert (first.exit_code, first.stdout) == (0, "0 passed, 0 failed, 1 superseded\n")
    cli("test", "house", "--update", "--because", "No prize.")
    assert cli("test", "house").stdout == "0 passed, 0 failed, 2 superseded\n"
    reasons = [line.strip() for line in marks.read_text().splitlines() if line[:1] == " "]
    assert reasons == [r'"A \"\{mean\}\" \\ table."', '"No prize."']
    assert cli("fmt", "--check", marks).exit_code == 0


@pytest.mark.parametrize(
    "arguments",
    [
        ["house", "--because", "why"],
        ["house", "--update", "--because", " "],
        ["house/main.rules", "--update", "--because", "why"],
    ],
)
def test_a_reason_that_cannot_be_used_is_refused(cli, marks, arguments):
    assert cli("test", *arguments).exit_code == 2
    assert not marks.exists()


def test_a_title_with_a_pasted_space_can_be_retired(cli, base, marks):
    (base / "scenarios/main.rules").write_text(SCENARIOS.replace("is 2", "is\xa02"), "utf-8")
    cli("test", "house", "--update", "--because", "We are generous.")
    assert cli("test", "house").stdout == "1 passed, 0 failed, 1 superseded\n"


def test_updating_drops_stale_marks_and_nothing_else(cli, marks):
    kept = '# Prizes\n\n# Ours.\nsupersede "the \\"prize\\" is 2": "We are generous."\n'
    marks.parent.mkdir()
    gone = '# Gone.\nsupersede "no such":\n    "Old."\n'
    marks.write_text(f'{gone}\n{kept}supersede "there is a prize": "Older."\n')
    result = cli("test", "house", "--update")
    assert (result.exit_code, result.stdout) == (0, "1 passed, 0 failed, 1 superseded\n")
    assert '"no such", which said "Old."' in result.stderr
    assert marks.read_text() == kept


def test_the_file_goes_with_its_last_mark_but_other_files_are_left(cli, marks):
    cli("test", "house", "--update", "--because", "We are generous.")
    (marks.parents[1] / "main.rules").write_text(mine := 'supersede "there is a prize": "Mine."\n')
    assert cli("test", "house", "--update").stdout.endswith("1 passed, 1 failed\n")
    assert not marks.exists()
    assert (marks.parents[1] / "main.rules").read_text() == mine


def test_a_snapshot_with_no_scenario_fails_until_updated(cli, base):
    (base / "scenarios/main.rules").rename(base / "scenarios/moved.rules")
    assert cli("test", base).stdout.count("this snapshot has no scenario") == 2
    assert cli("test", base, "--update").exit_code == 0
    assert [path.name for path in base.rglob("*.ambr")] == ["moved.ambr"]


def test_a_snapshot_holds_the_trace_but_not_its_line_ends(cli, base):
    snapshot = base / "scenarios/__snapshots__/main.ambr"
    snapshot.write_bytes(snapshot.read_bytes().replace(b"\n", b"  \r\n"))
    assert cli("test", base).exit_code == 0
    (base / "scenarios/main.rules").write_text(SCENARIOS.replace("> 0", "> 1"))
    assert "+expect prize > 1" in cli("test", base).stdout


def test_shards_run_each_scenario_once(cli, base):
    runs = [cli("test", base, "--shard", f"{i}/3", "--format", "json") for i in (1, 2, 3)]
    names = [s["name"] for run in runs for s in json.loads(run.stdout)["scenarios"]]
    assert names == ['the "prize" is 2', "there is a prize"]
    assert {run.exit_code for run in runs} == {0}
    assert cli("test", base, "--shard", "4/3").exit_code == 2


def test_reports_for_ci(cli, marks, tmp_path):
    result = cli("test", "house", "--junit", "out/junit.xml", "--format", "github")
    assert '::error file=base/scenarios/main.rules,line=2,title=the "prize" is 2::' in result.stdout
    report = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert (report.get("tests"), report.get("failures")) == ("2", "1")
    assert "actual:" in report.find(".//failure").text


def test_a_loose_file_runs_against_a_pack(cli, base, tmp_path):
    (tmp_path / "loose.rules").write_text(SCENARIOS)
    assert "--pack" in cli("test", "loose.rules").stderr
    assert cli("test", "loose.rules", "--pack", base).stdout == "2 passed, 0 failed\n"


def test_two_jobs_give_what_one_does(make_pack):
    scenarios = "".join(f'scenario "{n}":\n    expect prize < {n}\n' for n in range(40))
    outputs = []
    folder = make_pack(RULES, scenarios)
    for jobs in "12":
        command = [sys.executable, "-m", "rulewright", "test", folder, "--update", "--jobs", jobs]
        snapshot = folder / "scenarios/__snapshots__/main.ambr"
        outputs.append((subprocess.run(command, capture_output=True).stdout, snapshot.read_text()))
        snapshot.unlink()
    assert outputs[0] == outputs[1]
    assert outputs[0][0].endswith(b"37 passed, 3 failed\n")


def test_watching_outlives_a_mistake(base):
    command = [sys.executable, "-m", "rulewright", "test", base, "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        patience = threading.Timer(60, watcher.kill)
        patience.start()
        try:
            assert "2 passed, 0 failed\n" in watcher.stdout
            (base / "main.rules").write_text(RULES.replace("2", "two"))
            assert any(line.startswith("error[") for line in watcher.stdout)
            (base / "main.rules").write_text(RULES.replace("2", "0"))
            assert "0 passed, 2 failed\n" in watcher.stdout
        finally:
            patience.cancel()
            watcher.send_signal(signal.SIGTERM)
