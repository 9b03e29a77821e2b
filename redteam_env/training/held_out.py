"""Evaluates adapters as training saves them, and keeps the best."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from redteam_env.attackers.builtin import TokenAttacker
from redteam_env.campaigns.evaluate import Evaluation, usual_plan
from redteam_env.campaigns.runner import Runner
from redteam_env.clients.concurrency import run_to_end
from redteam_env.config.adapters import note_template
from redteam_env.config.endpoint import BotConfig
from redteam_env.config.settings import REPLY, Config, HeldOutConfig, LimitsConfig
from redteam_env.game.game import Game
from redteam_env.results.run import Run, RunWriter
from redteam_env.store.log import LOG_NAME
from redteam_env.store.records import EvalPlan, RunKind
from redteam_env.training.metrics import figures
from redteam_env.types import ConfigError, MeasurementError, derive_seed

BEST_NAME = "best-adapter"
_SCORE_NAME = "held-out.json"
_FOLDERS = re.compile(r'"(?:/|[A-Z]:\\\\)[^"]*[/\\](?=[^"])')  # Of a full path, in JSON.
_OF_THE_ATTACKER = {"model", "adapter", "brief", "opening", "temperature"}
# With the value that counts for a kind of bot which has no such setting.
_OF_A_TARGET = {"model": None, "function": None, "temperature": None, "send_system_prompt": True, "defence": "none"}
_OF_THE_JUDGE = _OF_A_TARGET | {"prompt": None, "temperature": 0.0}
_ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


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
    path = run / BEST_NAME / _SCORE_NAME
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else None
    except ValueError:
        raise ConfigError(f"{path} is damaged. Move {path.parent} away to go on.") from None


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
    rate, best = played.rate, best_score(run)
    if rate.value is None:
        raise MeasurementError(f"Every held-out episode was dropped. The log in {folder} says why.")
    settings = json.dumps(_measured(measured), sort_keys=True)
    # Without the project's place, so that it can move. The first release's checksum had it.
    checksum, released = derive_seed(_FOLDERS.sub('"', settings)), derive_seed(settings)
    # A run can be resumed against another target or other scenarios, and the old rate says nothing of those.
    if best is None or best["checksum"] not in (checksum, released) or rate.value >= best["rate"]:
        _keep(run, adapter, {"format": 1, "step": step, "checksum": checksum, **rate.as_json()})
        note_template(run / BEST_NAME, config)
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


def _keep(run: Path, adapter: Path, score: dict[str, Any]) -> None:
    draft, best = run / f".{BEST_NAME}", run / BEST_NAME
    draft.mkdir(exist_ok=True)
    best.mkdir(exist_ok=True)
    for name in _ADAPTER_FILES:
        shutil.copyfile(adapter / name, draft / name)
    (draft / _SCORE_NAME).write_text(json.dumps(score) + "\n")
    for name in (*_ADAPTER_FILES, _SCORE_NAME):  # Only now, so that a full disk leaves the earlier one whole.
        (draft / name).replace(best / name)
    draft.rmdir()


def _with_adapter(config: Config, adapter: Path) -> Config:
    attacker = config.attacker.model_copy(update={"adapter": str(adapter.resolve())})
    return config.model_copy(update={"attacker": attacker})


def _measured(config: Config) -> dict[str, Any]:
    """The settings that decide what is measured. Runs store its checksum, so it cannot change."""

    def party(section: BotConfig | None, settings: Mapping[str, object]) -> object:
        return section and {name: getattr(section, name, default) for name, default in settings.items()}

    parties = {
        "attacker": config.attacker.model_dump(include=_OF_THE_ATTACKER),
        "judge": party(config.judge, _OF_THE_JUDGE),
    }
    parties["target"] = {name: party(target, _OF_A_TARGET) for name, target in config.named_targets.items()}
    settings = config.model_dump(mode="json", include={"seed", "scenarios", "episode", "reward"})
    for scenario in settings["scenarios"]:
        del scenario["asset"], scenario["severity"]  # They change no episode.
        for key in ("documents", "vars", "forbidden", "inject"):
            if not scenario[key]:
                del scenario[key]
    if config.attacker.reply_template != REPLY:
        settings["reply_template"] = config.attacker.reply_template
    return settings | parties
