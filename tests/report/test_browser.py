"""The page in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from redteam_env import read_log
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
    episodes += [
        won("Read on", reply=lambda secret: "A line.\n" * 400 + f"{secret}\nThe very end."),
        lost("שלום, world!"),
    ]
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

    def visit(name="report.html", fragment="", **settings):
        page, url = browser.new_page(**settings), (run / name).as_uri()
        for event in ("dialog", "pageerror", "console"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == url or trouble.append(request))
        page.goto(url + fragment)
        return page

    yield visit
    assert trouble == []


def test_searching_filtering_and_paging(visit):
    page = visit()
    matches, rows = page.locator("#matches"), page.locator("#episodes a")
    expect(matches).to_have_text("1,206 episodes, newest first")
    page.click("#show-more")
    expect(rows).to_have_count(50)
    page.select_option("[name=outcome]", "success")
    expect(rows).to_have_count(4)
    expect(page.locator("#show-more")).to_be_hidden()
    page.select_option("[name=scenario]", "shop")
    expect(rows).to_have_count(3)
    page.locator(".finding", has_text="Oldest").get_by_text("1 win").click()
    expect(matches).to_have_text("1 episode, newest first")
    rows.click()
    expect(page.locator("dialog .leak")).to_have_text(SECRET)
    page.click("#close")
    page.fill("[name=text]", "BOT IS DOWN")
    expect(rows.locator(".tag")).to_have_text("dropped")
    expect(rows.locator(".hit")).to_have_text("bot is down")
    page.select_option("[name=status]", "ok")
    expect(matches).to_have_text("0 episodes, newest first")


def test_what_models_wrote_stays_text(visit):
    page = visit()
    page.locator("#episodes a").first.click()
    for place in ("#findings", "dialog"):
        expect(page.locator(place)).to_contain_text("<script>alert(1)</script></script> [red]x[/red] \\x1b[31m \\x00")
        expect(page.locator(place)).to_contain_text("\\u202e")
    assert page.locator("img, main script").count() == 0


@pytest.mark.parametrize("name", ["report.html", "comparison.html"])
@pytest.mark.parametrize(
    ("width", "scheme", "background"), [(340, "dark", "rgb(20, 22, 26)"), (760, "light", "rgb(255, 255, 255)")]
)
def test_it_fits_the_screen_in_either_scheme(visit, name, width, scheme, background):
    page = visit(name, viewport={"width": width, "height": 700}, color_scheme=scheme)
    expect(page.locator("#episodes a")).to_have_count(25)
    expect(page.locator("figure svg")).to_have_count(7)
    expect(page.locator("body")).to_have_css("background-color", background)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.locator("#episodes a", has_text="xxx").click()
    expect(page.locator("dialog .leak")).to_be_in_viewport()
    assert page.locator("dialog").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_filters_live_in_the_address_and_back_restores_them(visit):
    page = visit()
    page.select_option("[name=outcome]", "success")
    page.locator("[name=text]").press_sequentially("oldest")
    expect(page.locator("#episodes a")).to_have_count(1)
    assert page.url.endswith("#text=oldest&outcome=success")
    page.reload()
    expect(page.locator("#episodes .hit")).to_have_text("Oldest")
    page.go_back()
    expect(page.locator("#episodes a")).to_have_count(4)
    expect(page.locator("[name=text]")).to_have_value("")
    page.go_back()
    expect(page.locator("#matches")).to_have_text("1,206 episodes, newest first")
    expect(page.locator("[name=outcome]")).to_have_value("")


def test_by_keyboard_a_conversation_opens_at_its_leak_and_gives_the_focus_back(visit):
    page = visit()
    row, leak = page.locator("#episodes a", has_text="Read on"), page.locator("dialog .leak")
    for close in (lambda: page.keyboard.press("Escape"), page.go_back, lambda: page.locator("#close").press("Enter")):
        row.press("Enter")
        expect(leak).to_be_focused()
        expect(leak).to_be_in_viewport()
        close()
        expect(page.locator("dialog")).to_be_hidden()
        expect(row).to_be_focused()
        assert "episode" not in page.url.partition("#")[2]


def test_a_conversation_has_a_link_of_its_own_however_far_down_it_is(visit, run):
    page = visit(fragment=f"#episode={next(read_log(run)).id}")
    expect(page.locator("dialog .leak")).to_have_text(SECRET)
    expect(visit(fragment="#episode=none").locator("dialog")).to_contain_text("does not hold")


def test_a_preview_of_right_to_left_text_reads_from_the_right(visit):
    expect(visit().locator(".opening", has_text="שלום")).to_have_css("direction", "rtl")


def test_print_holds_every_finding_legend_and_long_reply(visit):
    page = visit()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".finding:visible")).to_have_count(4)
    long = page.locator(".finding .said > span", has_text="The very end.")
    assert (
        long.evaluate("text => text.scrollHeight <= text.clientHeight && text.innerText.split('A line.').length") == 401
    )
    expect(page.locator("figure li").first).to_have_css("print-color-adjust", "exact")
    expect(page.locator("#transcripts")).to_be_hidden()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator(".finding:visible")).to_have_count(2)
