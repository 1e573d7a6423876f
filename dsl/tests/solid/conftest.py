"""A small pack with one file of every sort, and the command as a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rulewright

RULES = """\
use space

## Une épée, 剣.
kind épéiste is creature:
    garde: number = 7 - 2 * 1
    剣: number = 5 ft

table तालिका[n: number] -> number:
    1 to 4: -1
    else: 1

action flick (target: épéiste):
    cites règle.1
    requires target.garde > 0 else "{target} is down"
    if roll 1d6 >= actor's reach:
        target.garde += तालिका[2]

phrase (who: creature)'s reach -> number: 4
"""
SCENARIOS = """\
scenario "touché":
    covers règle.1, règle.2
    given zoé, ボブ: épéiste
    dice d6: 4
    zoé flicks ボブ
    expect ボブ.garde == 4
    expect zoé.剣 == 5

scenario "en garde":
    given zoé: épéiste
    expect zoé.garde == 5
"""
FILES = {
    "pack.toml": 'format = 1\nname = "épée"\n',
    "ledger/list.tsv": "# rulewright ledger, format 1\nid\tbook\nrègle.1\tÉpée\n",
    "fixes/log.toml": 'format = 1\n\n[[fix]]\nid = "règle.2"\nsaid = "Touché"\n',
}


@pytest.fixture
def fencing(make_pack, cli):
    pack = make_pack(RULES, SCENARIOS, name="my épée pack", files=FILES)
    result = cli("test", pack, "--update")
    assert result.exit_code == 0, result.output
    return pack


@pytest.fixture
def contents():
    """Every file and folder under a folder, with what it holds."""
    return lambda folder: {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


@pytest.fixture
def start(tmp_path):
    """`start("test", folder)` gives the running process. `before` is Python that it runs first."""
    started = []

    def run(*arguments, before="", env=None, **options):
        program = f"{before}\nfrom rulewright.cli.main import main\nmain()"
        settings = {"PYTHONPATH": str(Path(rulewright.__file__).parents[1]), "PYTHONUTF8": "1"}
        process = subprocess.Popen(
            [sys.executable, "-c", program, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | settings | (env or {}),
            encoding="utf-8",
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )
        started.append(process)
        return process

    yield run
    for process in started:
        with process:
            process.kill()
