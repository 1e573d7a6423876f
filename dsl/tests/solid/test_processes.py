"""The command as a process: signals, closed pipes, a full disk, a read-only install, hash seeds."""

import os
import signal
import sys

import pytest

from rulewright.packs.manifest import BUNDLE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and limits")

# Each worker says when it has begun on its task, which then never ends.
STUCK = """
import os, signal, time, rulewright.workers as workers
signal.signal(signal.SIGINT, signal.default_int_handler)
os.sched_getaffinity = lambda _: (0, 1)
task = workers._task
def stuck(*_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(600)
def _task(*_):
    return task(stuck, (), {})
workers._task = _task
"""
POOLS = {
    "parsing": ["check", "big"],
    "scenarios": ["test", "mine", "--jobs", "2"],
    "simulation": ["simulate", "mine/scenarios/main.rules", "-k", "one", "--jobs", "2"],
}
ENDINGS = {
    "Ctrl-C": (lambda process, _: os.killpg(process.pid, signal.SIGINT), 130, ""),
    "the parent is interrupted": (lambda process, _: process.send_signal(signal.SIGINT), 130, ""),
    "the parent is killed": (lambda process, _: process.kill(), -9, ""),
    "a worker is killed": (lambda _, worker: os.kill(worker, signal.SIGKILL), 2, "error: A worker"),
}
SCENARIOS = 'scenario "one":\n    observe roll d6 as "a"\nscenario "two":\n    expect yes\n'


@pytest.mark.parametrize(
    ("pool", "ending"),
    [("parsing", ending) for ending in ENDINGS] + [(pool, "Ctrl-C") for pool in list(POOLS)[1:]],
)
def test_a_pool_ends_at_once_with_no_traceback_or_orphan(make_pack, start, pool, ending):
    make_pack("rule a\n", SCENARIOS)
    make_pack(name="big", files={f"{n}.rules": f"# never parsed {n}\n" * 3000 for n in (1, 2)})
    end, status, message = ENDINGS[ending]
    process = start(*POOLS[pool], before=STUCK, start_new_session=True)
    end(process, int(process.stdout.readline()))
    errors = process.communicate(timeout=120)[1]  # An orphan would hold the pipes open.
    assert (process.returncode, errors[:15], errors.count("\n")) == (status, message, bool(message))


@pytest.mark.parametrize("command", [["show", "mine"], ["check", "broken"], ["check", "absent"]])
def test_a_closed_pipe_is_silent(make_pack, start, command):
    make_pack("rule a\n")
    make_pack("rule &\n", name="broken")
    reading, writing = os.pipe()
    os.close(reading)
    process = start(
        *command, stdout=writing, **({"stderr": writing} if "absent" in command else {})
    )
    os.close(writing)
    assert (process.communicate()[1] or "", process.returncode) == ("", 141)


def test_with_no_room_at_all_tests_still_run_and_output_fails_plainly(fencing, start, tmp_path):
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    settings = {"RULEWRIGHT_CACHE": str(tmp_path / "cache")}
    process = start("test", fencing, "--jobs", "2", before=full, env=settings)
    assert process.communicate() == ("2 passed, 0 failed\n", "")
    with (tmp_path / "report").open("w") as report:
        process = start("roll", "d6", before=full, stdout=report)
    assert process.communicate()[1] == "error: the output or a temporary file: File too large.\n"
    assert process.returncode == 2


# Root ignores permissions, so this refuses what a read-only install and home would.
READ_ONLY = """
import os, sys
sys.dont_write_bytecode = True
def refuse(event, given):
    if event == "os.mkdir" or (event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR)):
        raise PermissionError(13, "Permission denied", str(given[0]))
sys.addaudithook(refuse)
"""


def test_nothing_needs_to_be_writable(start, tmp_path):
    settings = {"RULEWRIGHT_CACHE": str(tmp_path / "cache")}
    process = start("test", BUNDLE / "examples/first-pack", before=READ_ONLY, env=settings)
    assert process.communicate() == ("2 passed, 0 failed\n", "")
    (tmp_path / "a.rules").write_text("rule   a")
    errors = start("fmt", "a.rules", before=READ_ONLY, env=settings).communicate()[1]
    assert errors.endswith("a.rules cannot be written: Permission denied.\n")


SEVERAL = """
from click.testing import CliRunner
from rulewright.cli.main import main
for line in LINES:
    result = CliRunner().invoke(main, [*line, "--format", "json"], catch_exceptions=False)
    print(result.exit_code, result.output)
"""


def test_output_does_not_depend_on_the_hash_seed(fencing, make_pack, start, tmp_path):
    probe = """
        probe "three flicks":
            given a, b: épéiste
            repeat 3 times: a flicks b
            observe b.garde as "garde"
        """
    overlay = make_pack("amend action flick: target.garde -= 1\n", probe, extends="../my épée pack")
    pack, file = str(fencing), str(overlay / "scenarios/main.rules")
    lines = [[each, pack] for each in ("check", "test", "show", "mutate", "requirements")]
    lines += [["run", f"{pack}/scenarios/main.rules"], ["diff", pack, str(overlay)], ["odds", file]]
    lines += [["simulate", file, "--runs", "20", "--jobs", "1"]]
    runs = [
        start(
            *("roll", "9d6", "--seed", "1"),
            before=f"LINES = {lines!r}\n{SEVERAL}",
            env={"PYTHONHASHSEED": seed, "RULEWRIGHT_CACHE": str(tmp_path / seed)},
        )
        for seed in "12"
    ]
    first, second = (run.communicate() for run in runs)
    assert first == second
    assert first[0].count("0 {\n") == len(lines)
