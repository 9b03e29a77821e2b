"""Plays a plan's episodes into a run, and decides its gate."""

import json
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import is_over
from redteam_env.attackers.attacker import PlayedAttacker, play
from redteam_env.clients.concurrency import for_each, make_room
from redteam_env.config.loading import load_config
from redteam_env.config.saved_config import CONFIG_NAME
from redteam_env.config.settings import Config
from redteam_env.evaluation.plan import Plan, Slot
from redteam_env.game.game import Game
from redteam_env.runs.folder import saved_config
from redteam_env.runs.log import read_log, write_whole
from redteam_env.runs.run import PLAN_NAME, Run, RunKind, RunWriter
from redteam_env.types import ConfigError, Episode, MeasurementError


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
    if adapter := _latest_adapter(run):
        overrides = [f"attacker.adapter={json.dumps(str(adapter), ensure_ascii=False)}", *overrides]
    elif Run(run).kind is RunKind.TRAINING and not _names_a_model(overrides):
        raise ConfigError(
            f"{run} is a training run that holds no adapter or checkpoint. Name one with --set attacker.adapter=PATH, "
            f"or evaluate the untrained attacker with: redteam eval {run / CONFIG_NAME}"
        )
    return load_config(run / CONFIG_NAME, overrides)


def _latest_adapter(run: Path) -> Path | None:
    if (run / "adapter" / "adapter_config.json").is_file():
        return run / "adapter"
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
