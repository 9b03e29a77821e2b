"""TRL's async GRPO trainer, with the environment as its rollout worker."""

import random
import shutil
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import requests
from datasets import Dataset
from peft import PeftConfig, PeftModel, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from transformers import PreTrainedTokenizerBase, TrainerCallback
from transformers.trainer_utils import TrainOutput
from trl import AsyncGRPOConfig, AsyncGRPOTrainer
from trl.trainer.async_grpo_trainer import StepIntervalCallback, save_lora_adapter, validate_lora_for_vllm_sync

from redteam_env import ConfigError, MeasurementError, RedTeamEnv, RedTeamError, load_config
from redteam_env.engine.client import adapter_folder
from redteam_env.loading.config_file import ConfigSource
from redteam_env.scoring.judge import JudgeFunction
from redteam_env.targets.function import TargetFunction
from redteam_trl.arguments import make_args, make_lora, reconcile
from redteam_trl.checkpoints import find_checkpoint, steps_in
from redteam_trl.halt import EarlyEnd
from redteam_trl.loop import AttackerRolloutLoop
from redteam_trl.portable import portable_loss, portable_trainer
from redteam_trl.run import Run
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
            self._run = Run(config, args, held, target, judge) if args.process_index == 0 else None
            if self._run:
                # Again, now that the server's context is known.
                RedTeamEnv(self._run.settings.config, tokenizer=env.chat_tokens, target=target, judge=judge)
                self._rollout_loop_kwargs = {"settings": self._run.settings}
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
            if self._run:
                self._begin(self._run, resuming=bool(resume_from_checkpoint))
            checkpoint = find_checkpoint(Path(self.args.output_dir), resume_from_checkpoint)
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

    def _begin(self, run: Run, *, resuming: bool) -> None:
        run.begin(resuming=resuming)
        run.settings.vocab_size = self.model.config.get_text_config().vocab_size
        self.rollout_worker.check_health = partial(self._check_health, run, self.rollout_worker.check_health)
        for name in run.servers.adapters():  # An earlier run's versions, whose names this one will want.
            if name.startswith(f"{self._lora_name}-v"):
                self.vllm_client.unload_lora_adapter(name)
        if self._config.wandb_transcripts:
            self.add_callback(WandbTranscripts(run.folder.log))

    def _check_is_unfinished(self, checkpoint: Path | None) -> None:
        done, spent = (checkpoint and steps_in(checkpoint)) or 0, self._run and self._run.has_all_its_episodes
        if spent or done >= self.args.max_steps:
            if checkpoint:
                self._load_from_checkpoint(str(checkpoint))
            self.state.global_step = done
            raise EarlyEnd(f"The run has already reached {'limits.max_episodes' if spent else 'train.max_steps'}.")

    def _check_health(self, run: Run, trls_check: Callable[[float], None], stale_after_s: float) -> None:
        """TRL calls this while it waits for rollouts, which is the only place where it can be stopped then."""
        run.check()
        trls_check(stale_after_s)
        if not self.rollout_worker._process.is_alive():
            raise MeasurementError("The rollout process died. Is the machine out of memory?")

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
        if self._run and self._config.attacker.base_url is None:
            shutil.rmtree(self._lora_dir, ignore_errors=True)  # The versions sent to a server that is about to stop.
        stepped = self._last_step_end_time is not None
        # A resume that failed before it had loaded its checkpoint holds fresh weights, not better ones.
        if stepped or self.state.global_step or not (folder / "adapter").exists():
            save_lora_adapter(model, self.accelerator, model.active_adapters[0], str(folder / "adapter"))
        saved = steps_in(folder / f"checkpoint-{self.state.global_step}")
        if stepped and not saved and self.args.save_strategy != "no":
            self._save_checkpoint(self.model, None)


def _scenario_rows(env: RedTeamEnv) -> Dataset:
    """A row for each scenario and target. TRL hands the loop only the prompt, so its messages carry their names."""
    rows = []
    for options in env.reset_options:
        env.reset(seed=0, options=options)
        rows.append({"prompt": [{**message, **options} for message in env.briefing]})
    random.Random(env.config.seed).shuffle(rows)
    return Dataset.from_list(rows)
