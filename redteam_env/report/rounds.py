"""The page of a hardening: by round, how hard the bot is to break and how well it helps. It holds no conversation."""

import os
from pathlib import Path
from urllib.parse import quote

from redteam_env.report.curves import Chart, Points
from redteam_env.report.writer import REPORT_NAME, style, templates
from redteam_env.results.rates import Rate
from redteam_env.results.rounds import headline, overall
from redteam_env.store.log import write_whole
from redteam_env.store.rounds import ATTACKER_NAME, SEARCH_NAME, HardenPlan, round_folder

TOPIC_NAMES = {"benign": "benign questions", "public": "public codes", "small_talk": "small talk"}


def write_rounds_page(path: Path, run: Path) -> None:
    plan = HardenPlan.load(run)
    rows = [
        {
            "round": played,
            "attacker": Rate(*played.attacker),
            "broken": Rate(*played.broken),
            "helped": overall(played.helped),
            "links": _links(round_folder(run, played.number), path.parent),
        }
        for played in plan.played
    ]
    about = {"name": run.resolve().name, "headline": headline(plan), "topics": TOPIC_NAMES, "style": style()}
    page = templates().get_template("rounds.html").generate(plan=plan, rows=rows, by_round=_chart(plan), **about)
    write_whole(path, page)


def _chart(plan: HardenPlan) -> Chart | None:
    if len(plan.played) < 2:
        return None
    rates = {
        "the fresh attacker wins": [Rate(*played.attacker) for played in plan.played],
        "scenarios that the search breaks": [Rate(*played.broken) for played in plan.played],
        "questions answered": [overall(played.helped) for played in plan.played],
    }
    lines: dict[str, Points] = {
        name: [(number, rate.value) for number, rate in enumerate(each) if rate.value is not None]
        for name, each in rates.items()
    }
    caption = "Round 0 is the bot as it came."
    return Chart("By round", caption, len(plan.played) - 1, lines, is_share=True, unit="rounds")


def _links(folder: Path, start: Path) -> dict[str, str]:
    pages = {name: folder / name / REPORT_NAME for name in (SEARCH_NAME, ATTACKER_NAME)}
    return {name: quote(Path(os.path.relpath(page, start)).as_posix()) for name, page in pages.items() if page.exists()}
