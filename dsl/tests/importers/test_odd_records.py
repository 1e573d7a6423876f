"""Files that are very large, or hold values that no tool should write."""

import json
from pathlib import Path

import pytest

OWN = Path(__file__).parents[3] / "examples" / "creatures"
DRAKE = json.loads((OWN / "bog_drake.json").read_text())


@pytest.fixture
def run(cli, tmp_path):
    def run(records):
        (tmp_path / "in.json").write_text(json.dumps(records))
        return cli("import", "open5e", "in.json", "--out", "beasts")

    return run


def test_half_a_surrogate_pair_is_replaced(run, tmp_path):
    assert "Imp?" in run({"name": "Imp\ud800"}).output
    odd = {"special_abilities": [{"name": "Odd\ud800", "desc": "\udfff"}], "skills": {"\ud800": 1}}
    assert "Odd?" in run(DRAKE | odd).output
    assert "Not modelled: Odd?. ?" in (tmp_path / "beasts" / "dragon.rules").read_text()


def test_a_list_is_no_name(run):
    assert "`name` is missing" in run(DRAKE | {"name": [["Imp"]]}).output


def test_many_creatures_go_in_files_that_can_be_read_again(run, tmp_path, monkeypatch):
    monkeypatch.setattr("rulewright.limits.FILE_BYTES", 3000)
    assert run([DRAKE] * 5).exit_code == 0
    files = sorted((tmp_path / "beasts").glob("*.rules"))
    assert [file.name for file in files[:2]] == ["dragon.rules", "dragon_2.rules"]
    assert max(file.stat().st_size for file in files) <= 3000
    assert sum(file.read_text().count("\nmonster ") for file in files) == 5


def test_a_creature_too_long_for_any_file_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr("rulewright.limits.FILE_BYTES", 300)
    assert "Bog Drake would be over the limit" in run(DRAKE).output
    assert not (tmp_path / "beasts").exists()


def test_an_endless_character_reference_is_dropped():
    from rulewright.importers.foundry import _plain

    assert _plain(f"a&#{'1' * 5000};b&#38;") == "a b&"
