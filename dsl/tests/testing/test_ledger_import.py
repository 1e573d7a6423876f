import json

import pytest

from rulewright.packs.ledger import rows_of
from rulewright.packs.manifest import find_pack

OUTLINE = """# House rules
## Combat
### Flanking
- Two allies on opposite sides of a foe each gain a bonus
- [x] A prone ally does not help with flanking at all
- **HR-7**: Large creatures flank from any square
"""


@pytest.fixture
def bring(make_pack, cli, tmp_path):
    folder = make_pack()

    def run(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return cli("ledger", folder, name, "--format", "json")

    run.rows = lambda: [row[:5] for row in rows_of([find_pack(folder)])]
    return run


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'id,section,text\nr.1,Épée,"Cuts, twice"\n', "utf-8"),
        (
            "a.csv",
            "sep=;\r\nMy list;;\r\n;;\r\n ID ;Section;Text\r\nr.1;Épée;Cuts\r\n;;\r\n",
            "utf-8-sig",
        ),
        ("a.txt", 'Section\tID\tText\nÉpée\tr.1\t"Cuts\ntwice"\n', "utf-16"),
        ("a.tsv", 'id\tsection\ttext\nr.1\tÉpée\t"Cuts twice\n', "utf-8-sig"),
        ("a.csv", "```csv\nid,section\n\x1b[32mr.1\x1b[0m,Épée\0\n```\n", "utf-8"),
        ("a.md", "### Épée\n\n| ID | Rule |\n|---|---|\n| `r.1` | Cuts |\n", "utf-8"),
    ],
)
def test_lists_as_people_save_them(bring, name, text, encoding):
    assert bring(name, text, encoding).exit_code == 0
    assert bring.rows() == [("r.1", "", "", "Épée", "")]


def test_importing_again_keeps_ids(bring):
    bring("house.md", OUTLINE)
    assert bring.rows()[0] == ("house.flanking.1", "House rules", "Combat", "Flanking", "")
    edited = OUTLINE.replace("- Two allies", "- Nobody flanks a swarm\n- Two friends")
    edited = edited.replace("- [x] A prone ally does not help with flanking at all\n", "")
    report = json.loads(bring("house.md", edited).stdout)
    assert [r["id"] for r in report["rows"]] == ["house.flanking.3", "house.flanking.1", "HR-7"]
    assert (report["added"], report["left_over"]) == (["house.flanking.3"], ["house.flanking.2"])
    moved = json.loads(bring("house.md", edited.replace("Flanking", "Tactics")).stdout)
    assert [r["id"] for r in moved["rows"]] == ["house.flanking.3", "house.flanking.1", "HR-7"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id,text\nr.1,a\nr.1,b\n", "a.csv:3: `r.1` is also on line 2"),
        ("id,text\nr 1,a\n", "a.csv:2: `r 1` cannot be an id"),
        ('id,text\nr.1,"a\nr.2,b\n', "a.csv:2: a quote"),
        ("r.1,a\n", "header row"),
        ("", "header row"),
    ],
)
def test_a_bad_list_writes_nothing(bring, text, words):
    result = bring("a.csv", text)
    assert (result.exit_code, bring.rows()) == (2, [])
    assert words in result.stderr
