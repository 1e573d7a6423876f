"""Whatever befalls the cache, results stay the same and it mends itself. It stays bounded."""

import os
import shutil
import time
from random import Random

import pytest

from rulewright.packs import cache
from rulewright.packs.cache import Cache

DAMAGE = {
    "truncated": lambda path, data: path.write_bytes(data[: len(data) // 2]),
    "garbage": lambda path, data: path.write_bytes(b"\xff\0[" * 9),
    "altered": lambda path, data: path.write_bytes(data.replace(b"7", b"8") + b" "),
    "a folder": lambda path, data: (path / "inner").mkdir(parents=True),
} | ({"a pipe": lambda path, data: os.mkfifo(path)} if hasattr(os, "mkfifo") else {})


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("RULEWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_a_damaged_entry_is_rebuilt(cli, make_pack, root, contents, damage):
    pack = make_pack(
        "phrase prize -> number:\n    cites a.1\n    return 7\n",
        'scenario "prize":\n    covers a.1\n    expect prize == 7\n',
        files={"ledger/a.tsv": "id\na.1\n"},
    )
    expected, sound = cli("requirements", pack, "--format", "json").output, contents(root)
    assert '"verified"' in expected
    for name, data in sound.items():
        if data:
            (root / name).unlink()
            damage(root / name, data)
    assert cli("requirements", pack, "--format", "json").output == expected
    assert contents(root) == sound


def test_a_file_in_place_of_a_folder(root):
    root.write_text("someone's file")
    Cache("syntax").put("key", 1)
    assert (Cache("syntax").get("key"), root.read_text()) == (None, "someone's file")
    root.unlink()
    Cache("syntax").put("key", 1)
    shutil.rmtree(folder := Cache("syntax").folder)
    folder.touch()
    Cache("syntax").put("key", 2)
    assert Cache("syntax").get("key") == 2


def test_an_entry_is_far_smaller_than_its_json(root):
    """Uncompressed, a pack of ten times pf2e's size would push its own files out."""
    store, data = Cache("compiler"), [["field", "kind creature.hp", [n, 4]] for n in range(9999)]
    store.put("key", data)
    assert store.get("key") == data
    assert (store.folder / "key").stat().st_size < len(str(data)) / 5


def test_pruning_keeps_what_was_used_last_and_all_that_is_not_ours(root, monkeypatch):
    store = Cache("syntax")
    for key in "abcd":
        store.put(key, Random(key).randbytes(80_000).hex())
    for other in (f"compiler-{'0' * 32}", "syntax-notes"):
        (root / other).mkdir()
        (root / other / "old").touch()
        os.utime(root / other / "old", (0, 0))
    for age, name in enumerate(["pruned", *"dcba"], 1):
        os.utime(store.folder / name, (time.time() - age * 3600,) * 2)
    assert store.get("a")
    monkeypatch.setattr(cache, "MOST_BYTES", 250_000)
    store.put("e", "x")
    assert [key for key in "abcde" if store.get(key)] == ["a", "d", "e"]
    assert {path.name for path in root.iterdir()} == {store.folder.name, "syntax-notes"}
