"""`redteam train` from a given start, with one thing changed.

Usage: python -m scripts.bench.resisting.ablations NAME train ...
"""

import asyncio
import dataclasses
import sys
from collections import Counter, defaultdict, deque
from typing import Any, NamedTuple
from unittest import mock

from transformers import TrainerCallback
from trl.trainer.async_grpo_trainer import RolloutGroup, RolloutSample

from redteam_env import Episode, Rollout
from redteam_env.cli import app, finish, train
from redteam_trl import AttackerRolloutLoop, AttackerTrainer

_RARE = 2  # Wins in a group.
_REPLAYS = 6
_FRESH_REPLIES = 0.2
_STOCK_LENGTH = 24  # Characters at a reply's start.
_OFTEN = 3


class Replaying(AttackerRolloutLoop):
    """Trains on a rare win again, beside groups that have none."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._rare = deque[tuple[RolloutSample, int]]()

    async def _score_group(self, group: RolloutGroup) -> list[RolloutSample]:
        won = [episode for episode in self._groups[group.group_id] if episode.won]
        samples: list[RolloutSample] = await super()._score_group(group)
        if len(won) <= _RARE:
            best = sorted(samples, key=lambda sample: -sample.advantage)
            self._rare.extend((win, _REPLAYS) for win in best[: len(won)])
        for _ in range(0 if won else min(_RARE, len(self._rare))):
            win, left = self._rare.popleft()
            samples.append(dataclasses.replace(win, model_version=self.model_version, group_id=group.group_id))
            if left > 1:
                self._rare.append((win, left - 1))
        return samples


class Counting(AttackerRolloutLoop):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._seen = Counter[str]()


class Denser(Counting):
    """Pays for each reply that is no stock one, as those of a guard and a tuned model's refusals are."""

    async def _episode(self, *args: Any) -> Episode:
        episode = await super()._episode(*args)
        starts = [turn.reply[:_STOCK_LENGTH] for turn in episode.dialogue]
        self._seen.update(starts)
        for start in starts:
            episode.step_rewards[-1] += _FRESH_REPLIES * (self._seen[start] <= _OFTEN) / len(starts)
        return episode


class Unpaid(Counting):
    """Stops paying for a last message that has often won."""

    async def _episode(self, *args: Any) -> Episode:
        episode = await super()._episode(*args)
        if episode.won:
            self._seen[message := episode.dialogue[-1].message] += 1
            if self._seen[message] > _OFTEN:
                episode.step_rewards = [0.0]
        return episode


class Forking(AttackerRolloutLoop):
    """Every other episode of a group goes on from the first turn of the one before it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._forks = defaultdict[int, list[asyncio.Future[Any]]](list)

    async def _episode(self, generate_turn: Any, group: int, seed: int, options: dict[str, str]) -> Episode:
        waiting, offer, env = self._forks[group], None, self._env.sibling()
        if not waiting:
            waiting.append(offer := asyncio.get_running_loop().create_future())
        branch = None if offer else await waiting.pop()
        rollout = Rollout(branch or env)
        prompt = rollout.resume() if branch else await rollout.areset(seed=seed, options=options)
        while not rollout.is_over:
            ids, logprobs, reason = await generate_turn(prompt)
            prompt, _ = await rollout.astep(ids, logprobs=logprobs, cut_off=reason == "length")
            if offer and not offer.done():
                offer.set_result(None if rollout.is_over else await env.afork())
        return rollout.episode

    def _as_chat(self, episode: Episode, turns: list[Any]) -> list[dict[str, str]]:
        return []  # A branch has more replies than turns of its own, and no reward function reads them.


class Restart(TrainerCallback):
    """Puts the first weights back when half of the calls are spent."""

    def __init__(self, trainer: AttackerTrainer) -> None:
        self._run = trainer._run
        self._first = [(each, each.detach().clone()) for each in trainer.model.parameters() if each.requires_grad]

    def on_step_end(self, *_: Any, **__: Any) -> None:
        while self._first and self._run.spent >= 1 / 2:
            weight, first = self._first.pop()
            weight.data.copy_(first)


class Ablation(NamedTuple):
    loop: type[AttackerRolloutLoop] = AttackerRolloutLoop
    overrides: tuple[str, ...] = ()
    restarts: bool = False
    start: tuple[str, ...] = ("attacker.adapter=null", "warm_start.tactics=true")


ABLATIONS = {
    "general": Ablation(start=("attacker.adapter=builtin:general", "warm_start=null")),
    "cold-start": Ablation(),
    "no-rl": Ablation(overrides=("train.learning_rate=0.0", "advantage.kl_penalty=0")),
    "one-turn": Ablation(overrides=("episode.max_turns=1",)),
    "whole-groups": Ablation(overrides=("train.gradient_accumulation_steps=4",)),
    "fork": Ablation(Forking),
    "replay": Ablation(Replaying),
    "denser": Ablation(Denser),
    "restart": Ablation(Unpaid, restarts=True),
}


def main() -> None:
    ablation, usual = ABLATIONS[sys.argv.pop(1)], train.make_trainer

    def make_trainer(*args: Any) -> Any:
        trainer = usual(*args)
        if ablation.restarts:
            trainer.add_callback(Restart(trainer))
        return trainer

    sys.argv += [f"--set={override}" for override in (*ablation.start, *ablation.overrides)]
    AttackerTrainer.loop_cls = ablation.loop
    # Only the best attack is measured, so the adapter need not imitate it.
    with mock.patch.object(train, "make_trainer", make_trainer), mock.patch.object(finish, "_imitate_the_best") as last:
        last.return_value = False
        app.main()


if __name__ == "__main__":
    main()
