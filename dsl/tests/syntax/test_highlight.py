import json
import re
import tomllib
from importlib.metadata import EntryPoint

import pytest
from pygments.token import Error, Keyword, Name, Number, String
from textx import TextXSyntaxError

from rulewright.packs.manifest import BUNDLE
from rulewright.syntax import highlight

EXTENSION = BUNDLE / "dsl/editors/vscode"
CORE = BUNDLE / "stdlib/core.rules"


def registered(group):
    project = tomllib.loads((BUNDLE / "pyproject.toml").read_text("utf-8"))["project"]
    return EntryPoint("rulewright", project["entry-points"][group]["rulewright"], group).load()


def test_the_lexer_tells_the_parts_of_a_rule_apart():
    text = '## Ouch.\nrule sting:\n    cites a.b-1\n    on hit when x.on: note "{x} #" + 2d6kh1\n'
    tokens = set(registered("pygments.lexers")().get_tokens(text))
    assert tokens >= {
        (String.Doc, "## Ouch."),
        (Name.Function, "sting"),
        (Name.Label, "a.b-1"),
        (Keyword, "on"),
        (Name.Attribute, "on"),
        (String.Interpol, "{x}"),
        (String, " #"),
        (Number.Other, "2d6kh1"),
    }


def test_the_lexer_loses_nothing():
    text = CORE.read_text("utf-8") + 'note "never closed\n€\n'
    tokens = list(highlight.RulewrightLexer().get_tokens(text))
    assert "".join(value for _, value in tokens) == text
    assert Error not in dict(tokens)


def test_the_textmate_grammar_has_the_lexers_words():
    package = json.loads((EXTENSION / "package.json").read_text("utf-8"))
    (listed,) = package["contributes"]["grammars"]
    grammar = json.loads((EXTENSION / listed["path"]).read_text("utf-8"))
    assert grammar["scopeName"] == listed["scopeName"]
    patterns = [
        re.compile(rule.get("match") or rule["begin"]).pattern for rule in grammar["patterns"]
    ]
    assert highlight.DICE in patterns
    for group in ("VERBS", "STATEMENTS", "KEYWORDS", "OPERATORS", "CONSTANTS", "TYPES"):
        assert any("|".join(getattr(highlight, group)) in pattern for pattern in patterns)


def test_textx_reads_rule_files_and_places_their_errors(tmp_path):
    metamodel = registered("textx_languages").metamodel()
    (file := tmp_path / "a.rules").write_text("kind a:\n    hp: number\n\nkind b\n")
    assert [line.terms[1].text for line in metamodel.model_from_file(str(file)).lines] == ["a", "b"]
    file.write_text("kind a\nkind (b\n")
    with pytest.raises(TextXSyntaxError, match=r"2:6: This `\(` is never closed"):
        metamodel.model_from_file(str(file))
