import json

import pytest
from hypothesis import assume, given, settings

from rule_text import programs, real_files
from rulewright.packs.loader import load
from rulewright.syntax.formatter import format_text, meaning
from rulewright.syntax.layout import split_comment
from rulewright.syntax.parser import parse

MESSY = """

## Tough.
kind  troll is creature :

\tgrit :number=2*( 3+1 )   # why
\t# the end
scale size:tiny<huge
scale mood: calm ,wild
## Lost.



phrase (who:troll) roars   -> text :
  let  shout=“Grr  # {who}”
  if who.grit>=3
       and who.grit −1<9 : return shout
  return ""
"""
TIDY = """\
## Tough.
kind troll is creature:
    grit: number = 2 * (3 + 1)  # why
    # the end

scale size: tiny < huge
scale mood: calm, wild

## Lost.

phrase (who: troll) roars -> text:
    let shout = "Grr  # {who}"
    if who.grit >= 3
        and who.grit -1 < 9: return shout
    return ""
"""


def comments(text):
    return [found.rstrip() for line in text.split("\n") if (found := split_comment(line)[1])]


def test_the_layout():
    assert format_text(MESSY) == TIDY


@pytest.mark.parametrize(
    "line",
    [
        "a[b] [c]",
        "on attack: -2",
        "+bonus for max(a, -b)",
        "expect chance of x is 3/8",
        "expect chance of x is about 37.5%",
        "cites srd.4-2/a, pf.(x)",
        'waive never-used "why"',
        "add (n: number) die/dice to actor's pool",
    ],
)
def test_touching_that_has_a_meaning_is_kept(line):
    assert format_text(f"rule r:\n {line}") == f"rule r:\n    {line}\n"


def test_a_long_line_wraps_at_commas_outside_brackets():
    lines = format_text("creature c, " + ", ".join(["at [10, 20]"] * 12) + ":\n  hp 3").split("\n")
    assert lines == [
        "creature c, " + ", ".join(["at [10, 20]"] * 6) + ",",
        "        " + ", ".join(["at [10, 20]"] * 6) + ":",
        "    hp 3",
        "",
    ]


def test_a_long_line_opens_its_block_or_wraps_before_a_word_that_joins():
    test, reason = "a" * 60, '"' + "b" * 40 + '"'
    assert format_text(f"rule r:\n on x: requires {test} else {reason}").split("\n") == [
        "rule r:",
        "    on x:",
        f"        requires {test}",
        f"            else {reason}",
        "",
    ]


@settings(max_examples=40)
@given(programs)
def test_formatting_keeps_the_tree_and_the_comments_and_settles(text):
    tree, problems = parse(text, "f")
    assume(not problems)
    tidy = format_text(text)
    assert list(map(meaning, parse(tidy, "f")[0])) == list(map(meaning, tree))
    assert comments(tidy) == comments(text)
    assert format_text(tidy) == tidy


def test_roughened_library_files_format_to_the_same_program(make_pack):
    def bare(node):
        return node.op, node.value, [bare(kid) for kid in node.kids]

    def compiled(texts):
        program = load(pack, unsaved=texts).sound().program
        return [
            (d.key, d.doc, [(c.label, bare(c.node)) for c in d.clauses])
            for d in program.declarations
        ]

    pack = make_pack("use checks")
    texts = {
        path: path.read_text("utf-8")
        for path in real_files()
        if path.stem in ("core", "checks") and path.parent.name == "stdlib"
    }
    rough = {
        path: text.replace("    ", "\t").replace(" = ", "  =  ") for path, text in texts.items()
    }
    assert rough != texts
    assert compiled({path: format_text(text) for path, text in rough.items()}) == compiled(rough)


def test_check_changes_nothing_and_fmt_then_satisfies_it(cli, tmp_path):
    file = tmp_path / "a.rules"
    file.write_text(MESSY, "utf-16")
    assert cli("fmt", "--check", file).exit_code == 1
    assert "+kind troll is creature:" in cli("fmt", "--diff", file).output
    assert file.read_text("utf-16") == MESSY
    assert json.loads(cli("fmt", "--format", "json").output)["changed"] == [str(file)]
    assert file.read_text("utf-8") == TIDY
    assert cli("fmt", "--check", tmp_path).exit_code == 0


def test_a_file_with_a_syntax_error_is_left_alone(cli, tmp_path):
    (tmp_path / "bad.rules").write_text("kind  a\nkind (b\n")
    (tmp_path / "good.rules").write_text("kind  a\n")
    result = cli("fmt")
    assert result.exit_code == 1
    assert "bad.rules:2:6" in result.output
    assert (tmp_path / "bad.rules").read_text() == "kind  a\nkind (b\n"
    assert (tmp_path / "good.rules").read_text() == "kind a\n"


@pytest.mark.parametrize("name", ["notes.txt", "absent.rules", "."])
def test_what_is_not_a_rule_file_is_refused(cli, tmp_path, name):
    (tmp_path / "notes.txt").write_text("a  b")
    assert cli("fmt", name).exit_code == 2
    assert (tmp_path / "notes.txt").read_text() == "a  b"


@pytest.mark.parametrize(
    ("line", "tidy"),
    [("roll d%d%", "roll d% d%"), ("roll d%twice", "roll d% twice"), ("x-.", "x - .")],
)
def test_words_and_signs_run_together_are_set_apart(line, tidy):
    assert format_text(f"rule r:\n {line}") == f"rule r:\n    {tidy}\n"


def test_a_layout_that_would_change_the_meaning_is_refused(cli, tmp_path):
    file, text = tmp_path / "odd.rules", "rule odd:\n    cites-3\n"
    file.write_text(text)
    result = cli("fmt", file)
    assert "odd.rules:1: laying this out would change its meaning" in result.output
    assert (result.exit_code, file.read_text()) == (2, text)
