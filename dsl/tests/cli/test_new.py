import json

import pytest

from rulewright.packs.manifest import bundled_names


@pytest.mark.parametrize("base", [None, *bundled_names()])
def test_a_new_pack_is_clean_and_passes(cli, base):
    assert cli("new", "mine", *(["--extends", base] if base else [])).exit_code == 0
    assert cli("check", "mine", "--strict").exit_code == 0
    assert cli("test", "mine/scenarios").stdout == "1 passed, 0 failed\n"


def test_new_packs_stack(cli):
    cli("new", "My Game!")
    cli("new", "house", "--extends", "My Game!")
    assert json.loads(cli("test", "house", "--format", "json").stdout)["passed"] == 2


@pytest.mark.parametrize("file", ["pack.toml", "laurels.rules"])
def test_nothing_is_overwritten(cli, tmp_path, file):
    (tmp_path / file).write_text("mine")
    result = cli("new", ".")
    assert (result.exit_code, "already exists" in result.stderr) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(("base", "advice"), [("srd6", "`srd5`"), ("far/base", "beside")])
def test_a_base_that_cannot_be_used_leaves_nothing(cli, tmp_path, base, advice):
    cli("new", "far/base")
    assert advice in cli("new", "mine", "--extends", base).stderr
    assert not (tmp_path / "mine").exists()
