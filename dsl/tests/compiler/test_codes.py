import ast
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import rulewright
from rulewright.cli.main import main
from rulewright.codes import CODES


def codes_in_source():
    for path in Path(rulewright.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and node.args:
                name = getattr(node.func, "attr", getattr(node.func, "id", ""))
                code = getattr(node.args[0], "value", None)
                if name in ("Mistake", "mistake", "Diagnostic") and isinstance(code, str):
                    yield code


def test_every_code_in_the_source_is_explained():
    used = set(codes_in_source())
    assert len(used) > 20
    assert used <= set(CODES)


@pytest.mark.parametrize("typed", ["wrong-type", "error[wrong-type]:", "WRONG_TYPE"])
def test_explain_tells_one_code(typed):
    result = CliRunner().invoke(main, ["explain", typed])
    assert result.exit_code == 0
    assert "The wrong sort of value" in result.output
    assert "roll 1d4" in result.output


def test_explain_lists_every_code():
    result = CliRunner().invoke(main, ["explain", "--format", "json"])
    assert [each["code"] for each in json.loads(result.output)["codes"]] == sorted(CODES)


def test_explain_suggests_a_code():
    result = CliRunner().invoke(main, ["explain", "wrong-typ"])
    assert result.exit_code == 2
    assert "Did you mean `wrong-type`" in result.output
