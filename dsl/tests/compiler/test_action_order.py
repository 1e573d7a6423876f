from click.testing import CliRunner

from rulewright.cli.main import main


def check(folder, rules):
    (folder / "pack.toml").write_text('format = 1\nname = "mine"\nversion = "0.1.0"\n')
    (folder / "a.rules").write_text(rules)
    return CliRunner().invoke(main, ["check", str(folder)], catch_exceptions=False)


def test_an_action_can_be_based_on_a_later_one(tmp_path):
    result = check(tmp_path, "action dash, is run\n\naction run, is walk\n\naction walk\n")
    assert result.exit_code == 0, result.output


def test_actions_based_on_each_other_are_an_error(tmp_path):
    result = check(tmp_path, "action dash, is run\n\naction run, is dash\n")
    assert result.exit_code == 1
    assert "a.rules:1" in result.output
