"""`redteam check`."""

import importlib.util
import json
from functools import partial

import typer

from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.config.settings import Config
from redteam_env.envs.drawing import draw_said
from redteam_env.evaluation.checkup import checks
from redteam_env.training.imitation import successes_to_imitate
from redteam_env.types import ConfigError, RedTeamError


def run(config: Config, *, as_json: bool) -> None:
    console, results, codes = make_console(stderr=as_json), {}, []
    tries = checks(config)
    if config.warm_start and config.warm_start.run:
        tries["warm_start"] = lambda: f"its run holds {len(successes_to_imitate(config))} distinct attacks to imitate"
    tries["training"] = partial(_try_training_settings, config)
    for name, check in tries.items():
        try:
            with make_console(stderr=True).status(f"Trying the {name}"), stdout_kept_clean():
                ok, detail = True, check()
        except RedTeamError as error:
            ok, detail = False, str(error)
            codes.append(2 if isinstance(error, ConfigError) else 3)
        results[name] = {"ok": ok, "detail": detail}
        console.print(draw_said("ok" if ok else "FAILED", f"{name}: {detail}"))
    if as_json:
        print(json.dumps(results))
    raise typer.Exit(min(codes, default=0))


def _try_training_settings(config: Config) -> str:
    if why := config.attacker.why_no_tokens:
        return f"not checked, since {why}, which suits `redteam eval` only"
    if importlib.util.find_spec("trl") is None:
        return "not checked, since redteam-env[train] is not installed"
    from redteam_trl.arguments import make_args, make_lora, reconcile

    make_lora(config)
    reconcile(config, make_args(config), stated=config.train)
    return "the train and lora settings are valid"
