import subprocess
import sys

from small_packs import OVERLAY, RULES, SCENARIOS


def pytest_in(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", *arguments]
    command += ["-prulewright", "-psyrupy", "-pxdist"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_workers_write_the_snapshots_that_the_command_reads(cli, make_pack, tmp_path):
    make_pack(RULES, SCENARIOS)
    (tmp_path / "firewall.rules").write_text("not ours {")
    assert "2 passed" in pytest_in(tmp_path, "--snapshot-update", "-n", "2")
    assert cli("test", "mine").stdout == "2 passed, 0 failed\n"


def test_an_overlay_runs_what_it_inherits(make_pack, tmp_path):
    make_pack(RULES, SCENARIOS, name="base")
    make_pack(OVERLAY, 'supersede "unheard of": "why"', extends="../base")
    output = pytest_in(tmp_path, "mine")
    assert "2 failed, 1 passed" in output
    assert "actual:" in output
    assert "names no scenario" in output


def test_a_compile_error_is_shown_plainly_and_once(make_pack, tmp_path):
    make_pack(RULES.replace("2", "two"), SCENARIOS)
    output = pytest_in(tmp_path)
    assert "mine/main.rules:1:" in output
    assert "1 error" in output
    assert ".py" not in output


def test_the_plugin_does_not_import_the_compiler():
    code = "import sys, rulewright.testing.plugin; print('rulewright.compiler' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
