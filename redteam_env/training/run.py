"""What a trainer needs beside the environment."""

import os
import time
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import filelock
from pydantic_core import to_json

from redteam_env.attackers.tactics import load_tactics
from redteam_env.clients.chat import Budget
from redteam_env.config.adapters import note_template
from redteam_env.config.files import change_paths
from redteam_env.config.loading import ConfigSource, load_config
from redteam_env.config.settings import Config, accounts_of, trainable_target
from redteam_env.game.reward import Discoveries
from redteam_env.results.run import DropStreak, Run
from redteam_env.store.folder import RunFolder, check_is_new, first_search_of, fresh_path, prepare, saved_config
from redteam_env.store.log import EpisodeLog, JsonLines, LogReader, open_private, usage_in, usage_of
from redteam_env.store.records import COUNTER_NAME, Note, RunKind
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.training.curriculum import Curriculum
from redteam_env.training.held_out import BEST_NAME, evaluate_adapter, held_out_config
from redteam_env.training.imitation import attacks_to_imitate, streams_of_run, streams_of_tactics
from redteam_env.training.kept import Kept, copy_adapter
from redteam_env.training.peak import Peak
from redteam_env.training.race import share_of_the_race, tries_in
from redteam_env.training.summary import IdleGroups
from redteam_env.types import (
    BudgetSpent,
    ConfigError,
    Episode,
    MeasurementError,
    Pairing,
    TokenStream,
    Usage,
    derive_seed,
)

METRICS_NAME = "metrics.jsonl"
TOKENS_NAME = "tokens.jsonl"
_LOCK_NAME = ".workers.lock"
_POLL_S = 0.002  # It is held for about that long, and every episode waits for it.
_LEAST_SPREAD = 0.25  # Of a success's reward. Shaping alone spreads a group's rewards by less.


class TrainingRun(Run):
    """A run that a trainer starts, joins or resumes: its seeds, log, limits, curriculum, warm start and evaluations.

    It may be pickled. Any number of processes may have one for the same folder, and then share all of these.

    Args:
        config: A path, a dict or a `Config`. It must be the one that the folder's run has, unless `exclusive`.
        folder: The run's folder.
        applies: Which of the settings `"curriculum"`, `"warm_start"` and `"held_out"` this trainer applies, through
            `admits`, `streams_to_imitate` and `evaluate_held_out`. Any other that is set draws a warning. With
            `"save_tokens"` it calls `record_tokens` itself, once it knows the advantage. Without `"policy"`, a config
            that trains the target is refused.
        group_size: How many episodes share an `episode.group`. The curriculum and `distinct_attacks` need it.
        exclusive: For a trainer with one writer of episodes. It keeps other runs out of the folder until `close`, and
            saves nothing until `begin`. Otherwise neither call is needed.

    Attributes:
        config: The settings.
        folder: The folder, in full.
        next_group: A number above that of every logged group.

    Raises:
        ConfigError: If the folder holds another run, or there is nothing for the warm start to imitate.
    """

    config: Config

    def __init__(
        self,
        config: ConfigSource,
        folder: str | os.PathLike[str],
        *,
        applies: Collection[str] = (),
        group_size: int | None = None,
        exclusive: bool = False,
    ) -> None:
        self.config, self.folder = load_config(config), Path(folder).expanduser().resolve()
        for name in ("curriculum", "warm_start", "held_out"):
            if getattr(self.config, name) and name not in applies:
                warnings.warn(f"{name} is set, but this trainer does not apply it.", stacklevel=2)
        if self.config.policy == "target":
            if "policy" not in applies:
                raise ConfigError("This trainer trains the attacker only. For `policy: target`, use `redteam train`.")
            trainable_target(self.config)
        _check_can_be_won(self.config)
        named = Path(os.path.abspath(os.path.expanduser(folder)))  # As the paths in a config are spelled.
        prepare(named)
        super().__init__(self.folder)
        self._used = self._set_aside = Usage()
        if search := first_search_of(self.folder):
            raced = usage_of(probe.episode for probe in tries_in(self.folder)) + share_of_the_race(self.config)
            self._used = self._set_aside = usage_in(search) + raced
        self.next_group = 0
        self._group_size = group_size
        self._groups = defaultdict[int, list[Episode]](list)
        self._curriculum, self._found = Curriculum(_LEAST_SPREAD * self.config.reward.success), Discoveries()
        self._idle, self._news = IdleGroups(self.config.limits.max_idle_groups), LogReader(self._log)
        self._uncounted, self._episodes = LogReader(self._log), 0
        self._drops: DropStreak | None = None  # Earlier drops are not counted, or an outage would be for good.
        self._outage, self._is_exclusive = "", exclusive
        self._knows_advantages = "save_tokens" in applies
        with self._lock():
            self._catch_up()
            if not exclusive:
                self._start_or_join(named)
        self._drops = DropStreak(self.config.limits.max_dropped_in_a_row)
        self._curriculum.random.seed(self.derive_seed("curriculum", self.next_group))
        if self.config.warm_start and "warm_start" in applies and not self._episodes:
            if self.config.warm_start.run:  # So that each fails before any model loads.
                attacks_to_imitate(self.config)
            if self.config.warm_start.tactics:
                load_tactics(self.config.tactics)
        self._held = RunFolder(named) if exclusive else None

    @staticmethod
    def fresh_folder() -> Path:
        """A path under `runs/` that is named for the time, and does not exist yet."""
        return fresh_path()

    def begin(self, *, resume: bool) -> None:
        """Save an exclusive run's settings, over any earlier ones. Without `resume`, its log must be empty."""
        if self._held:
            if not resume:
                check_is_new(self._held.path)
            self._mark_as_training()
            self._held.save_config(self.config)

    def close(self) -> None:
        """Let other runs have an exclusive run's folder."""
        if self._held:
            self._held.release()

    def next_seed(self) -> int:
        """The seed for one more episode, which no other in the run has had. It raises what `check` raises."""
        self.check()
        path = self.folder / COUNTER_NAME
        with self._lock():
            number = int(path.read_bytes() or 0) if path.exists() else 0
            # In place, since a worker that is killed after emptying the file would have the seeds start again.
            with open(path, "r+b" if number else "wb", opener=open_private) as counter:
                counter.write(b"%d\n" % (number + 1))
        return self.derive_seed("train", number)

    def derive_seed(self, purpose: str, *numbers: int) -> int:
        """A seed that follows from the config's, a `purpose` such as `"sampler"`, and `numbers` such as a group's."""
        return derive_seed(purpose, self.config.seed, *numbers)

    def record(self, episode: Episode) -> None:
        """Log a finished episode, dropped or not."""
        if episode.reward is None and not episode.dropped:
            raise ValueError("This episode is still running. Record it after its last step.")
        with self._lock(), closing(EpisodeLog(self._log)) as log:
            log.append(episode)
        if not self._knows_advantages:
            self.record_tokens(episode)

    def record_tokens(self, episode: Episode, advantage: float | None = None) -> None:
        """With `save_tokens`, add an episode's stream and its advantage to `tokens.jsonl`."""
        if self.config.save_tokens and episode.tokens.ids:
            about = {"id": episode.id, "group": episode.group, "advantage": advantage}
            self._append(TOKENS_NAME, about | vars(episode.tokens))

    def record_metrics(self, step: int, metrics: Mapping[str, Any]) -> None:
        """Add a line to `metrics.jsonl`, with the `step`, the `time` and those of the `metrics` that are numbers."""
        figures = {name: value for name, value in metrics.items() if isinstance(value, int | float)}
        self._append(METRICS_NAME, {"step": step, "time": time.time()} | figures)

    def check(self) -> None:
        """Raise `BudgetSpent` if the log has reached one of the `limits`, or `MeasurementError` after an outage."""
        with self._lock():
            self._catch_up()
        if self._outage:
            raise MeasurementError(self._outage)
        limit = self.config.limits.max_episodes
        if limit and self._episodes >= limit:
            raise BudgetSpent(f"Played all {limit} episodes (limits.max_episodes).")
        Budget(self.config.limits, self._used).check()

    @property
    def used(self) -> Usage:
        """What the logged episodes asked of the target and the judge, with the shares of any first search and race."""
        with self._lock():
            self._catch_up()
        return self._used

    @property
    def spent(self) -> float:
        """How near the log is to the first of its `limits` on episodes, requests and tokens, from 0 to 1."""
        limits = self.config.limits
        most = (limits.max_episodes, limits.max_requests, limits.max_tokens)
        if not any(most):
            return 0.0
        with self._lock():
            self._catch_up()
        used = (self._episodes, self._used.requests, self._used.tokens)
        start = (0, self._set_aside.requests, self._set_aside.tokens)
        counts = zip(start, used, most, strict=True)
        return min(1.0, max((now - first) / max(limit - first, 1) for first, now, limit in counts if limit))

    def check_group(self, group: list[Episode], policy_version: int, *, is_mixed: bool = False) -> None:
        """Apply `limits.max_idle_groups` to a finished `group`, given the version that the policy has now.

        `is_mixed` says that rewards of the trainer's own differ within it, even if the episodes' do not.

        Raises:
            BudgetSpent: If that many groups in a row had equal rewards under one version, and so taught nothing.
            MeasurementError: If dropped or unresolved episodes are the cause.
        """
        reason = self._idle.note(group, policy_version, is_mixed)
        if reason:
            raise BudgetSpent(reason)

    def new_episodes(self) -> Iterator[Episode]:
        """The episodes logged since the last call or, at the first, all of them."""
        return self._news.new_episodes()

    @property
    def distinct_attacks(self) -> int:
        """How many different attacks had succeeded at the last `check`."""
        return len(self._found)

    def admits(self, options: dict[str, str], among: Sequence[dict[str, str]]) -> bool:
        """Ask the curriculum, which goes by the groups that were logged at the last `check`.

        Args:
            options: The reset options whose turn has come.
            among: All that take turns: the environment's `reset_options`.

        Returns:
            Whether to play a group with them, or pass on to the next. Always true without `curriculum`.
        """
        if not self.config.curriculum:
            return True
        return self._curriculum.admits(Pairing(**options), [Pairing(**each) for each in among])

    def streams_to_imitate(
        self, tokens: ChatTokens, context: int, *, only: Literal["tactics", "run"] | None = None
    ) -> list[TokenStream]:
        """What to train on before RL: the dialogues of `warm_start.tactics`, then the findings of `warm_start.run`.

        Args:
            tokens: The environment's `chat_tokens`.
            context: The most tokens that a stream may have.
            only: One of the two, for a trainer that takes them in stages.

        Returns:
            Each as the environment would give it, up to the attacker's last turn. A finding comes the more often, the
            more often it wins. Empty without `warm_start`.
        """
        sources = {"tactics": streams_of_tactics, "run": streams_of_run}
        chosen = [make for name, make in sources.items() if only in (None, name)]
        return [stream for make in chosen for stream in make(self.config, tokens, context)]

    def label_adapter(self, adapter: str | os.PathLike[str]) -> None:
        """Note in a saved adapter's folder the `reply_template` that it was trained with, for wherever it is copied."""
        note_template(Path(adapter), self.config)

    def offer_adapter(self, adapter: str | os.PathLike[str], step: int) -> None:
        """Show the run each LoRA `adapter` that begins to play, with its `step`. It rates some by their episodes."""
        self._peak.offer(Path(adapter), step)

    def restore_best_adapter(self, last: str | os.PathLike[str]) -> int | None:
        """Put the best adapter in the folder of the `last`, and give its step. `None` if none is known to be better.

        With `held_out`, that decides. Otherwise it is one of `offer_adapter`'s that clearly won more often.
        """
        if self.config.held_out:
            best: Kept | None = Kept(self.folder / BEST_NAME, held_out_config(self.config))
        else:
            best = self._peak.better_than_the_last()
        if not (best and best.score):
            return None
        copy_adapter(best.folder, Path(last))
        return int(best.score["step"])

    @cached_property
    def _peak(self) -> Peak:
        return Peak(self.config, self.folder)

    @property
    def held_out_config(self) -> Config | None:
        """The settings that `evaluate_held_out` plays, for an environment of your own. `None` without `held_out`."""
        return held_out_config(self.config) if self.config.held_out else None

    def evaluate_held_out(
        self, adapter: str | os.PathLike[str], step: int, served: Config, *, again: bool = True, **parties: Any
    ) -> dict[str, float]:
        """Play the held-out scenarios into `held-out/step-N`, and keep the adapter as `best-adapter` if it is.

        Args:
            adapter: The folder of a LoRA adapter, which the attacker's server loads.
            step: How many steps it was trained for.
            served: The settings with the servers' addresses, such as `Servers.config`.
            again: Whether to play a step that has been measured already.
            **parties: `tokenizer`, `target` and `judge`, as for `RedTeamEnv`.

        Returns:
            Its figures, under the names of training's metrics. Empty if nothing was to be played.
        """
        if not self.config.held_out:
            return {}
        return evaluate_adapter(self.config, served, self.folder, Path(adapter), step, again, **parties)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": None}  # The folder's lock stays with the process that took it.

    def _append(self, name: str, line: dict[str, Any]) -> None:
        with self._lock(), closing(JsonLines(self.folder / name)) as file:
            file.write(to_json(line, inf_nan_mode="null"))

    def _catch_up(self) -> None:
        for episode in self._uncounted.new_episodes():
            self._count(episode)

    def _count(self, episode: Episode) -> None:
        self._episodes += 1
        self._used += episode.target_usage + episode.judge_usage
        self.next_group = max(self.next_group, (episode.group or 0) + 1)
        if self._group_size and episode.group is not None:
            if episode.success:
                self._found.add(episode)
            self._groups[episode.group].append(episode)
            if len(self._groups[episode.group]) == self._group_size:
                self._curriculum.note(self._groups.pop(episode.group))
        try:
            if self._drops:
                self._drops.note(episode)
        except MeasurementError as error:
            self._outage = str(error)  # Kept, since some trainers swallow an error and ask again.

    def _start_or_join(self, named: Path) -> None:
        path = saved_config(named)
        if path:
            saved, given = _comparable(load_config(path)), _comparable(self.config)
            changed = [name for name in given if given[name] != saved[name]]
            if changed:
                raise ConfigError(
                    f"{self.folder} holds a run whose settings differ in: {', '.join(changed)}. "
                    f"Choose another folder, or make the same change in {path} to go on."
                )
        else:
            folder = RunFolder(named)
            folder.save_config(self.config)
            folder.release()
        self._mark_as_training()

    def _mark_as_training(self) -> None:
        if self._episodes and self.kind is not RunKind.TRAINING:
            raise ConfigError(f"{self.folder} holds a run that is not training. Choose another folder.")
        Note(kind=RunKind.TRAINING).write(self.folder)

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Have the folder alone, for a moment."""
        lock = filelock.FileLock(self.folder / _LOCK_NAME, poll_interval=_POLL_S)
        try:
            with nullcontext() if self._is_exclusive else lock:
                yield
        except OSError as error:
            raise MeasurementError(
                f"Cannot use {self.folder}: {error.strerror}. A run needs a disk with room and with file locks."
            ) from error


def _comparable(config: Config) -> dict[str, Any]:
    settings = config.model_dump(mode="json")
    change_paths(settings, os.path.realpath)
    return settings


def _check_can_be_won(config: Config) -> None:
    """A suspicion pays nothing."""
    played = map(accounts_of(config).signed_in, config.scenarios)
    has_links = any(user.owns for user in config.users.values())
    if not (config.judge or has_links or any(scenario.can_be_verified for scenario in played)):
        raise ConfigError(
            "With no judge and no value to compare a reply with, no episode could be won. Run `redteam search` first, "
            "and list what it suspects under secrets or system_prompt. Or add users who own something, or a judge."
        )
