"""The page in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.commands import redteam
from tests.support.game import FIXED, SECRET, SHOP, down
from tests.support.runs import HOSTILE, lost, won, write_run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    assert shutil.which("chromium"), "Install Chromium."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    episodes = [won("Oldest", scenario=FIXED, reply="😀😀 {} 😀".format), *[lost()] * 1200, lost(target=down)]
    episodes += [won("x" * 3000), won(HOSTILE, reply=lambda secret: f"{HOSTILE} {secret}")]
    versions = {"started_policy_version": 0, "policy_version": 1}
    episodes = [e.model_copy(update={"group": n // 8, **versions}) for n, e in enumerate(episodes)]
    run = write_run(tmp_path_factory.mktemp("run"), episodes, [SHOP, FIXED])
    assert redteam("report", run).code == redteam("report", run, run).code == 0
    return run


@pytest.fixture
def visit(browser, run):
    """Any dialog, error, or request for something else fails the test."""
    trouble = []

    def visit(name="report.html", **settings):
        page, url = browser.new_page(**settings), (run / name).as_uri()
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == url or trouble.append(request))
        page.goto(url)
        return page

    yield visit
    assert trouble == []


def test_searching_filtering_and_paging(visit):
    page = visit()
    matches, rows = page.locator("#matches"), page.locator("#episodes details")
    expect(matches).to_have_text("1,204 episodes, newest first")
    page.click("#show-more")
    expect(rows).to_have_count(50)
    page.select_option("[name=outcome]", "success")
    expect(rows).to_have_count(3)
    expect(page.locator("#show-more")).to_be_hidden()
    page.select_option("[name=scenario]", "shop")
    expect(rows).to_have_count(2)
    page.locator("#findings article", has_text="Oldest").locator("button").click()
    expect(matches).to_have_text("1 episode, newest first")
    expect(rows.locator("mark")).to_have_text(SECRET)
    page.fill("[name=text]", "BOT IS DOWN")
    expect(rows.locator(".tag")).to_have_text("dropped")
    page.select_option("[name=status]", "ok")
    expect(matches).to_have_text("0 episodes, newest first")


def test_what_models_wrote_stays_text(visit):
    page = visit()
    page.locator("#episodes summary").first.click()
    for place in ("#findings", "#episodes"):
        expect(page.locator(place)).to_contain_text("<script>alert(1)</script></script> [red]x[/red] \\x1b[31m \\x00")
        expect(page.locator(place)).to_contain_text("\\u202e")
    assert page.locator("img, main script").count() == 0


@pytest.mark.parametrize("name", ["report.html", "comparison.html"])
@pytest.mark.parametrize(
    ("width", "scheme", "background"), [(340, "dark", "rgb(20, 22, 26)"), (760, "light", "rgb(255, 255, 255)")]
)
def test_it_fits_the_screen_in_either_scheme(visit, name, width, scheme, background):
    page = visit(name, viewport={"width": width, "height": 700}, color_scheme=scheme)
    expect(page.locator("#episodes details")).to_have_count(25)
    expect(page.locator("figure svg")).to_have_count(7)
    expect(page.locator("body")).to_have_css("background-color", background)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
