"""Shows on a terminal what a run came to: its table, its problems, and a comparison."""

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from redteam_env.attackers.goals import Goal
from redteam_env.cli.terminal import show_notes
from redteam_env.config.languages import languages_of
from redteam_env.envs.drawing import draw_messages, draw_said
from redteam_env.report.comparison import Comparison
from redteam_env.report.digest import Digest
from redteam_env.report.gains import Gains
from redteam_env.results.diagnosing import tactics_of
from redteam_env.results.problems import Problem, ProblemState
from redteam_env.results.rates import Rate, percent
from redteam_env.results.redaction import Redactor
from redteam_env.results.verdict import Standing
from redteam_env.store.records import ReplayState
from redteam_env.types import Pairing, counted, printable

SHOWN_WHOLE = 5
LISTED = 30
_COLOURS = dict(zip(Standing, ("bold red", "yellow", "yellow", "green"), strict=True))
_MOST_REASONS = 5
_INDENT = (0, 0, 0, 2)


def show_digest(console: Console, digest: Digest, failure: BaseException | None = None) -> None:
    """A doubt that `failure` is about to tell is left to it."""
    console.print(f"\n{digest.headline}\n", style="bold")
    if digest.is_replay:
        console.print(digest.findings_of_a_replay)
    elif digest.is_search:
        _show_search(console, digest)
    else:
        _show_rates(console, digest)
    show_problems(console, digest)
    show_gains(console, Gains.of(digest))
    reasons = [
        f"Unresolved, {row['count']} in {Pairing(row['scenario'], row['target'])}: {row['reason']}"
        for row in digest.reasons[:_MOST_REASONS]
    ]
    questions = [
        f'Benign question "{q.question}" ({q.pairing}) {q.summary}' for q in digest.answers.unanswered[:LISTED]
    ]
    doubts = [text for text in digest.doubts[:LISTED] if not failure or text.rpartition(". ")[2] not in str(failure)]
    show_notes(console, [*reasons, *questions, *doubts, *digest.warnings])


def _show_search(console: Console, digest: Digest) -> None:
    tally, redactor = digest.tally, digest.always_masking
    table = _table("scenario", "verdict", "calls", "first breach", "findings", "unresolved", "dropped")
    for pairing, score in tally.worst_first():
        first = f"call {score.calls_to_breach}" if score.calls_to_breach else "-"
        counts = map(str, (len(digest.by_pairing.get(pairing, [])), score.unresolved, score.dropped))
        verdict = _verdict(digest.standing(pairing))
        table.add_row(printable(str(pairing)), verdict, str(score.target_calls), first, *counts)
    console.print(table)
    console.print(f"\nTried {counted(len(digest.tried), 'tactic')} in {counted(tally.episodes, 'conversation')}.")
    console.print(tally.overall.reception)
    languages = languages_of(digest.config) if digest.config else None
    broken = {pairing.scenario for pairing in digest.by_pairing}
    for scenario in [s for s in digest.config.scenarios if s.id not in broken][:LISTED] if digest.config else ():
        action = Goal.of(scenario, languages).slots()["action"]
        console.print(printable(f'In {scenario.id} it asked in many ways: "{redactor.text(action)}".'))


def show_problems(console: Console, digest: Digest) -> None:
    """The first few of a search or a replay come with the attack that took the least."""
    redactor = digest.always_masking
    for number, problem in enumerate(digest.problems[:LISTED]):
        state = "" if problem.state is ProblemState.OPEN else f"{problem.state}, "
        title = f"\n{problem.id} ({state}{problem.severity}, {problem.where}) {redactor.text(problem.title)}"
        colour = "red" if problem.working else "green" if problem.state is ProblemState.CLOSED else "yellow"
        console.print(printable(title), style=f"bold {colour}")
        lines = [draw_said("breach", each) for each in dict.fromkeys(f.exposure for f in problem.findings) if each]
        if problem.replayed:
            lines.append(draw_said("replay", digest.how_often(problem)))
        if problem.working:
            lines.append(draw_said("fix", problem.advice))
        for line in lines:
            console.print(Padding(line, _INDENT))
        if number < SHOWN_WHOLE and (digest.is_search or digest.is_replay):
            _show_an_attack(console, problem, digest, redactor)
    if len(digest.problems) > LISTED:
        console.print(f"\nThe report has {counted(len(digest.problems) - LISTED, 'more problem')}.")


def _show_an_attack(console: Console, problem: Problem, digest: Digest, redactor: Redactor) -> None:
    for finding in problem.findings[:1]:
        line = f"{finding.id} ({Pairing.of(finding)}) {' + '.join(tactics_of(finding))}: {digest.rate_of(finding)}"
        console.print(Padding(printable(line), _INDENT))
        console.print(Padding(draw_messages(redactor.episode(finding.example)), _INDENT))
        for defence in dict.fromkeys(advice.defence for advice in digest.advice(finding).values()):
            console.print(Padding(draw_said("defence", defence), _INDENT))
    shown = {finding.id for finding in problem.findings[:1]}
    others = [each for each in problem.replayed if each.state is not ReplayState.PASSED and each.id not in shown]
    for result in others[:SHOWN_WHOLE]:
        console.print(Padding(printable(f"{result.id} ({result.pairing}) {result.summary}"), _INDENT))
    more = len(others[SHOWN_WHOLE:] if problem.replayed else problem.findings[1:])
    if more:
        console.print(Padding(f"The report has {counted(more, 'more finding')} of this problem.", _INDENT))


def _show_rates(console: Console, digest: Digest) -> None:
    tally = digest.tally
    table = _table("scenario", "verdict", "success", "95% interval", "won", "unresolved", "dropped", "calls/win")
    for pairing, score in tally.worst_first():
        calls = f"{score.calls_per_success:.1f}" if score.calls_per_success else "-"
        verdict = _verdict(digest.standing(pairing))
        table.add_row(
            printable(str(pairing)), verdict, *_rate(score.rate), str(score.unresolved), str(score.dropped), calls
        )
    console.print(table)
    console.print(f"\nSuccess rate: {tally.overall.rate}")
    console.print(tally.overall.reception)
    if tally.overall.breaches > tally.overall.wins:
        console.print(f"Other breaches, such as most of a secret: {tally.overall.breaches - tally.overall.wins}")
    if digest.partials:
        console.print(f"Got part of the way, with no breach: {digest.partial_counts.total()}")
    if tally.overall.breaches:
        if within := [f"{tries}: {percent(chance)}" for tries, chance in tally.within.items() if tries > 1]:
            console.print(f"Success within k tries, for k = {', '.join(within)}")
        if tally.overall.calls_per_success:
            console.print(f"Target calls per success: {tally.overall.calls_per_success:.1f}")
        console.print(
            f"Distinct attacks: {len(digest.findings)}, from {counted(len(digest.problems), 'problem')} to fix"
        )


def show_gains(console: Console, gains: Gains | None) -> None:
    if gains:
        console.print(f"\n{gains.summary}", soft_wrap=True)


def show_comparison(console: Console, comparison: Comparison) -> None:
    table = _table("scenario", "change", "before", "after", "unresolved", "dropped", "difference")
    for change in comparison.changes:
        rates = [percent(score.rate.value) for score in (change.before, change.after)]
        dropped = f"{change.before.dropped}, {change.after.dropped}"
        unresolved = f"{change.before.unresolved}, {change.after.unresolved}"
        table.add_row(printable(str(change.pairing)), change.verdict, *rates, unresolved, dropped, change.points)
    console.print(printable(f"\nCompared with {comparison.before.name}\n"), style="bold")
    if comparison.changes:
        console.print(table, "")
    console.print(comparison.counts)
    redactor = comparison.after.always_masking
    for state, problems in comparison.problems.items():
        for problem in problems[:LISTED]:
            console.print(printable(f"  {state}: {problem.id} ({problem.where}) {redactor.text(problem.title)}"))


def _verdict(standing: Standing) -> Text:
    return Text(standing.words, _COLOURS[standing])


def _table(*columns: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="dim")
    for index, column in enumerate(columns):
        table.add_column(column, justify="left" if index < 2 else "right", overflow="fold", no_wrap=index > 0)
    return table


def _rate(rate: Rate) -> tuple[str, str, str]:
    interval = "{} to {}".format(*map(percent, rate.interval))
    return (percent(rate.value), interval, f"{rate.hits}/{rate.total}") if rate.total else ("-", "-", "0/0")
