"""A hostile pack gets a clear refusal, under a cap on memory and processor time."""

import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

BIG = "let big = 1 to 90000\n"
STEPS = "more than 2,000,000 steps"
RUNAWAYS = {
    "nested loops": ("", "repeat 99999 times:\n    repeat 99999 times: let x = 1", STEPS),
    "a growing number": ("", "let x = 2\nrepeat 99 times: x = x * x", "past the limit"),
    "a growing sum": ("", "let x = 2\nrepeat 99 times: x = x + x", "past the limit"),
    "a growing text": ("", 'let x = "ab"\nrepeat 99 times: x = "{x}{x}"', "100,000 items"),
    "a growing list": ("", "let x = [1]\nrepeat 99 times: x = x + x", "100,000 items"),
    "a list of big lists": ("", BIG + "let bigger = big for i in big", STEPS),
    "searching in a loop": ("", BIG + "for i in big where 0 in big: let x = 1", STEPS),
    "too many dice": ("", "let x = roll 99999 d 6", "at most 10,000 dice"),
    "inspecting tangled dice": (
        "",
        "let x = d999\nfor i in 1 to 200: x = x rerolling i or less\n"
        "for i in 1 to 999: let y = maximum of (x + i)",
        STEPS,
    ),
    "a key for every number": (
        "extend kind game:\n    marks[n: number]: number",
        "for i in 1 to 99999: game.marks[i] = 1",
        STEPS,
    ),
    "a phrase that doubles its work": (
        "phrase f (n: number) -> number: 1 if n == 0 else (f (n - 1)) + (f (n - 1))",
        "let x = f 60",
        STEPS,
    ),
    "an entry made of itself": (
        "kind k:\n    other: k\nk egg, other new egg",
        "let x = new egg",
        "depends on itself",
    ),
    "an echo": ("event echo\nrule again:\n    on echo: raise echo", "raise echo", "echo -> echo"),
    "rows times lines": ("", "rows x:\n" + "    1\n" * 200 + "note x\n" * 200, "20,000 lines"),
    "endless errors": (
        "".join(f"rule r{i}:\n    on e{i}: stop\n" for i in range(300)),
        "stop",
        "stopped after 100 errors",
    ),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize(("rules", "steps", "message"), RUNAWAYS.values(), ids=list(RUNAWAYS))
def test_a_runaway_is_refused(make_pack, rules, steps, message):
    body = "".join(f"    {line}\n" for line in steps.splitlines())
    pack = make_pack(rules + "\n", f'scenario "runaway":\n{body}    expect yes\n')
    command = [sys.executable, "-m", "rulewright", "test", str(pack), "--brief"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped, check=False)
    assert done.returncode == 1
    assert message in done.stdout
    assert "Traceback" not in done.stderr


def test_a_link_cannot_leave_the_pack(make_pack, cli, tmp_path):
    (tmp_path / "secret.rules").write_text("rule secret\n")
    pack = make_pack("rule mine\n")
    (pack / "stolen.rules").symlink_to(tmp_path / "secret.rules")
    result = cli("check", pack)
    assert result.exit_code == 2
    assert "leaves the pack" in result.output


def test_extends_reaches_only_a_neighbour(make_pack, cli):
    make_pack("rule far\n", name="far")
    files = {"inner/pack.toml": 'format = 1\nname = "inner"\nextends = ["../../far"]\n'}
    result = cli("check", make_pack("rule outer\n", files=files) / "inner")
    assert result.exit_code == 2
    assert "cannot extend `../../far`" in result.output


def test_text_and_names_never_become_python(make_pack, cli):
    pack = make_pack(
        "extend kind creature:\n    __class__: number = 3\n    import: number = 4\n",
        """
        scenario "quotes stay in their text":
            given os: creature with side "')+__import__('os').abort()+('"
            expect os.__class__ + os.import == 7
            expect "{os.side}" == "')+__import__('os').abort()+('"
        """,
    )
    assert "1 passed" in cli("test", pack, "--no-snapshots").output
