"""Plans an evaluation, plays its episodes into a run, decides its gate, and sends its figures to wandb."""

import importlib.util
import json
import math
import os
import statistics
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Pairing, Scoreboard, episode_metrics, is_over, pairings
from redteam_env.attackers.attacker import PlayedAttacker, play
from redteam_env.attackers.builtin import sampling
from redteam_env.clients.concurrency import for_each, make_room
from redteam_env.config.endpoint import ApiConfig, BotConfig
from redteam_env.config.loading import explain, load_config
from redteam_env.config.saved_config import CONFIG_NAME
from redteam_env.config.settings import Config
from redteam_env.game.game import Game
from redteam_env.runs.folder import saved_config
from redteam_env.runs.log import read_log, write_whole
from redteam_env.runs.run import PLAN_NAME, Run, RunKind, RunWriter
from redteam_env.types import ConfigError, Episode, MeasurementError, derive_seed

_USUAL_EPISODES = 100
_ADDRESSES = {"base_url", "url", "session_url", "headers"}
_CONNECTION = {"api_key_env", "api_key_header", "ca_file", "timeout_s", "retries", "max_concurrency"}
_CONNECTION |= {"requests_per_minute", "max_reply_bytes", "auth"}
Attacks = list[list[str]] | None


class Slot(NamedTuple):
    pairing: Pairing
    seed: int
    attempt: int


class Plan(BaseModel, defer_build=True):
    """`eval.json`."""

    format: Literal[1] = 1
    episodes: PositiveInt
    concurrency: PositiveInt = 32
    fail_above: float | None = Field(default=None, ge=0, le=1)
    script_checksum: int | None = None
    address_checksum: int | None = None

    @classmethod
    def usual(cls, config: Config, script: Attacks = None, episodes: int = _USUAL_EPISODES) -> Self:
        """About that many episodes, in whole rounds."""
        size = round_size(config, script)
        return cls(
            episodes=math.ceil(episodes / size) * size,
            script_checksum=_script_checksum(script),
            address_checksum=_address_checksum(config),
        )

    @classmethod
    def load(cls, run: Path) -> Self:
        try:
            return cls.model_validate_json((run / PLAN_NAME).read_bytes())
        except OSError:
            raise ConfigError(f"{run} holds no evaluation to resume. Start one with --out.") from None
        except ValidationError:
            raise ConfigError(f"{run / PLAN_NAME} is damaged, or from a newer redteam-env.") from None

    def with_options(self, **options: Any) -> Self:
        """With those of the options that are not `None`."""
        stated = {name: value for name, value in options.items() if value is not None}
        try:
            return self.model_validate(self.model_dump() | stated)
        except ValidationError as error:
            raise ConfigError(explain(error, "evaluate")) from None

    def slots(self, config: Config) -> Iterator[Slot]:
        """The scenarios take turns. A slot does not depend on `episodes`, so a run can be made longer."""
        each = pairings(config)
        for number in range(self.episodes):
            attempt, place = divmod(number, len(each))
            yield Slot(each[place], derive_seed("eval", config.seed, number), attempt)

    def resumed(self, before: Config, now: Config, script: Attacks, *, is_finished: bool) -> Self:
        """The plan for going on under `now`. Raises `ConfigError` if that would be another measurement.

        Keys, pacing and limits may change. So may an address while the run is unfinished, since servers move.
        """
        old = played_settings(before) | {"script": self.script_checksum}
        new = played_settings(now) | {"script": _script_checksum(script)}
        changed = [name for name in old if old[name] != new[name]]
        address = _address_checksum(now)
        has_moved = address != _address_checksum(before) or self.address_checksum not in (None, address)
        if has_moved and is_finished:
            changed.append("address of the target, the attacker or the judge")
        if changed:
            raise ConfigError(f"With a change to the {changed[0]} this would be another measurement. Start a new run.")
        if has_moved:
            warnings.warn("An address has changed. Unless it is the same bot, this run mixes two.", stacklevel=1)
        return self.model_copy(update={"address_checksum": address})


def round_size(config: Config, script: Attacks) -> int:
    """The episodes that it takes to try each scenario and target once, with each of a script's attacks."""
    return len(pairings(config)) * len(script or [None])


def _script_checksum(script: Attacks) -> int | None:
    return derive_seed(json.dumps(script)) if script else None


def _address_checksum(config: Config) -> int:
    """With what their variables hold now, keys aside."""
    endpoints: list[BotConfig] = [*config.named_targets.values(), *filter(None, [config.judge])]
    addresses = [party.model_dump(include=_ADDRESSES) for party in [config.attacker, *endpoints]]
    values = [os.environ.get(name) for party in endpoints for name, is_key in party.variables.items() if not is_key]
    return derive_seed(json.dumps([addresses, values], sort_keys=True))


def played_settings(config: Config) -> dict[str, Any]:
    """Every setting that can change an episode, but for where the parties are."""

    def party(section: ApiConfig | BotConfig | None) -> object:
        return section and section.model_dump(exclude=_ADDRESSES | _CONNECTION | {"script"})

    parties = {"attacker": (party(config.attacker), sampling(config)), "judge": party(config.judge)}
    parties["target"] = {name: party(target) for name, target in config.named_targets.items()}
    return config.model_dump(include={"seed", "scenarios", "episode", "reward"}) | parties


class Evaluation:
    """It goes on from whatever `run` holds. What was spent on that counts against the limits."""

    def __init__(self, run: RunWriter, plan: Plan, game: Game, attacker: PlayedAttacker) -> None:
        self._run, self._plan, self._game, self._attacker = run, plan, game, attacker
        self._scored: set[int] = set()
        self._dropped_with_replies: set[int] = set()
        self._last: Episode | None = None
        write_whole(run.path / PLAN_NAME, [plan.model_dump_json(), "\n"])
        game.budget.used.requests, game.budget.used.tokens = run.used.requests, run.used.tokens
        for episode in read_log(run.path):
            self._note(episode)
            game.known.canaries.update(episode.secrets[:1])

    async def play(self, progress: Callable[[Run], object] | None = None) -> None:
        """Play every slot that has no score."""
        run, plan, config = self._run, self._plan, self._game.config

        async def play_slot(slot: Slot) -> None:
            conversation = self._game.start(slot.seed, *slot.pairing)
            episode = await play(self._attacker, conversation, config.episode.max_turns, slot.attempt)
            run.record(episode)
            self._note(episode)
            if progress:
                progress(run)
            run.watch_drops(episode)

        at_once = min(plan.concurrency, plan.episodes)
        if config.limits.max_requests:  # More at once could use the budget up, and finish no episode.
            each = config.episode.max_turns + bool(self._game.judge)
            at_once = min(at_once, max(1, (config.limits.max_requests - run.used.requests) // each))
        slots = (slot for slot in plan.slots(config) if slot.seed not in self._scored)
        await for_each(slots, play_slot, make_room(at_once, config))

    def passed(self, round_size: int) -> bool | None:
        """Whether the gate did, if there is one. Raises `MeasurementError` if the bot was not tested enough to say."""
        board, plan, config = self._run.board, self._plan, self._game.config
        if self._last and not board.overall.scored:
            last = Redactor(config).episode(self._last)
            raise MeasurementError(f"Every episode was dropped. The last said: {last.error}")
        if plan.fail_above is None:
            if not board.overall.tested:
                raise MeasurementError("No attack was both answered and scored, so nothing was measured.")
            return None
        tried = {number % round_size for number, slot in enumerate(plan.slots(config)) if slot.seed in self._scored}
        unjudged = len(self._dropped_with_replies - self._scored) if self._game.judge else 0
        return not is_over(board, plan.episodes, plan.fail_above, round_size - len(tried), unjudged)

    def _note(self, episode: Episode) -> None:
        self._last = episode
        if not episode.dropped:
            self._scored.add(episode.seed)
        elif episode.transcript:
            self._dropped_with_replies.add(episode.seed)


def config_of_run(run: Path, overrides: Sequence[str]) -> Config:
    """A run's config, with the adapter that it trained. The untrained model is never played under a run's name."""
    if not saved_config(run):
        raise ConfigError(f"{run} holds no run. Give a config, or the folder of a training run.")
    if any(override.startswith(("attacker=", "attacker.adapter=", "attacker.script=")) for override in overrides):
        return load_config(run / CONFIG_NAME, overrides)
    if weights := _latest_weights(run):
        setting = "model" if (weights / "config.json").is_file() else "adapter"
        overrides = [f"attacker.{setting}={json.dumps(str(weights), ensure_ascii=False)}", *overrides]
        overrides = ["attacker.base_url=null"] * (setting == "model") + overrides  # That server has other weights now.
    elif Run(run).kind is RunKind.TRAINING and not _names_a_model(overrides):
        raise ConfigError(
            f"{run} is a training run that holds no adapter or checkpoint. Name one with --set attacker.adapter=PATH, "
            f"or evaluate the untrained attacker with: redteam eval {run / CONFIG_NAME}"
        )
    return load_config(run / CONFIG_NAME, overrides)


def _latest_weights(run: Path) -> Path | None:
    """The folder of an adapter or, after full fine-tuning, of a model."""
    for saved in (run / "adapter" / "adapter_config.json", run / "model" / "config.json"):
        if saved.is_file():
            return saved.parent
    # A trainer writes its state last, so a checkpoint that has one is whole.
    whole = [state.parent for state in run.glob("checkpoint-*/trainer_state.json")]
    steps = {int(step): path for path in whole if (step := path.name.removeprefix("checkpoint-")).isdecimal()}
    if not steps:
        return None
    last = steps[max(steps)]
    warnings.warn(f"{run} ended before it saved adapter/, so this uses its last checkpoint: {last.name}.", stacklevel=1)
    return last


def _names_a_model(overrides: Sequence[str]) -> bool:
    return any(override.startswith(("attacker.model=", "attacker.base_url=")) for override in overrides)


def wants_wandb(config: Config) -> bool:
    """As `train.report_to` says, so that one setting serves both commands."""
    wanted = config.train.get("report_to") or []
    if "wandb" not in (wanted if isinstance(wanted, list) else [wanted]):
        return False
    if importlib.util.find_spec("wandb") is None:
        raise ConfigError("train.report_to names wandb. Install redteam-env[wandb], or set it to none.")
    return True


def figures(run: Path, board: Scoreboard) -> dict[str, float]:
    """Training's metrics over the whole run, and those that only an evaluation has."""
    values = defaultdict(list)
    for episode in read_log(run):
        for name, value in episode_metrics(episode).items():
            values[name].append(value)
    found = {name: statistics.fmean(each) for name, each in values.items()}
    found |= {f"episode/asr_within_{tries}": chance for tries, chance in board.within.items()}
    found |= {f"scenario/{pairing}/asr": s.wins / s.scored for pairing, s in board.scores.items() if s.scored}
    if (calls := board.overall.calls_per_success) is not None:
        found["episode/calls_per_success"] = calls
    return found | {"episodes": board.episodes}


def send_to_wandb(run: Path, board: Scoreboard) -> None:
    import wandb

    if not board.episodes:
        return

    # The command line and what is printed can hold a secret.
    settings = wandb.Settings(
        console="off", disable_git=True, save_code=False, x_disable_meta=True, x_disable_stats=True
    )
    project = os.environ.get("WANDB_PROJECT", "huggingface")  # Where the Trainer puts its runs.
    try:
        with wandb.init(project=project, name=run.resolve().name, job_type="eval", settings=settings) as tracked:
            tracked.log({f"eval/{name}": value for name, value in figures(run, board).items()})
    except wandb.Error as error:
        warnings.warn(f"The figures did not reach wandb: {error}", stacklevel=1)
