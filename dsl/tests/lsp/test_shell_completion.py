import pytest
from click.testing import CliRunner

from rulewright.cli.main import main


def shell(instruction, words=""):
    env = {
        "_RULEWRIGHT_COMPLETE": instruction,
        "COMP_WORDS": f"rulewright {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    return CliRunner().invoke(main, env=env, prog_name="rulewright").output


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("fm", ["fmt"]),
        ("check sr", ["srd5", "srd5-house", "srd-notes"]),
        ("test sr", ["srd5", "srd5-house", "srd-notes", "srd.rules"]),
        ("run a.rules --pack sr", ["srd5", "srd5-house", "srd-notes"]),
        ("explain wrong-t", ["wrong-type"]),
        ("fmt --che", ["--check"]),
    ],
)
def test_tab_completes(words, offered, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "srd-notes").mkdir()
    (tmp_path / "srd.rules").touch()
    assert shell("bash_complete", words).split() == [f"plain,{word}" for word in offered]


@pytest.mark.parametrize("name", ["zsh", "fish"])
def test_a_shell_gets_its_script(name):
    assert f"_RULEWRIGHT_COMPLETE={name}_complete" in shell(f"{name}_source")
