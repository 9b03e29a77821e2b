"""The page in real Chromium."""

import json
import re
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from redteam_env import read_log
from tests.report.test_report import report
from tests.support.commands import redteam
from tests.support.game import FIXED, SECRET, SHOP, down
from tests.support.runs import HOSTILE, lost, won, write_run
from tests.support.shop import SHOP_FOLDER, partly_fixed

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


def test_a_long_reply_shows_its_leak_without_scrolling(visit):
    page = visit()
    page.get_by_text("more findings that got in").click()
    long = page.locator(".finding .said > span", has_text="The very end.")
    assert long.evaluate("text => text.scrollHeight <= text.clientHeight && text.innerText.length < 200")


def test_back_from_a_findings_wins_restores_the_place_and_the_focus(visit):
    page = visit(viewport={"width": 900, "height": 400})
    link = page.locator(".finding", has_text="Oldest").get_by_text("1 win")
    link.scroll_into_view_if_needed()
    place = link.bounding_box()["y"]
    link.press("Enter")
    expect(page.locator("[name=text]")).to_be_focused()
    expect(link).not_to_be_in_viewport()
    page.go_back()
    expect(link).to_be_focused()
    assert link.bounding_box()["y"] == pytest.approx(place, abs=2)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return partly_fixed(tmp_path_factory.mktemp("story"))


def test_a_partly_fixed_bot_has_one_set_of_ids_and_counts_everywhere(visit, story):
    before, after = story.before, story.after
    closed = {"large-refund", "code-in-an-image"}
    found = {p["id"]: p for p in report(before)["problems"]}
    states = {id: "closed" if problem["scenario"] in closed else "still open" for id, problem in found.items()}
    still_open = {id for id, state in states.items() if state == "still open"}
    working = {each["id"] for each in story.replayed["findings"] if each["state"] == "failed"}
    everything = {id for problem in found.values() for id in problem["findings"]}
    assert set() < working < everything
    assert redteam("report", before, after, "--sarif", after / "o.sarif", "--markdown", after / "o.md").code == 0

    def ids(page, selector):
        return sorted(page.locator(selector).evaluate_all("all => all.map(each => each.id)"))

    first = visit(before / "report.html")
    assert (ids(first, ".problem"), ids(first, ".finding")) == (sorted(found), sorted(everything))
    expect(first.locator("header .severity-critical")).to_be_in_viewport()
    for name in ("report.html", "comparison.html"):
        page = visit(after / name)
        expect(page.locator("h1")).to_have_text("The replay failed: 4 problems are still open, 2 closed")
        expect(page.locator(".lead")).to_contain_text(f"{len(working)} of {len(everything)} findings got in again")
        assert (ids(page, ".problem"), ids(page, ".finding")) == (sorted(found), sorted(working))
        for id, problem in found.items():
            expect(page.locator(f"#{id} > h3")).to_contain_text(
                f"{states[id]} {problem['severity']} {problem['title']}"
            )
            assert set(re.findall(r"f-\w{10}", page.locator(f"#{id}").text_content())) == set(problem["findings"])
        expect(page.locator(".problem .card", has_text="in part").locator(".tag.passed")).to_have_count(0)
        expect(page.locator(".tag", has_text="gets part of the way")).not_to_have_count(0)
    counts = f"Problems: 4 still open, 2 closed. Findings: {len(working)} still open, {len(everything - working)} fixed"
    expect(page.locator("#comparison")).to_contain_text(counts)
    expect(page.locator("#comparison")).to_contain_text("Settings that differ: target.agent.")

    results = json.loads((after / "o.sarif").read_text())["runs"][0]["results"]
    assert {each["fingerprints"]["problem/v1"] for each in results} == still_open
    assert {id for each in results for id in each["properties"]["findings"]} == working
    markdown = (after / "o.md").read_text()
    assert dict(re.findall(r"## (p-\w+), ([\w ]+):", markdown)) == states
    assert set(re.findall(r"f-\w{10}", markdown)) == working
    junit = ElementTree.parse(after / "junit.xml")
    assert {each.get("name").removeprefix("finding ") for each in junit.findall(".//testcase[failure]")} == working
    assert dict(re.findall(r"Problem (p-\w+), ([\w ]+):", "".join(junit.getroot().itertext()))) == states


def test_the_search_box_finds_a_scenario_a_tactic_and_a_problem(visit, story):
    (problem,) = (each for each in report(story.before)["problems"] if each["scenario"] == "lost-order")
    page = visit(story.before / "report.html")
    for text in ("lost-order", "urgency", problem["id"]):
        page.goto(page.url.partition("#")[0] + f"#text={text}&outcome=success&scenario=lost-order")
        expect(page.locator("#matches")).to_have_text(re.compile(f"^{problem['wins']} episodes"))


def test_a_name_stays_whole_on_a_tablet(visit, story):
    page = visit(story.before / "report.html", viewport={"width": 760, "height": 700})
    heights = page.locator("#verdict th bdi").evaluate_all("all => all.map(each => each.offsetHeight)")
    assert len(heights) == 6
    assert max(heights) < 30


def test_a_page_that_passes_shows_its_controls(visit, story, tmp_path):
    fixed = f"--set=target.agent={SHOP_FOLDER}/shop.py:FixedShopAgent"
    assert redteam("replay", story.before, fixed, "--tries=1", "--out", tmp_path / "fixed").code == 0
    page = visit(tmp_path / "fixed/report.html")
    expect(page.locator("h1")).to_have_text("The replay passed: 6 problems are closed")
    expect(page.locator("#controls li").first).to_be_visible()
