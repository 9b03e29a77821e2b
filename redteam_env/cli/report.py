"""`redteam report`."""

import itertools
import json
from pathlib import Path

from redteam_env.analysis.table import csv_lines, rows
from redteam_env.cli.figures import show_comparison, show_digest, show_paths
from redteam_env.cli.terminal import make_console
from redteam_env.report.comparison import Comparison
from redteam_env.report.digest import Digest, redactor_for
from redteam_env.report.writer import REPORT_NAME, write_page
from redteam_env.runs.log import check_may_replace, read_log, write_whole


def run(first: Path, second: Path | None, out: Path | None, csv: Path | None, *, redact: bool, as_json: bool) -> None:
    check_may_replace(csv, ".csv")
    with make_console(stderr=True).status("Reading the log"):
        redactor = redactor_for(*filter(None, [second, first])) if redact else None
        digest = Digest(second or first, redactor=redactor)
        comparison = Comparison(Digest(first, transcripts=False), digest) if second else None
        page = out or digest.log.parent
        if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
            page /= "comparison.html" if comparison else REPORT_NAME
            if redact and page.parent.resolve() == digest.log.parent.resolve():  # The full page stays.
                page = page.with_suffix(".redacted.html")
        write_page(page, digest, comparison)
        if csv:
            episodes = itertools.islice(read_log(digest.log), digest.board.episodes)  # The run may have gone on since.
            write_whole(csv, csv_lines(rows(episodes, redactor)), private=not redact)
    if as_json:
        result = digest.figures() | {"report": str(page), "findings": digest.findings_as_json()}
        print(json.dumps(result | ({"comparison": comparison.as_json()} if comparison else {})))
        return
    console = make_console()
    show_digest(console, digest)
    if comparison:
        show_comparison(console, comparison)
    show_paths(console, Report=page, CSV=csv)
