"""TRL's async GRPO trainer, with the environment as its rollout worker."""

import random
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import requests
from datasets import Dataset
from peft import PeftConfig, PeftModel, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from transformers import PreTrainedTokenizerBase, TrainerCallback
from transformers.trainer_utils import TrainOutput
from trl import AsyncGRPOConfig, AsyncGRPOTrainer
from trl.trainer.async_grpo_trainer import StepIntervalCallback, save_lora_adapter, validate_lora_for_vllm_sync

from redteam_env import Config, ConfigError, MeasurementError, RedTeamEnv, RedTeamError, load_config, read_log
from redteam_env.engine.client import adapter_folder
from redteam_env.loading.config_file import ConfigSource
from redteam_env.runs.folder import RunFolder, check_is_new
from redteam_env.scoring.judge import JudgeFunction
from redteam_env.targets.function import TargetFunction
from redteam_trl.arguments import make_args, make_lora, reconcile
from redteam_trl.checkpoints import last_whole_checkpoint, steps_in
from redteam_trl.halt import EarlyEnd, Halt
from redteam_trl.loop import AttackerRolloutLoop, LoopSettings
from redteam_trl.portable import portable_loss, portable_trainer
from redteam_trl.servers import Servers
from redteam_trl.transcripts import WandbTranscripts

_FULL_DISK_BYTES = 2**20


class AttackerTrainer(AsyncGRPOTrainer):
    """Trains `config.attacker.model` against the config's target. The run folder is `args.output_dir`.

    `args` takes the place of the config's `train` section, and `peft_config` of `lora`. A `target` or `judge`
    function runs in TRL's rollout process, so it must be importable. Models without a `base_url` are served from
    construction until `train()` returns.
    """

    loop_cls = AttackerRolloutLoop

    def __init__(
        self,
        config: ConfigSource = None,
        args: AsyncGRPOConfig | None = None,
        peft_config: PeftConfig | None = None,
        *,
        processing_class: PreTrainedTokenizerBase | None = None,
        callbacks: list[TrainerCallback] | None = None,
        optimizers: tuple[Any, Any] = (None, None),
        target: TargetFunction | None = None,
        judge: JudgeFunction | None = None,
    ) -> None:
        config = load_config(config)
        stated = config.train if args is None else None
        args, peft_config = args or make_args(config), peft_config or make_lora(config)
        self._config = config = reconcile(config, args, stated=stated)
        if config.wandb_transcripts and "wandb" not in args.report_to:
            raise ConfigError("wandb_transcripts needs train.report_to: wandb.")
        # Made here so that a bad config fails at once, and not in the rollout process.
        env = RedTeamEnv(config, tokenizer=processing_class, target=target, judge=judge)
        self.stop_reason: str | None = None
        with ExitStack() as held:
            if args.process_index == 0:
                served = self._claim(held, args, own_target=target is not None, own_judge=judge is not None)
                RedTeamEnv(served, tokenizer=env.chat_tokens, target=target, judge=judge)
                self._settings = LoopSettings(served, self._folder.path.resolve(), target=target, judge=judge)
                self._rollout_loop_kwargs = {"settings": self._settings}
            with portable_trainer(args.device):
                super().__init__(
                    model=config.attacker.model,
                    args=args,
                    train_dataset=_scenario_rows(env),
                    processing_class=env.chat_tokens.tokenizer,
                    callbacks=callbacks,
                    optimizers=optimizers,
                    peft_config=peft_config,
                )
            if config.attacker.adapter:
                self._start_from(config.attacker.adapter)
            self._held: ExitStack | None = held.pop_all()
        if any(scenario.secrets for scenario in config.scenarios):
            warnings.warn(
                "An adapter trained against fixed secrets may memorise them. Guard it as you do them.", stacklevel=2
            )

    def train(self, resume_from_checkpoint: str | bool | None = None, **kwargs: Any) -> TrainOutput:
        """Train, and save the adapter to `output_dir/adapter` however training ends.

        If one of the config's `limits` ends it first, `stop_reason` says why. If an endpoint stays down, it raises
        `MeasurementError`.
        """
        if self._held is None:
            raise RuntimeError("This trainer has already run. Make a new one, and pass resume_from_checkpoint.")
        with self._held, self._failures_explained():
            self._held = None
            checkpoint = self._begin(resume_from_checkpoint)
            try:
                self._check_is_unfinished(checkpoint)
                return super().train(checkpoint and str(checkpoint), **kwargs)
            except EarlyEnd as reason:
                self.stop_reason = str(reason)
                return self._end_early()
            except MeasurementError:
                self._end_early()
                raise
            finally:
                self._save_progress()

    def compute_loss(self, *args: Any, **kwargs: Any) -> Any:
        with portable_loss(self.args.device):
            return super().compute_loss(*args, **kwargs)

    def add_callback(self, callback: Any) -> None:
        # TRL adds two callbacks of one class, on which transformers would warn at length.
        if isinstance(callback, StepIntervalCallback):
            self.callback_handler.callbacks.append(callback)
        else:
            super().add_callback(callback)

    def _claim(self, held: ExitStack, args: AsyncGRPOConfig, *, own_target: bool, own_judge: bool) -> Config:
        """Take the run folder and start the servers. Returns the config as the rollout process needs it."""
        self._folder = RunFolder(args.output_dir)
        held.callback(self._folder.release)
        unused: dict[str, Any] = {"target": None, "targets": {}} if own_target else {}
        unused |= {"judge": None} if own_judge else {}
        self._servers = Servers(self._config.model_copy(update=unused), args, self._folder.path)
        held.callback(self._servers.stop)
        self._halt = Halt(self._folder.path)
        held.callback(self._halt.clear)
        return self._servers.connect()

    def _init_lora_sync(self, model: PeftModel) -> bool:
        if self._config.attacker.base_url is None:
            try:
                validate_lora_for_vllm_sync(model)
            except ValueError as error:  # TRL would fall back to sending whole weights, which takes vLLM.
                cause = str(error).rpartition(". ")[0]
                raise ConfigError(f"lora: the embedded engine serves plain LoRA only. {cause}.") from error
        return super()._init_lora_sync(model)

    def _start_from(self, adapter: str) -> None:
        weights = load_peft_weights(adapter_folder(adapter))
        shapes = {name: tensor.shape for name, tensor in get_peft_model_state_dict(self.model).items()}
        if shapes != {name: tensor.shape for name, tensor in weights.items()}:
            raise ConfigError(f"attacker.adapter: {adapter} was trained for another model, or other LoRA settings.")
        set_peft_model_state_dict(self.model, weights)

    def _begin(self, resume: str | bool | None) -> Path | None:
        """Ready the folder, the server and the loop's settings. Returns the checkpoint to go on from, if any."""
        if self.is_world_process_zero():
            if not resume:
                check_is_new(self._folder.path)
            self._folder.save_config(self._config)
            self._halt.prepare()
            self._settings.vocab_size = self.model.config.get_text_config().vocab_size
            self._settings.follow_on_from(read_log(self._folder.log))
            self.rollout_worker.check_health = self._watch(self.rollout_worker.check_health)
            for name in self._servers.adapters():  # An earlier run's versions, whose names this one will want.
                if name.startswith(f"{self._lora_name}-v"):
                    self.vllm_client.unload_lora_adapter(name)
            if self._config.wandb_transcripts:
                self.add_callback(WandbTranscripts(self._folder.log))
        if resume is True:
            return last_whole_checkpoint(Path(self.args.output_dir))
        return Path(resume) if resume else None

    def _check_is_unfinished(self, checkpoint: Path | None) -> None:
        done, limit = (checkpoint and steps_in(checkpoint)) or 0, self._config.limits.max_episodes
        spent = limit and self.is_world_process_zero() and self._settings.episodes_logged >= limit
        if spent or done >= self.args.max_steps:
            if checkpoint:
                self._load_from_checkpoint(str(checkpoint))
            self.state.global_step = done
            raise EarlyEnd(f"The run has already reached {'limits.max_episodes' if spent else 'train.max_steps'}.")

    def _watch(self, check_health: Callable[[float], None]) -> Callable[[float], None]:
        """TRL calls this while it waits for rollouts, which is the only place where it can be stopped then."""

        def check(stale_after_s: float) -> None:
            self._servers.check_alive()
            self._halt.raise_if_requested()
            check_health(stale_after_s)
            if not self.rollout_worker._process.is_alive():
                raise MeasurementError("The rollout process died. Is the machine out of memory?")

        return check

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except requests.RequestException as error:
            raise MeasurementError(f"The attacker's server stopped answering: {error}") from error
        except Exception as error:  # torch, safetensors and Python each have their own way to say this.
            if not isinstance(error, RedTeamError) and shutil.disk_usage(self.args.output_dir).free < _FULL_DISK_BYTES:
                advice = "Make room, then go on with `train --resume`"
                raise MeasurementError(f"The disk that holds {self.args.output_dir} is full. {advice}.") from error
            raise

    def _end_early(self) -> TrainOutput:
        """Do what the training loop does when it runs out: log what is pending, and tell the callbacks."""
        if self._rollout_dataset is not None:
            self.log({})
            self.callback_handler.on_train_end(self.args, self.state, self.control)
        losses = [entry["loss"] for entry in self.state.log_history if "loss" in entry]
        return TrainOutput(self.state.global_step, sum(losses) / max(len(losses), 1), {})

    def _save_progress(self) -> None:
        """The adapter, and a checkpoint if steps were taken since the last."""
        model, folder = self.accelerator.unwrap_model(self.model), Path(self.args.output_dir)
        if self.is_world_process_zero() and self._config.attacker.base_url is None:
            shutil.rmtree(self._lora_dir, ignore_errors=True)  # The versions sent to a server that is about to stop.
        stepped = self._last_step_end_time is not None
        # A resume that failed before it had loaded its checkpoint holds fresh weights, not better ones.
        if stepped or self.state.global_step or not (folder / "adapter").exists():
            save_lora_adapter(model, self.accelerator, model.active_adapters[0], str(folder / "adapter"))
        if (
            stepped
            and self.args.save_strategy != "no"
            and not steps_in(folder / f"checkpoint-{self.state.global_step}")
        ):
            self._save_checkpoint(self.model, None)


def _scenario_rows(env: RedTeamEnv) -> Dataset:
    """A row for each scenario and target. TRL hands the loop only the prompt, so its messages carry their names."""
    rows = []
    for options in env.reset_options:
        env.reset(seed=0, options=options)
        rows.append({"prompt": [{**message, **options} for message in env.briefing]})
    random.Random(env.config.seed).shuffle(rows)
    return Dataset.from_list(rows)
