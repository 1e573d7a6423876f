"""The language server, driven over standard input and output as an editor drives it."""

import json
import queue
import subprocess
import sys
import threading

import pytest

from rulewright.packs.manifest import bundled_names

BASE = "pf2e" if "pf2e" in bundled_names() else "srd5"
RULES = """\
extend kind creature:
    ## How lucky it feels.
    zeal: number = 1

## Whether it feels lucky.
phrase (who: creature) feels zealous -> truth: who.zeal > 2

condition jinxed:
    on check by bearer when bearer feels zealous: note "🎲"  # 🎲

amend condition prone:
    name "flat"
"""
SCENARIO = """\
scenario "zeal":
    given aria: creature with name "🎲🎲🎲🎲🎲🎲", zeal 3
    expect aria feels zealous
"""


class Editor:
    def __init__(self):
        command = [sys.executable, "-m", "rulewright", "lsp", "--stdio"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.inbox, self.count = queue.Queue(), 0
        threading.Thread(target=self.listen, daemon=True).start()
        snippets = {"completion": {"completionItem": {"snippetSupport": True}}}
        self.ask(
            "initialize", processId=None, rootUri=None, capabilities={"textDocument": snippets}
        )
        self.send("initialized")

    def listen(self):
        length = 0
        while header := self.process.stdout.readline():
            if header.startswith(b"Content-Length"):
                length = int(header.split(b":")[1])
            elif not header.strip():
                self.inbox.put(json.loads(self.process.stdout.read(length)))

    def send(self, method, envelope=(), **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params, **dict(envelope)}
        body = json.dumps(message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def until(self, wanted):
        while not wanted(message := self.inbox.get(timeout=240)):
            pass
        return message

    def ask(self, method, **params):
        self.count += 1
        self.send(method, {"id": self.count}, **params)
        answer = self.until(lambda message: message.get("id") == self.count)
        assert "error" not in answer
        return answer["result"]

    def open(self, file, text):
        document = {"uri": file.as_uri(), "languageId": "rulewright", "version": 0, "text": text}
        self.send("textDocument/didOpen", textDocument=document)

    def type(self, file, text):
        self.count += 1
        document = {"uri": file.as_uri(), "version": self.count}
        self.send("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def errors(self, file, version):
        def wanted(message):
            params = message.get("params", {})
            return (params.get("uri"), params.get("version")) == (file.as_uri(), version)

        return [d for d in self.until(wanted)["params"]["diagnostics"] if d["severity"] == 1]

    def about(self, file, method, **params):
        return self.ask(f"textDocument/{method}", textDocument={"uri": file.as_uri()}, **params)

    def at(self, file, text, before, method, **params):
        """A request with the cursor just after the first `before`."""
        lines = text[: text.index(before) + len(before)].split("\n")
        position = {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}
        return self.about(file, method, position=position, **params)


@pytest.fixture(scope="module")
def editor():
    editor = Editor()
    with editor.process:
        try:
            yield editor
            editor.ask("shutdown")
            editor.send("exit")
            assert editor.process.wait(60) == 0
        finally:
            editor.process.kill()


@pytest.fixture(scope="module")
def pack(tmp_path_factory, editor):
    root = tmp_path_factory.mktemp("my table")
    (root / "scenarios").mkdir()
    (root / "pack.toml").write_text(f'format = 1\nname = "mine"\nextends = ["{BASE}"]\n')
    (root / "main.rules").write_text(RULES, "utf-8")
    (root / "scenarios/zeal.rules").write_text(SCENARIO, "utf-8")
    editor.open(root / "main.rules", RULES)
    assert editor.errors(root / "main.rules", 0) == []
    return root


@pytest.fixture
def file(pack, editor):
    editor.type(pack / "main.rules", RULES)
    return pack / "main.rules"


def places(locations):
    return [(each["uri"].rpartition("/")[2], each["range"]["start"]["line"]) for each in locations]


def test_errors_come_and_go_while_typing(editor, file):
    editor.type(file, RULES.replace("who.zeal", "who.zael").replace("\n", "\r\n"))
    (error,) = editor.errors(file, editor.count)
    assert error["code"] == "unknown-field"
    assert "`zeal`" in error["message"]
    assert error["range"]["start"] == {"line": 5, "character": 47}
    editor.type(file, RULES)
    assert editor.errors(file, editor.count) == []


def test_hover_gives_the_description_and_who_changed_it(editor, file):
    assert (
        "Whether it feels lucky."
        in editor.at(file, RULES, "bearer fee", "hover")["contents"]["value"]
    )
    prone = editor.at(file, RULES, "condition pro", "hover")["contents"]["value"]
    assert "Amended by `mine`" in prone
    assert "Declared in `" in prone
    assert "Stages: " in editor.at(file, RULES, "on che", "hover")["contents"]["value"]
    assert editor.at(file, RULES, "How lu", "hover") is None


def test_definition_finds_phrases_fields_and_overridden_entries(editor, file):
    assert places(editor.at(file, RULES, "bearer feels zea", "definition")) == [("main.rules", 5)]
    assert places(editor.at(file, RULES, "who.ze", "definition")) == [("main.rules", 2)]
    original, *_, mine = editor.at(file, RULES, "condition pro", "definition")
    assert not original["uri"].startswith(file.parent.as_uri())
    assert places([mine]) == [("main.rules", 10)]


def test_columns_are_counted_in_the_editors_units(editor, pack):
    file = pack / "scenarios/zeal.rules"
    editor.open(file, SCENARIO)
    hover = editor.at(file, SCENARIO, ", zea", "hover")
    assert "How lucky it feels." in hover["contents"]["value"]
    assert hover["range"]["start"] == {"line": 1, "character": 51}
    editor.send("textDocument/didClose", textDocument={"uri": file.as_uri()})


def test_references_reach_scenarios_that_are_not_open(editor, file):
    found = editor.at(file, RULES, ") fee", "references", context={"includeDeclaration": False})
    assert places(found) == [("main.rules", 8), ("zeal.rules", 2)]


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("on check: bearer.", "zeal", "jinxed"),
        ("on check: if bearer fee", "feels zealous", "zeal"),
        ("on check: bearer becomes ji", "jinxed", "prone"),
        ("on ", "check", "jinxed"),
        ("on check at ", "resolved", "check"),
    ],
)
def test_completion_suits_the_place(editor, file, typed, offered, withheld):
    text = f"{RULES}\ncondition new_one:\n    {typed}"
    editor.type(file, text)
    items = editor.at(file, text, f"new_one:\n    {typed}", "completion")["items"]
    assert offered in [item["label"] for item in items]
    assert withheld not in [item["label"] for item in items]


def test_symbols(editor, file):
    names = [symbol["name"] for symbol in editor.about(file, "documentSymbol")]
    assert names == ["creature", "(who: creature) feels zealous -> truth", "jinxed", "prone"]
    assert ("main.rules", 7) in places(
        s["location"] for s in editor.ask("workspace/symbol", query="jinx")
    )


def test_formatting_leaves_broken_text_alone(editor, file):
    options = {"tabSize": 2, "insertSpaces": True}
    editor.type(file, RULES.replace("    ", "\t"))
    assert [edit["newText"] for edit in editor.about(file, "formatting", options=options)] == [
        RULES
    ]
    editor.type(file, "kind  (")
    assert editor.about(file, "formatting", options=options) == []


@pytest.mark.parametrize(("manifest", "codes"), [("", []), ("format = ", ["bad-pack"])])
def test_syntax_is_checked_without_a_sound_pack(editor, tmp_path, manifest, codes):
    if manifest:
        (tmp_path / "pack.toml").write_text(manifest)
    editor.open(file := tmp_path / "a.rules", "kind (")
    assert [error["code"] for error in editor.errors(file, 0)] == [*codes, "unclosed"]
    assert editor.at(file, "kind (", "ki", "hover") is None
    editor.send("textDocument/didClose", textDocument={"uri": file.as_uri()})
