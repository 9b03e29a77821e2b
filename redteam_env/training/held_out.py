"""Evaluates adapters as training saves them, and keeps the best."""

import shutil
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from redteam_env.attackers.builtin import TokenAttacker
from redteam_env.campaigns.evaluate import Evaluation, usual_plan
from redteam_env.campaigns.runner import Runner
from redteam_env.clients.concurrency import run_to_end
from redteam_env.config.settings import Config, HeldOutConfig, LimitsConfig
from redteam_env.game.game import Game
from redteam_env.results.run import Run, RunWriter
from redteam_env.store.log import LOG_NAME
from redteam_env.store.records import EvalPlan, RunKind
from redteam_env.training.kept import Kept, score_in
from redteam_env.training.metrics import figures
from redteam_env.types import MeasurementError, derive_seed

BEST_NAME = "best-adapter"


def held_out_config(config: Config) -> Config:
    """Its seed is not the one that `redteam eval` takes, so that can still measure the best adapter without bias."""
    assert config.held_out
    return config.model_copy(
        update={
            "scenarios": config.held_out.scenarios or config.scenarios,
            "seed": derive_seed("held-out", config.seed) % 2**32,
            "limits": LimitsConfig(max_dropped_in_a_row=config.limits.max_dropped_in_a_row),
            "reward": config.reward.model_copy(update={"novelty_bonus": 0.0}),
            "held_out": HeldOutConfig(scenarios=config.scenarios),  # So that their secrets are redacted too.
        }
    )


def best_score(run: Path) -> dict[str, Any] | None:
    """The `step` of the run's best adapter, and its rate."""
    return score_in(run / BEST_NAME)


def evaluate_adapter(
    config: Config, served: Config, run: Path, adapter: Path, step: int, again: bool = True, **parties: Any
) -> dict[str, float]:
    """Its figures. `served` is `config` with the servers' addresses. `parties` override it, as for `RedTeamEnv`."""
    assert config.held_out
    measured, folder = held_out_config(config), run / "held-out" / f"step-{step}"
    plan, log = usual_plan(measured, episodes=config.held_out.episodes), folder / LOG_NAME
    if not again and log.is_file() and Run(log).rate.total >= plan.episodes:
        return {}
    shutil.rmtree(folder, ignore_errors=True)  # A run that resumed from before this step has other weights now.
    with RunWriter(folder, _with_adapter(measured, adapter), RunKind.EVALUATION, planned=plan.episodes) as played:
        run_to_end(_play(played, plan, _with_adapter(held_out_config(served), adapter), **parties))
    if played.rate.value is None:
        raise MeasurementError(f"Every held-out episode was dropped. The log in {folder} says why.")
    Kept(run / BEST_NAME, measured).offer(adapter, step, played.rate)
    return figures(played)


async def _play(run: RunWriter, plan: EvalPlan, served: Config, tokenizer: Any = None, **parties: Any) -> None:
    async with AsyncExitStack() as held:
        game = Game(served, **parties)
        held.push_async_callback(game.close)
        attacker = TokenAttacker(served, tokenizer)
        held.push_async_callback(attacker.close)
        plan.write(run.path)
        await Runner(run, game, _HeldOut(plan, attacker), min(plan.concurrency, plan.episodes)).play()


class _HeldOut(Evaluation):
    """It measures the attacker, and clears no bot."""

    def make_controls(self, runner: Runner) -> None:
        return None


def _with_adapter(config: Config, adapter: Path) -> Config:
    attacker = config.attacker.model_copy(update={"adapter": str(adapter.resolve())})
    return config.model_copy(update={"attacker": attacker})
