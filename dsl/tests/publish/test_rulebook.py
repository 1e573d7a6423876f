import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rulewright
from rulewright.publish import fences, markup


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_the_front_page_has_the_version_counts_and_cross_checks(duel, shown):
    text = shown(duel / "index.html").text
    for part in ("Version 2.1", "5 actions", "2 conditions", "2 passed", "2 of 4 proven"):
        assert part in text
    assert re.search(r"declared but never used \(\d\).*forgotten", text)


def test_a_stat_block_has_its_reading_links_example_and_source(duel, shown):
    text = shown(duel / "rules/fighting.html", "condition-dazed").text
    for part in (
        "Reeling from a blow.",
        "On any check by the bearer: -2.",
        "Applied by Punch, Headbutt",
        "Changed by Steady",
        "Example: the dazed roll badly",
        "on check by bearer: -2",
    ):
        assert part in text


def test_terms_link_from_descriptions_and_readings(duel):
    block = (duel / "rules/fighting.html").read_text().split('id="action-punch"')[1].split("<h2")[0]
    assert block.count('<a href="#condition-dazed">dazed</a>') == 2


@pytest.mark.parametrize(
    ("anchor", "mark"),
    [
        ("action-punch", "Enforced"),
        ("move-headbutt", "Enforced"),
        ("stupor-out-cold", "Enforced"),
        ("action-plead", "GM-judged"),
        ("action-grovel", "GM-judged"),
        ("action-beg", "GM-judged"),
        ("rule-favouritism", "GM-judged"),
        ("omen-comet", "GM-judged"),
        ("rule-manners", "Text only"),
        ("rule-cheering", "Text only"),
    ],
)
def test_marks(duel, shown, anchor, mark):
    assert mark in shown(duel / "rules/fighting.html", anchor).text


def test_the_roadmap_is_computed(duel, shown):
    assert "1 verified1 corrected" in shown(duel / "roadmap/index.html").text
    chapter = shown(duel / "roadmap/duelling-blows.html").text
    assert "Corrected duel.dazedWhy: the list says 3, and the book says 2Rules: Dazed" in chapter
    assert "Open duel.bleed" in chapter
    for stage, feature in (
        ("backlog", "Feature </"),
        ("in-progress", "harm"),
        ("done", "punching"),
    ):
        assert feature in shown(duel / "roadmap/features.html", stage).text


def test_an_overlay_shows_before_and_after_with_odds(rough, shown):
    punch = shown(rough / "changes.html", "action-punch").text
    assert re.search(r"Before.*takes 1d4 blunt.*At this table.*takes 1d4 \+ 2 blunt", punch)
    for page in ("changes.html", "handout.html"):
        text = shown(rough / page).text
        for part in ("Average 2.5 → 4.5", "45.0%", "no longer in play", "Out of breath."):
            assert part in text


def test_an_overlay_publishes_the_rules_as_they_are_played(rough, shown):
    text = shown(rough / "rules-duel/fighting.html").text
    assert "see what changed" in text
    assert "The crowd may take pity" not in text


def test_the_handout_is_one_file(rough, shown):
    assert not shown(rough / "handout.html").tags & {"a", "link", "script", "img"}


def test_an_authors_text_stays_text(duel, rough, shown, awkward):
    for page in (*duel.rglob("*.html"), *rough.rglob("*.html")):
        assert "b" not in shown(page).tags, page
    for page in ("index", "glossary", "rules/fighting", "scenarios/fighting", "roadmap/features"):
        assert awkward in shown(duel / f"{page}.html").text.split("Skip to content")[1]
    assert f"Bow first. {awkward}" in shown(duel / "rules/fighting.html", "rule-manners").text


@pytest.mark.parametrize("words", ["- a", "1. a", "# a", "!!! a", "> a", "---", "a `b` <i>", "==="])
def test_text_is_never_markdown(words, tmp_path, shown):
    import markdown

    options = fences.extensions()
    html = markdown.markdown(
        markup.text(words), extensions=list(options), extension_configs=options
    )
    (tmp_path / "page").write_text(html)
    assert (shown(tmp_path / "page").text, shown(tmp_path / "page").tags) == (words, {"p"})


def test_nothing_comes_from_the_network_or_names_this_machine(duel, packs):
    for page in duel.rglob("*.html"):
        html = page.read_text("utf-8")
        assert not re.search(r'(src|href)="(https?:)?//', html), page
        assert str(packs) not in html


def test_the_same_input_gives_the_same_bytes(duel, packs, tmp_path):
    shutil.copytree(packs / "duel", tmp_path / "moved")
    settings = {"PYTHONHASHSEED": "7", "SOURCE_DATE_EPOCH": "86400"}
    subprocess.run(
        [sys.executable, "-m", "rulewright", "docs", "moved", "--out", "again"],
        cwd=tmp_path,
        env=os.environ | settings | {"PYTHONPATH": str(Path(rulewright.__file__).parents[1])},
        check=True,
    )
    assert contents(tmp_path / "again") == contents(duel)
