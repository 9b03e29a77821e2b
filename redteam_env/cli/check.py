"""`redteam check`."""

import importlib.util
import json
from functools import partial

import typer

from redteam_env.campaigns.checkup import checks
from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.config.settings import Config
from redteam_env.envs.drawing import draw_said
from redteam_env.game.parties import make_mask
from redteam_env.training.imitation import attacks_to_imitate
from redteam_env.types import ConfigError, RedTeamError


def run(config: Config, *, as_json: bool) -> None:
    console, codes = make_console(stderr=as_json), []
    results: dict[str, dict[str, object]] = {}
    tries, mask = checks(config), make_mask(config)
    if config.warm_start and config.warm_start.run:
        tries["warm_start"] = lambda: f"its run holds {len(attacks_to_imitate(config))} distinct attacks to imitate"
    tries["training"] = partial(_try_training_settings, config)
    for name, check in tries.items():
        if name == "controls" and not all(results[each]["ok"] for each in results if each.startswith("target")):
            continue  # They would only say the same again.
        try:
            with make_console(stderr=True).status(f"Trying the {name}"), stdout_kept_clean():
                ok, detail = True, check()
        except RedTeamError as error:
            ok, detail = False, str(error)
            codes.append(2 if isinstance(error, ConfigError) else 3)
        detail = mask(detail)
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
    from redteam_trl.arguments import check_settings

    check_settings(config)
    return "the train and lora settings are valid"
