"""How `redteam train` ends a run that it began with a search: a race of its wins, then imitation of the best."""

import tempfile
from pathlib import Path
from typing import Any

from redteam_env.cli.terminal import Bar, make_console, stdout_kept_clean
from redteam_env.clients.concurrency import run_to_end
from redteam_env.config.settings import Config, WarmStartConfig
from redteam_env.envs.environments import chat_tokens_for
from redteam_env.envs.stream import check_first_turns_fit
from redteam_env.store.folder import RunFolder
from redteam_env.training.imitation import streams_of_tactics, streams_of_the_best
from redteam_env.training.kept import copy_adapter
from redteam_env.training.peak import Peak
from redteam_env.training.race import Race


def finish(config: Config, folder: Path, args: Any) -> bool:
    """Whether the adapter now imitates the best attacks. It does if they win more often than it did."""
    held = RunFolder(folder)
    try:
        _race(config, folder)
        return not (config.held_out or config.wrappers) and _imitate_the_best(config, folder, args)
    finally:
        held.release()


def _race(config: Config, folder: Path) -> None:
    bar = Bar()

    def progress(calls: int, planned: int) -> None:
        bar.show(lambda: (f"Sending the wins again, call {calls}/{planned}", calls / planned))

    with stdout_kept_clean(), bar.shown:
        run_to_end(Race(config, folder, progress).play())


def _imitate_the_best(config: Config, folder: Path, args: Any) -> bool:
    from redteam_trl.warm_start import imitate_successes

    tokens = chat_tokens_for(config)
    context = min(check_first_turns_fit(config, tokens), args.token_budget)
    streams, rate = streams_of_the_best(config, folder, tokens, context)
    if rate <= Peak(config, folder).rate_of_the_best:
        return False
    make_console(stderr=True).print("The best attacks win more often than the attacker, so it imitates them.")
    # After any start, a goal that has no win is kept in practice by the tactics.
    config = config.model_copy(update={"warm_start": config.warm_start or WarmStartConfig(tactics=True)})
    with tempfile.TemporaryDirectory(dir=folder) as draft, stdout_kept_clean():
        tactics = streams_of_tactics(config, tokens, context)
        imitate_successes(config, args, folder / "adapter", tactics, streams, Path(draft))
        copy_adapter(Path(draft), folder / "adapter")
    return True
