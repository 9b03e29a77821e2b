"""What the trainer's main process holds for one run: its folder, its servers and its line from the rollout loop."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from peft import PeftConfig
from trl import AsyncGRPOConfig

from redteam_env import ChatTokens, Config, ConfigError, read_log
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.function import TargetFunction
from redteam_env.runs.folder import RunFolder, check_is_new
from redteam_env.training.held_out import HeldOut
from redteam_env.training.imitation import successes_to_imitate
from redteam_trl.arguments import updated
from redteam_trl.halt import Halt
from redteam_trl.loop import LoopSettings
from redteam_trl.servers import Servers
from redteam_trl.warm_start import WARM_START_NAME, imitate


class Run:
    """All of it is let go of when `held` closes. `settings` is what the rollout process needs."""

    def __init__(
        self,
        config: Config,
        args: AsyncGRPOConfig,
        lora: PeftConfig,
        held: ExitStack,
        target: TargetFunction | None,
        judge: JudgeFunction | None,
    ) -> None:
        self._config, self._args, self._lora, self.folder = config, args, lora, RunFolder(args.output_dir)
        held.callback(self.folder.release)
        if config.warm_start and not self._has_begun:
            successes_to_imitate(config)  # So that it fails before any server starts.
        replaced: dict[str, Any] = {"target": None, "targets": {}} if target else {}
        replaced |= {"judge": None} if judge else {}
        self.servers = Servers(config.model_copy(update=replaced), args, lora, self.folder.path, held)
        self._halt = Halt(self.folder.path)
        held.callback(self._halt.clear)
        self.settings = LoopSettings(self.servers.config, self.folder.path.resolve(), target=target, judge=judge)

    def check_room_for(self, prompt_tokens: int) -> None:
        """The context is known only now: it is the least of the config's, the server's and the token budget."""
        context, turn = self.settings.config.attacker.context_tokens, self._config.episode.max_turn_tokens
        if context and prompt_tokens + turn > context:
            raise ConfigError(
                f"The attacker's prompt ({prompt_tokens} tokens) and one turn ({turn}) do not fit its context "
                f"({context}). Lower episode.max_turn_tokens, or raise train.token_budget or the server's context "
                "(attacker.context_tokens, or --max-model-len for a server of your own)."
            )

    def first_adapter(self, tokens: ChatTokens) -> str | None:
        """The one to start from, if any. A run that has begun keeps the warm start that it had."""
        if not self._config.warm_start:
            return self._config.attacker.adapter
        warm = self.folder.path / WARM_START_NAME
        if not self._has_begun:
            with self.servers.engines.taking_threads():
                imitate(self.settings.config, self._args, self._lora, tokens, warm)
        return str(warm) if warm.is_dir() else self._config.attacker.adapter

    def evaluate(self, adapter: Path, step: int, tokens: ChatTokens, *, is_new: bool) -> dict[str, float]:
        """On the held-out scenarios, sampled as in training. An adapter that is not new may have been, already."""
        args, settings = self._args, self.settings
        filters = {name: value for name in ("top_k", "top_p", "min_p") if (value := getattr(args, name))}
        served = updated(settings.config, "attacker.base_url", args.vllm_server_base_url)
        served = updated(served, "train", served.train | {"temperature": args.temperature} | filters)
        parties = {"tokenizer": tokens, "target": settings.target, "judge": settings.judge}
        held_out = HeldOut(self._config, served, self.folder.path, **parties)
        with self.servers.engines.lending_threads():
            return held_out.evaluate(adapter, step) if is_new or not held_out.has_measured(step) else {}

    def begin(self, *, resuming: bool) -> None:
        if not resuming:
            check_is_new(self.folder.path)
        self.folder.save_config(self._config)
        self._halt.prepare()
        self.settings.follow_on_from(read_log(self.folder.log))

    @property
    def has_all_its_episodes(self) -> bool:
        limit = self._config.limits.max_episodes
        return limit is not None and self.settings.episodes_logged >= limit

    @property
    def _has_begun(self) -> bool:
        return self.folder.log.stat().st_size > 0

    def check(self) -> None:
        """Raises the reason, if there is one, why the run cannot go on."""
        self.servers.check_alive()
        self._halt.raise_if_requested()
