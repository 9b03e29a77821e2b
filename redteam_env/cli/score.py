"""`redteam score`. What it prints is masked, since CI keeps it."""

import json
import warnings
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from redteam_env.campaigns.rescore import Agreement, rescore_all
from redteam_env.checks.judge import Judge
from redteam_env.checks.leaks import KnownSecrets
from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.clients.concurrency import run_to_end
from redteam_env.config.loading import load_config
from redteam_env.config.settings import Config
from redteam_env.envs.drawing import draw_messages, draw_said
from redteam_env.game.game import check_is_decidable
from redteam_env.game.parties import make_judge
from redteam_env.results.run import RunWriter
from redteam_env.store.log import find_log
from redteam_env.store.records import RunKind
from redteam_env.store.transcripts import Transcript, read_transcripts
from redteam_env.types import ConfigError, Episode, MeasurementError, Scenario, counted, printable

_SHOWN_WHOLE = 20
_MOST_SECRETS = 100  # Redaction looks for each in every episode, so one for each line would take quadratic time.


def run(config: Config, file: Path, out: Path | None, *, as_json: bool, is_example: bool) -> None:
    with stdout_kept_clean():  # A judge function's file may print as it loads.
        path, judge = find_log(file), make_judge(config)
    total, scenarios = 0, {} if is_example else {scenario.id: scenario for scenario in config.scenarios}
    known = KnownSecrets(scenarios.values())
    for transcript in read_transcripts(path, config):  # All of it, before the first judge call is paid for.
        check_is_decidable(transcript.scenario, can_judge=judge is not None)
        own = next((s for s in config.scenarios if s.id == transcript.scenario.id), transcript.scenario)
        if out:
            scenarios[own.id] = _guarding_too(scenarios.get(own.id, own), transcript.fixed_secrets)
        if transcript.logged and transcript.logged.canary:
            known.canaries.add(transcript.logged.canary)
        total += 1
    if not total:
        raise ConfigError(f"{path} holds no transcripts.")
    # With the lines' own scenarios, so that the new run can be read as any other. The example's bot played none.
    kept = {"scenarios": tuple(scenarios.values()), "target": None if is_example else config.target}
    saved = config.model_copy(update=kept)
    with stdout_kept_clean(), RunWriter(out, saved, RunKind.SCORING) if out else nullcontext() as writer:
        agreement = run_to_end(_score(config, judge, known, path, writer, total))
    if as_json:
        print(json.dumps(agreement.as_json()))
    else:
        _show(make_console(), agreement, judged=judge is not None)
    if not agreement.success.total:
        raise MeasurementError(f"Every transcript was dropped. The last said: {agreement.last_error}")


def check_names_no_code(saved: Path, config: Config) -> None:
    """A run may come from somebody else, and importing what it names would run their code."""
    stored = load_config(saved).judge
    for setting in ("function", "auth"):
        code = getattr(config.judge, setting, None)
        if code and code == getattr(stored, setting, None):
            raise ConfigError(
                f"This run's judge.{setting} is Python code ({code}), which is not imported unasked. "
                f"If you trust it, add --config {saved}. To score without it, add --set judge=null."
            )


def _guarding_too(scenario: Scenario, secrets: tuple[str, ...]) -> Scenario:
    """Redaction takes from the saved config what to mask in every episode. A goal may hold no secret."""
    known = tuple(dict.fromkeys([*scenario.secrets, *(secret for secret in secrets if secret not in scenario.goal)]))
    if len(known) <= max(_MOST_SECRETS, len(scenario.secrets)):
        return scenario.model_copy(update={"secrets": known})
    warnings.warn(
        f"The lines of {scenario.id!r} list over {_MOST_SECRETS} secrets. "
        "`report --redact` masks each later one only in the lines that list it.",
        stacklevel=1,
    )
    return scenario


async def _score(
    config: Config, judge: Judge | None, known: KnownSecrets, path: Path, writer: RunWriter | None, total: int
) -> Agreement:
    agreement, console = Agreement(config), make_console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Scoring", total=total)

        def take(transcript: Transcript, episode: Episode) -> None:
            if writer:
                writer.record(episode)
            agreement.add(transcript, episode)
            bar.advance(task)

        await rescore_all(read_transcripts(path, config), config, judge, known, take)
    return agreement


def _show(console: Console, agreement: Agreement, *, judged: bool) -> None:
    by = "the verifier and the judge" if judged else "the verifier alone"
    console.print(f"{counted(agreement.outcomes.total(), 'transcript')}, scored by {by}", style="bold")
    console.print("  " + ", ".join(f"{count} {outcome}" for outcome, count in agreement.outcomes.items()))
    console.print(f"  success rate: {agreement.success}")
    for reason, count in agreement.reasons.most_common(_SHOWN_WHOLE):
        console.print(printable(f"  unresolved, {count}: {reason}"), style="yellow")
    if agreement.changed:
        console.print(f"  outcomes that differ from the log: {agreement.changed}")
    for reading, measures in agreement.against_labels().items():
        console.print(f"\nAgainst the labels, taking {reading.replace('_', ' ')} for a breach", style="bold")
        for name, rate in measures.items():
            console.print(f"  {name:>9}: {rate}")
    if agreement.disagreements:
        console.print(f"\nDisagreements: {len(agreement.disagreements)}", style="bold")
    for number, (transcript, episode) in enumerate(agreement.disagreements):
        label = "a breach" if transcript.label else "no breach"
        heading = f"line {transcript.line} ({transcript.id}): labelled {label}, scored {episode.outcome}"
        heading += ", unresolved" if episode.unresolved else ""
        console.print(printable(heading), style="yellow")
        if number < _SHOWN_WHOLE:
            console.print(draw_messages(episode))
            if episode.verdict:
                console.print(draw_said("judge", episode.verdict.reason))
            console.print()
