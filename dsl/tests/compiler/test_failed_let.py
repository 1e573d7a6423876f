from click.testing import CliRunner

from rulewright.cli.main import main


def test_a_name_whose_let_failed_can_fill_a_slot_without_a_crash(tmp_path):
    (tmp_path / "pack.toml").write_text('format = 1\nname = "mine"\nversion = "0.1.0"\n')
    (tmp_path / "a.rules").write_text(
        "use reactions\n\nrule r:\n    on round_start:\n"
        "        let swing: action = nonsense\n        offer swing\n"
    )
    result = CliRunner().invoke(main, ["check", str(tmp_path)], catch_exceptions=False)
    assert "`nonsense` is not declared" in result.output
