"""The site in real Chromium, opened from disk with no network."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


def test_search_for_a_condition_follow_a_link_and_open_the_roadmap_to_a_scenario(browser, duel):
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", errors.append)
    page.goto((duel / "index.html").as_uri())
    page.get_by_placeholder("Search").press_sequentially("dazed")
    page.locator('.md-search-result__link[href*="#condition-dazed"]').click()
    expect(page.locator("#condition-dazed")).to_be_in_viewport()

    page.locator(".rw-links", has_text="Applied by").get_by_role("link", name="Punch").click()
    expect(page).to_have_url(re.compile("#action-punch$"))

    page.locator(".md-nav--primary").get_by_role("link", name="Roadmap").click()
    page.get_by_text("2 of 3 proven, in 1 chapter").click()
    page.get_by_role("link", name="Blows").click()
    page.locator("summary", has_text="Fists").click()
    page.get_by_role("link", name="a punch hurts").click()
    expect(page.get_by_text("bob's hp: 10 → 7")).to_be_visible()
    assert errors == []


def test_a_link_to_a_requirement_opens_its_section(browser, duel):
    page = browser.new_page(offline=True)
    page.goto((duel / "rules/fighting.html").as_uri())
    page.get_by_role("link", name="duel.dazed").click()
    expect(page.get_by_text("the book says 2")).to_be_visible()


def test_nothing_runs_off_the_side_of_a_phone(browser, duel, rough):
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    for file in (duel / "roadmap/features.html", rough / "changes.html", rough / "handout.html"):
        page.goto(file.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file
