"""Files as people save them give the same result, or a message that names the cause."""

import json
import shutil
import unicodedata

import pytest

SNAPSHOT = "scenarios/__snapshots__/main.ambr"
WRITTEN = ["main.rules", "scenarios/main.rules", "pack.toml", "ledger/list.tsv", "fixes/log.toml"]
SAVED = {
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}


def resave(path, save):
    path.write_bytes(save(path.read_text("utf-8")))


@pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
def test_every_sort_of_file_reads_the_same(cli, fencing, save):
    assert cli("approve", fencing, "--by", "Zoé").exit_code == 0

    def results():
        return [cli(command, fencing).output for command in ("test", "requirements", "show")]

    expected = results()
    assert "2 passed, 0 failed" in expected[0] and ", approved" in expected[2]
    for name in [SNAPSHOT, "approval.toml", *WRITTEN]:
        resave(fencing / name, save)
        assert results() == expected, name


PASTED = {
    "tabs": {"    ": "\t"},
    "spaces": {"    ": "\u00a0" * 4, " = ": "\u2009=\u200a", "5 ft": "5\u202fft"},
    "punctuation": {
        'else "': "else “",
        'down"': "down”",
        "'s": "’s",
        "*": "×",
        "-1": "−1",
        " - ": " – ",
    },
    "full width": {"épéiste):": "épéiste）：", "+=": "＋＝"},
    "units": {"1d6": "1D6", "5 ft": "5ft"},
    "feet": {"5 ft": "5 feet"},
}


@pytest.mark.parametrize("changes", PASTED.values(), ids=list(PASTED))
def test_pasted_rules_play_the_same_before_and_after_fmt(cli, fencing, changes):
    for old, new in changes.items():
        assert old in (fencing / "main.rules").read_text("utf-8")
        resave(fencing / "main.rules", lambda text, a=old, b=new: text.replace(a, b).encode())
    assert "2 passed, 0 failed" in cli("test", fencing).output
    assert cli("fmt", fencing).exit_code == cli("fmt", "--check", fencing).exit_code == 0
    assert "2 passed, 0 failed" in cli("test", fencing).output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("flick", "ﬂick", "(latin small ligature fl)"),
        ("garde > 0", "garde≥1", "Write `>=`"),
        ("garde > 0", "gar\xadde > 0", "(soft hyphen)"),
        ("1 to 4", "1–4", "Write `1 to 4`"),
        ("is down", "is \x1b]0;down", "`U+001B`"),
        ("Une épée", "Une \x1b]0;épée", "`U+001B`"),
    ],
)
def test_what_cannot_be_made_plain_is_named(cli, fencing, old, new, message):
    resave(fencing / "main.rules", lambda text: text.replace(old, new).encode())
    result = cli("check", fencing)
    assert (result.exit_code, message in result.output) == (1, True)
    assert "\x1b" not in result.output


def test_no_final_newline_and_empty_files(cli, fencing):
    for name in [SNAPSHOT, *WRITTEN]:
        resave(fencing / name, lambda text: text.rstrip().encode())
    for name in ("empty.rules", "scenarios/empty.rules", "ledger/empty.tsv"):
        (fencing / name).touch()
    assert "2 passed, 0 failed" in cli("test", fencing).output
    assert "2 files reformatted, 2 unchanged" in cli("fmt", fencing).output


@pytest.mark.parametrize("name", [SNAPSHOT, *WRITTEN])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-32"])
def test_no_other_encoding_is_guessed_at(cli, fencing, name, encoding):
    resave(fencing / name, lambda text: text.encode(encoding, "replace"))
    result = cli("test", fencing)
    assert result.exit_code == 2
    assert name in result.stderr and "Save the file as UTF-8" in result.stderr


def test_fmt_does_not_garble_another_encoding(cli, tmp_path):
    saved = "rule   a\n# меч\n".encode("cp1251")
    (tmp_path / "a.rules").write_bytes(saved)
    assert "a.rules:2: this is not UTF-8" in cli("fmt", "a.rules").stderr
    assert (tmp_path / "a.rules").read_bytes() == saved


def test_a_pack_is_named_in_any_script(cli, tmp_path):
    assert cli("new", unicodedata.normalize("NFD", "ma règle")).exit_code == 0
    (manifest,) = tmp_path.glob("*/pack.toml")
    assert 'name = "ma-règle"' in manifest.read_text("utf-8")
    manifest.write_text('format = 1\nname = "नियमावली"\n', "utf-8")
    assert json.loads(cli("show", manifest, "--format", "json").stdout)["name"] == "नियमावली"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version: 1", "version: 2", "newer than this Rulewright"),
        ("# name: touché", "<<<<<<< HEAD\n# name: touché", "merge conflict"),
    ],
)
def test_a_snapshot_that_cannot_be_trusted_is_not_updated(cli, fencing, old, new, message):
    resave(fencing / SNAPSHOT, lambda text: text.replace(old, new).encode())
    assert message in cli("test", fencing, "--update").stderr


def test_hidden_snapshots_are_neither_read_nor_dropped(cli, fencing, contents):
    shutil.copytree(fencing / "scenarios", fencing / "scenarios/.backup")
    (fencing / SNAPSHOT).with_name("._main.ambr").write_bytes(b"\0\5\x16\7\xff")
    before = contents(fencing)
    assert cli("test", fencing, "--update").output == "2 passed, 0 failed\n"
    assert contents(fencing) == before


def test_the_litter_of_an_archive_is_passed_over(cli, make_pack, tmp_path):
    pack = make_pack("rule a\n")
    (tmp_path / "loose").mkdir()
    (tmp_path / "loose/a.rules").write_text('scenario "a":\n    expect yes\n')
    (tmp_path / "loose/._a.rules").write_bytes(b"\0\5\x16\7\xff")
    assert "1 passed" in cli("test", "loose", "--pack", pack).output
