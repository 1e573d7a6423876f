"""Bad programs, each with the exact report that it gets.

A file in `errors/` holds a program, `--- report`, and what `check` prints for it. The program is
`mine/main.rules`, in a pack that extends `base.rules`; a line `--- PATH` begins another file.
`UPDATE_REPORTS=1` rewrites the reports.
"""

import os
import re
from pathlib import Path

import click
import pytest

from rulewright.cli.output import describe
from rulewright.codes import CODES
from rulewright.packs.loader import load

HERE = Path(__file__).parent
CASES = sorted((HERE / "errors").glob("*.txt"))
REPORT = "--- report\n"


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_report(case, make_pack, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program, _, expected = case.read_text("utf-8").partition(REPORT)
    make_pack((HERE / "base.rules").read_text("utf-8"), name="base")
    pack = make_pack(extends="../base")
    parts = ["mine/main.rules", *re.split(r"^--- (\S+)\n", program, flags=re.M)]
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    errors = load(pack).errors
    report = click.unstyle("\n\n".join(map(describe, errors))) + "\n"
    if os.environ.get("UPDATE_REPORTS"):
        case.write_text(program + REPORT + (expected := report), "utf-8")
    assert errors
    assert all(error.help for error in errors)
    assert report == expected


def test_every_code_of_the_compiler_has_a_case():
    reported = re.findall(r"^error\[(.*?)\]", "".join(c.read_text("utf-8") for c in CASES), re.M)
    sources = "".join(
        path.read_text("utf-8")
        for stage in ("syntax", "compiler")
        for path in (HERE.parents[1] / "rulewright" / stage).glob("*.py")
    )
    raised = set(re.findall(r'[Mm]istake\(\s*"([a-z-]+)"', sources))
    assert len(raised) > 20
    assert raised <= set(reported)


@pytest.mark.parametrize("side", ["example", "fixed"])
def test_explained_examples_give_their_codes_and_their_fixes_none(make_pack, side):
    """Each is a pack of its own, renamed so that all can go in one compile."""
    reports = "".join(case.read_text("utf-8") for case in CASES)
    names = [name for name in CODES if f"error[{name}]" in reports]
    for i, name in enumerate(names):
        text = re.sub(r"\b(guard|shaky|two dice)\b", rf"\g<1>{i}", getattr(CODES[name], side))
        make_pack(text, name=name, extends="srd5")
    errors = load(make_pack(extends=[f"../{name}" for name in names]), scenarios=False).errors
    found = {(Path(error.place.file).parent.name, error.code) for error in errors}
    assert found == {(name, name) for name in names if side == "example"}
