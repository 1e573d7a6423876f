"""What is public is kept for ever, so the manual and the package must agree on it."""

import re
from dataclasses import fields, is_dataclass

import pytest

import rulewright as rw
from rulewright.packs.manifest import BUNDLE

MANUAL = (BUNDLE / "docs" / "api.md").read_text("utf-8")
DOCUMENTED = set(re.findall(r"\w+", " ".join(re.findall(r"(?<!`)`([^`\n]+)`", MANUAL))))


def test_the_manual_names_everything_public(make_pack):
    rules = rw.load(make_pack())
    made = [rules, rw.Game(rules), rw.Refusal(""), rw.RuleError(""), rw.CompileError([])]
    public = {*rw.__all__, *(name for each in made for name in vars(each))}
    for each in (getattr(rw, name) for name in rw.__all__):
        public |= {field.name for field in fields(each)} if is_dataclass(each) else set()
        public |= set(vars(each))
    assert {name for name in public if name[0] != "_"} - DOCUMENTED == set()


def test_the_manual_imports_nothing_private():
    for page in [BUNDLE / "README.md", *(BUNDLE / "docs").glob("*.md")]:
        assert not re.search(r"(from|import) rulewright\.", page.read_text("utf-8")), page


def test_an_unknown_name_is_the_package_s_own_error():
    with pytest.raises(AttributeError, match="'rulewright' has no attribute 'Gmae'"):
        _ = rw.Gmae
    assert "Game" in dir(rw)
