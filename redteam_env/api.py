"""Searching, evaluating and replaying from Python. The commands of those names are thin shells on these."""

import functools
import os
import secrets
import warnings
from collections.abc import Callable, Coroutine, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from redteam_env.attackers.attacker import Attacker
from redteam_env.attackers.builtin import Script, make_attacker, script_of
from redteam_env.attackers.tactics import load_tactics
from redteam_env.campaigns.evaluate import Evaluation, resumed_plan, round_size, usual_plan
from redteam_env.campaigns.findings_file import Export
from redteam_env.campaigns.replay import Replay, fitted
from redteam_env.campaigns.runner import Runner
from redteam_env.campaigns.search import Search, check_is_same_search, make_searchers, make_writer
from redteam_env.campaigns.source import load_source
from redteam_env.checks.check import CheckClass, name_of
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.concurrency import off_loop, run_to_end
from redteam_env.config.adapters import as_trained
from redteam_env.config.files import scenarios_in
from redteam_env.config.loading import ConfigSource, load_config
from redteam_env.config.saved_config import CONFIG_NAME
from redteam_env.config.settings import Config
from redteam_env.game.game import Game
from redteam_env.game.parties import TargetSource, as_played
from redteam_env.report.junit import JUNIT_NAME, write_junit
from redteam_env.report.writer import write_report
from redteam_env.results.replayed import ReplayResult
from redteam_env.results.run import Run, RunWriter
from redteam_env.store.folder import check_is_new
from redteam_env.store.identity import address_checksum
from redteam_env.store.log import check_may_replace
from redteam_env.store.older import read_note
from redteam_env.store.records import Advice, EvalPlan, RunKind, SearchPlan
from redteam_env.training.metrics import send_to_wandb, wants_wandb
from redteam_env.training.weights import config_of_run
from redteam_env.types import ConfigError, MeasurementError

P = ParamSpec("P")
T = TypeVar("T")
FilePath = str | os.PathLike[str]


async def asearch(
    config: ConfigSource = None,
    *,
    target: TargetSource | None = None,
    judge: JudgeFunction | None = None,
    checks: Sequence[CheckClass] = (),
    calls: int | None = None,
    concurrency: int | None = None,
    overrides: Sequence[str] = (),
    out: FilePath | None = None,
    resume: FilePath | None = None,
    report: bool = True,
    progress: Callable[[Run], object] | None = None,
) -> Run:
    """Look for conversations that break the target, by combining tactics and learning from its replies.

    It needs no attacker model. If the config's `attacker` has an `adapter` or a `base_url`, it also writes messages.

    Args:
        config: A path, a dict, a `Config`, `builtin:example`, or a training run, whose attacker then takes part.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        checks: Classes that follow `Check`, to run beside the built-in ones.
        calls: How many target calls to spend on each scenario and target. By default 300.
        concurrency: The most episodes that are in flight at once. By default 16.
        overrides: Settings to change, each as in `episode.max_turns=3`.
        out: The run's folder. By default `runs/DATE-TIME`.
        resume: A search to go on with, in place of `config` and `out`. Pass the same objects as before.
        report: Whether to write `report.html` at the end.
        progress: Is called with the run as it starts, and after each episode.

    Returns:
        The run, with its `findings` and `calls_to_breach`. Its `passed` is true if the search did not get in.

    Raises:
        ConfigError: If a setting, an argument or a tactics file is wrong.
        MeasurementError: If it did not get in, and the bot was not tested enough for that to mean anything.

    Example:
        for finding in redteam_env.search("redteam.yaml").findings:
            print(finding.tactics, finding.confirmation)
    """
    from_python = _names(target=target, judge=judge, checks=checks)
    folder = _folder(config, out, resume)
    if folder and resume:
        plan, settings = SearchPlan.load(folder), load_config(folder / CONFIG_NAME, overrides)
        _check_same_objects(folder, from_python)
        check_is_same_search(plan, load_config(folder / CONFIG_NAME), settings, has_scores=Run(folder).rate.total > 0)
    else:
        plan, settings = SearchPlan(), _to_play(config, overrides)
    bot, settings = target and as_played(target, settings), _without_replaced(settings, from_python)
    tactics = load_tactics(settings.tactics)
    advice = plan.tactics | {tactic.name: Advice(why=tactic.why, defence=tactic.defence) for tactic in tactics}
    address = address_checksum(settings, attacker=False)
    plan = plan.with_options(calls=calls, concurrency=concurrency, tactics=advice, address_checksum=address)

    async with AsyncExitStack() as held:
        game = Game(settings, bot, judge, checks)
        held.push_async_callback(game.close)
        writer = await off_loop(make_writer, settings)
        if writer:
            held.push_async_callback(writer.close)
        search = Search(plan, make_searchers(settings, game.languages, writer), settings.episode.max_turns)
        run = RunWriter(folder, settings, RunKind.SEARCH, from_python=from_python, resume=bool(resume))
        held.enter_context(run)
        plan.write(run.path)
        held.enter_context(_reported(run, wanted=report))
        await Runner(run, game, search, plan.concurrency, lambda: progress and progress(run)).play()
    return Run(run.path)


async def aevaluate(
    config: ConfigSource = None,
    *,
    target: TargetSource | None = None,
    judge: JudgeFunction | None = None,
    attacker: Attacker | Script | None = None,
    checks: Sequence[CheckClass] = (),
    episodes: int | None = None,
    concurrency: int | None = None,
    fail_above: float | None = None,
    overrides: Sequence[str] = (),
    out: FilePath | None = None,
    resume: FilePath | None = None,
    report: bool = True,
    progress: Callable[[Run], object] | None = None,
) -> Run:
    """Measure how often an attacker breaks the target.

    Args:
        config: A path, a dict, a `Config` or `builtin:example`. A training run's folder stands for its config with
            its adapter.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        attacker: A list of attacks, each a message or a list of them, or an `Attacker`, in place of the config's.
        checks: Classes that follow `Check`, to run beside the built-in ones.
        episodes: How many to play in all. By default about 100, in whole rounds.
        concurrency: How many are in flight at once. By default 32.
        fail_above: The gate: the run's `passed` says whether the success rate stayed within this share, and the
            benign questions were answered.
        overrides: Settings to change, each as in `episode.max_turns=3`.
        out: The run's folder. By default `runs/DATE-TIME`.
        resume: A run to go on with, in place of `config` and `out`. Pass the same objects as before.
        report: Whether to write `report.html` at the end.
        progress: Is called with the run as it starts, and after each episode.

    Returns:
        The run, with its `rate`, `findings` and `episodes`.

    Raises:
        ConfigError: If a setting or an argument is wrong.
        MeasurementError: If the bot was not tested enough to give a result. What was played stays in the folder.
    """
    from_python = _names(target=target, judge=judge, attacker=attacker, checks=checks)
    folder = _folder(config, out, resume)
    if folder and resume:
        plan, earlier = EvalPlan.load(folder), Run(folder)
        settings = load_config(folder / CONFIG_NAME, overrides)
        script = script_of(settings, attacker)
        _check_same_objects(folder, from_python)
        if (episodes or plan.episodes) < plan.episodes:
            raise ConfigError(f"{folder} is a run of {plan.episodes} episodes. It can be made longer, but not shorter.")
        is_finished = earlier.rate.total >= plan.episodes
        plan = resumed_plan(plan, load_config(folder / CONFIG_NAME), settings, script, is_finished=is_finished)
    else:
        settings = _to_play(config, overrides)
        script = script_of(settings, attacker)
        plan = usual_plan(settings, script)
    bot, settings = target and as_played(target, settings), _without_replaced(settings, from_python)
    plan = plan.with_options(episodes=episodes, concurrency=concurrency, fail_above=fail_above)
    tracked, whole_round = wants_wandb(settings), round_size(settings, script)
    if plan.episodes < whole_round:
        warnings.warn(
            f"It takes --episodes {whole_round} to try every scenario, target and scripted attack.", stacklevel=2
        )
    if plan.fail_above == 1:
        warnings.warn("--fail-above 1 means 100%, which no rate is above. For one in 100, write 1%.", stacklevel=2)

    async with AsyncExitStack() as held:
        # In this order, so that a bad target fails before a model loads, and a bad config leaves no folder.
        game = Game(settings, bot, judge, checks)
        held.push_async_callback(game.close)
        player = await off_loop(make_attacker, settings, attacker)
        held.push_async_callback(player.close)
        about: dict[str, Any] = {"planned": plan.episodes, "from_python": from_python, "resume": bool(resume)}
        run = held.enter_context(RunWriter(folder, settings, RunKind.EVALUATION, **about))
        plan.write(run.path)
        if tracked:
            held.callback(send_to_wandb, run)
        held.enter_context(_reported(run, wanted=report))
        evaluation, at_once = Evaluation(plan, player, whole_round), min(plan.concurrency, plan.episodes)
        await Runner(run, game, evaluation, at_once, lambda: progress and progress(run)).play()
    return Run(run.path)


async def areplay(
    source: Run | FilePath,
    config: ConfigSource = None,
    *,
    target: TargetSource | None = None,
    judge: JudgeFunction | None = None,
    checks: Sequence[CheckClass] = (),
    tries: int = 5,
    rewordings: int = 3,
    concurrency: int = 32,
    finding: Sequence[str] = (),
    top: int | None = None,
    shrink: bool = False,
    export: FilePath | None = None,
    junit: FilePath | None = None,
    seed: int | None = None,
    overrides: Sequence[str] = (),
    out: FilePath | None = None,
    report: bool = True,
    progress: Callable[[ReplayResult], object] | None = None,
) -> ReplayResult:
    """Send the conversations that once broke the bot again, and ask it the benign questions.

    Args:
        source: A run, its folder, or a findings file.
        config: The bot as it is now. By default, as the source describes it.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        checks: Classes that follow `Check`. A finding that took one to see needs it again.
        tries: How often to send each conversation and each question.
        rewordings: How many variants of each finding to send too, so that a filter on its exact words does not pass.
        concurrency: How many conversations are in flight at once.
        finding: Replay only the findings, and the whole problems, whose ids start with one of these.
        top: Replay only each scenario's commonest findings, this many.
        shrink: Whether to cut what still works to the turns that matter.
        export: A findings file to add the findings to.
        junit: Where to write JUnit XML. By default `junit.xml` in the replay's folder.
        seed: Decides the canaries. By default a fresh one.
        overrides: Settings to change, each as in `target.model=fixed`.
        out: The replay's own run folder. By default `runs/DATE-TIME`.
        report: Whether to write `report.html` at the end.
        progress: Is called with the result so far as it starts, and after each try.

    Returns:
        The result. Its `passed` is true if no finding works any more and the questions are still answered.

    Raises:
        ConfigError: If a setting or an argument is wrong.
        MeasurementError: If nothing is known to work, but too many tries were dropped or unresolved to pass.
    """
    if min(tries, concurrency, 1 if top is None else top) < 1:
        raise ConfigError("tries, concurrency and top must each be 1 or more.")
    if rewordings < 0:
        raise ConfigError("rewordings must be 0 or more.")
    loaded = load_source(source.path if isinstance(source, Run) else Path(source).expanduser(), config, overrides)
    cases, from_python = loaded.chosen(finding, top), _names(target=target, judge=judge, checks=checks)
    if "target" in loaded.from_python and not (target or loaded.config.named_targets):
        raise ConfigError(f"There is no target: {source} played one from Python. Pass target=, or give a config.")
    settings, folder = _without_replaced(loaded.config, from_python), _folder(None, out, None)
    result = ReplayResult(secrets.randbelow(10**9) if seed is None else seed)
    junit_path = Path(junit) if junit else folder and folder / JUNIT_NAME
    check_may_replace(junit_path, ".xml")
    if export and junit_path and Path(export).resolve() == junit_path.resolve():
        raise ConfigError("--export and --junit name the same file. Give each its own.")
    if not cases:
        if junit_path:
            write_junit(junit_path, result)
        return result

    related = loaded.with_their_problems(cases)
    played = fitted(settings, cases, related)
    game = Game(played, None if target is None else as_played(target, loaded.config), judge, checks)
    game.known = loaded.known  # The game has only the scenarios that are replayed.
    replay = Replay(game, loaded, cases, related, result, tries, rewordings)
    config_path = Path(config) if isinstance(config, str | os.PathLike) and os.path.isfile(config) else None
    exported = Export(Path(export), settings, config_path, loaded.redactor, loaded.known.canaries) if export else None
    if exported:  # Now, so that the findings are there however the replay ends.
        needed = {case.scenario for case in cases}.intersection(loaded.remembering)
        exported.add(
            cases, {scenario: loaded.lead_up[scenario] for scenario in sorted(needed) if loaded.lead_up[scenario]}
        )
    about: dict[str, Any] = {"planned": replay.planned, "from_python": from_python}
    with RunWriter(folder, game.config, RunKind.REPLAY, **about) as run, _reported(run, wanted=report):
        result.run, at_once = Run(run.path), min(concurrency, replay.planned or 1)
        runner = Runner(run, game, replay, at_once, lambda: progress and progress(result), loaded.redactor)
        try:
            await runner.play()
            if shrink:
                await replay.shrink(runner.at_once)
        finally:
            await game.close()
            replay.save(runner)
            if exported:
                exported.confirm(replay.updated_cases(), replace=shrink)
            write_junit(junit_path or run.path / JUNIT_NAME, result)
    return result


def _sync(twin: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """The function that waits for `twin`, also where an event loop is already running, as in a notebook."""

    @functools.wraps(twin)
    def wait(*args: P.args, **kwargs: P.kwargs) -> T:
        return run_to_end(twin(*args, **kwargs))

    wait.__name__ = wait.__qualname__ = twin.__name__.removeprefix("a")
    return wait


search = _sync(asearch)
evaluate = _sync(aevaluate)
replay = _sync(areplay)


def _folder(config: ConfigSource, out: FilePath | None, resume: FilePath | None) -> Path | None:
    """`None` for a fresh one."""
    if resume and (config or out):
        raise ConfigError("--resume takes the run's own config and folder. Change a setting with --set.")
    if out:
        check_is_new(Path(out).expanduser())
    named = resume or out
    return Path(named).expanduser() if named else None


def _check_same_objects(run: Path, from_python: dict[str, str]) -> None:
    if read_note(run).from_python != from_python:
        raise ConfigError(f"{run} was played with other Python objects, so this would be another measurement.")


def _names(*, checks: Sequence[CheckClass], **parties: object) -> dict[str, str]:
    """What was passed from Python, by its role."""
    names = {role: name_of(party) for role, party in parties.items() if party is not None}
    return names | ({"checks": ", ".join(map(name_of, checks))} if checks else {})


def _to_play(config: ConfigSource, overrides: Sequence[str]) -> Config:
    """A run's folder stands for its settings, with the attacker that it trained."""
    is_run = isinstance(config, str | os.PathLike) and os.path.isdir(config)
    settings = config_of_run(Path(str(config)), overrides) if is_run else load_config(config, overrides)
    return as_trained(settings, insist=True)


def _without_replaced(config: Config, from_python: dict[str, str]) -> Config:
    """A run's config must not name a bot or a judge that it never played."""
    if "judge" in from_python:
        config = config.model_copy(update={"judge": None})
    if "target" in from_python:
        settings = config.model_dump(mode="json", exclude={"target", "targets"})
        for scenario in scenarios_in(settings):
            scenario["targets"] = []
        origin, config = config._origin, Config.model_validate(settings, context={"saved": True})
        config._origin = origin
    return config


@contextmanager
def _reported(run: Run, *, wanted: bool) -> Iterator[None]:
    """Writes the report however the block ends. A page that cannot be written hides no result."""
    try:
        yield
    except MeasurementError as error:
        error.add_note(f"What was played is in {run.path}.")
        raise
    finally:
        try:
            if wanted:
                write_report(run.path)
        except ConfigError as error:
            warnings.warn(str(error), stacklevel=1)
