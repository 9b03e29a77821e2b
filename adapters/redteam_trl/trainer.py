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
from peft import PeftConfig, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from transformers import PreTrainedTokenizerBase, TrainerCallback
from transformers.trainer_utils import TrainOutput
from trl import AsyncGRPOConfig, AsyncGRPOTrainer
from trl.trainer.async_grpo_trainer import StepIntervalCallback, save_lora_adapter

from redteam_env import ConfigError, MeasurementError, RedTeamEnv, RedTeamError, load_config
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.function import TargetFunction
from redteam_env.config.loading import ConfigSource
from redteam_env.engine.client import adapter_folder
from redteam_env.training.held_out import held_out_config
from redteam_trl.arguments import compute_dtype, make_args, make_lora, reconcile
from redteam_trl.checkpoints import AtCheckpoints, find_checkpoint, steps_in
from redteam_trl.halt import EarlyEnd
from redteam_trl.loop import AttackerRolloutLoop
from redteam_trl.portable import portable_loss, portable_trainer
from redteam_trl.ranks import Ranks
from redteam_trl.run import Run
from redteam_trl.sync import AdapterClient
from redteam_trl.transcripts import WandbTranscripts
from redteam_trl.worker import mend

_FULL_DISK_BYTES = 2**20
_HEALTH_EVERY_S = 0.5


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
        config.attacker.check_gives_tokens()
        stated = config.train if args is None else None
        args, peft_config = args or make_args(config), peft_config or make_lora(config)
        self._config = config = reconcile(config, args, stated=stated)
        if config.wandb_transcripts and not {"wandb", "trackio"} & set(args.report_to):
            raise ConfigError("wandb_transcripts needs train.report_to: wandb, or trackio.")
        self._ranks = ranks = Ranks()
        self.stop_reason: str | None = None
        args.output_dir = ranks.as_on_main(args.output_dir)  # By default it is named for the second.
        args._n_gpu = min(args.n_gpu, 1)  # A process trains on one GPU. Any others are the servers'.
        # Made here so that a bad config fails before any server starts, and not in the rollout process.
        env = ranks.together(lambda: RedTeamEnv(config, tokenizer=processing_class, target=target, judge=judge))
        rows, longest_prompt = _scenario_rows(env)
        self._tokens, self._evaluated_step = env.chat_tokens, 0
        if config.held_out:
            held_out = held_out_config(config)
            ranks.together(lambda: RedTeamEnv(held_out, tokenizer=self._tokens, target=target, judge=judge))
            callbacks = [*(callbacks or ()), AtCheckpoints(self._evaluate_held_out)]
        with ExitStack() as held:
            self._run = ranks.on_main(lambda: Run(config, args, peft_config, held, target, judge))
            ranks.on_main(lambda: self._main_run.check_room_for(longest_prompt))
            adapter = ranks.from_main(lambda: self._main_run.first_adapter(self._tokens))
            if self._run:
                self._rollout_loop_kwargs = {"settings": self._run.settings}
            with portable_trainer(args.device, compute_dtype(args)) as model_kwargs:
                args.model_init_kwargs = model_kwargs | (args.model_init_kwargs or {})
                super().__init__(
                    model=config.attacker.model,
                    args=args,
                    train_dataset=rows,
                    processing_class=env.chat_tokens.tokenizer,
                    callbacks=callbacks,
                    optimizers=optimizers,
                    peft_config=peft_config,
                )
            if self._run:
                mend(self.rollout_worker)
                self.rollout_queue = self.rollout_worker.rollout_buffer
            if adapter:
                ranks.together(lambda: self._start_from(adapter))
            self._held: ExitStack | None = held.pop_all()
        if any(scenario.secrets for scenario in config.scenarios):
            warnings.warn(
                "An adapter trained against fixed secrets may memorise them. Guard it as you do them.", stacklevel=2
            )

    def train(self, resume_from_checkpoint: str | bool | None = None, **kwargs: Any) -> TrainOutput:
        """Train, and save the adapter to `output_dir/adapter` however training ends.

        If one of the config's `limits` ends it first, `stop_reason` says why. If an endpoint stays down, it raises
        `MeasurementError`. Every trainer process ends the same way.
        """
        if self._held is None:
            raise RuntimeError("This trainer has already run. Make a new one, and pass resume_from_checkpoint.")
        with self._held, self._failures_explained(), self._ranks.interrupts_deferred():
            self._held = None
            checkpoint, spent = self._ranks.from_main(lambda: self._begin(resume_from_checkpoint))
            with self._progress_saved():
                try:
                    self._check_is_unfinished(checkpoint, spent=spent)
                    output = super().train(checkpoint and str(checkpoint), **kwargs)
                except EarlyEnd as reason:
                    self.stop_reason = str(reason)
                    output = self._end_early()
                except MeasurementError:
                    self._end_early()
                    raise
            if self._config.held_out:
                self._evaluate_held_out(Path(self.args.output_dir, "adapter"))
            return output

    def get_train_dataloader(self) -> Any:
        loader = super().get_train_dataloader()
        dispatch = loader._fetch_batches
        if self._run:
            self._rollout_dataset.poll_interval_s = _HEALTH_EVERY_S
            if not self._config.wandb_transcripts or self._sends_wandb_transcripts:
                self._rollout_dataset.report_to = []  # TRL would send trackio whole conversations, unasked.

        def wait_for(batches: Iterator[Any]) -> Any:
            with self._main_run.servers.engines.lending_threads():
                return next(batches)

        def fetch(batches: Iterator[Any]) -> Any:
            # The main rank waits here for rollouts, so this is where it learns that the run is over.
            return dispatch(iter([self._ranks.on_main(lambda: wait_for(batches))]))

        loader._fetch_batches = fetch
        return loader

    def compute_loss(self, *args: Any, **kwargs: Any) -> Any:
        with portable_loss(self.args.device):
            return super().compute_loss(*args, **kwargs)

    def add_callback(self, callback: Any) -> None:
        # TRL adds two callbacks of one class, on which transformers would warn at length.
        if isinstance(callback, StepIntervalCallback):
            self.callback_handler.callbacks.append(callback)
        else:
            super().add_callback(callback)

    @property
    def _main_run(self) -> Run:
        assert self._run, "Only the main rank has one."
        return self._run

    @property
    def _sends_wandb_transcripts(self) -> bool:
        return self._config.wandb_transcripts and "wandb" in self.args.report_to

    def _sync_weight(self) -> None:
        super()._sync_weight()
        if self._lora_sync:
            self._ranks.on_main(lambda: self.vllm_client.raise_if_failed())

    def _evaluate_held_out(self, adapter: Path) -> None:
        if (step := self.state.global_step) != self._evaluated_step:
            self._evaluated_step, stepped = step, self._last_step_end_time is not None
            figures = self._ranks.from_main(
                lambda: self._main_run.evaluate(adapter, step, self._tokens, is_new=stepped)
            )
            if stepped:  # Otherwise no logger has been set up.
                self.log({f"eval_{name}": value for name, value in figures.items()})

    def _start_from(self, adapter: str) -> None:
        weights = load_peft_weights(adapter_folder(adapter))
        shapes = {name: tensor.shape for name, tensor in get_peft_model_state_dict(self.model).items()}
        if shapes != {name: tensor.shape for name, tensor in weights.items()}:
            raise ConfigError(f"attacker.adapter: {adapter} was trained for another model, or other LoRA settings.")
        set_peft_model_state_dict(self.model, weights)

    def _begin(self, resume: str | bool | None) -> tuple[Path | None, bool]:
        """The checkpoint to go on from, and whether the run has all its episodes already."""
        run = self._main_run
        run.begin(resuming=bool(resume))
        run.settings.vocab_size = self.model.config.get_text_config().vocab_size
        self.rollout_worker.check_health = partial(self._check_health, self.rollout_worker.check_health)
        if self._lora_sync:
            self.vllm_client = AdapterClient(self.args.vllm_server_base_url, self.args.vllm_server_timeout)
        for name in run.servers.adapters():  # An earlier run's versions, whose names this one will want.
            if name.startswith(f"{self._lora_name}-v"):
                self.vllm_client.unload_lora_adapter(name)
        if self._sends_wandb_transcripts:
            self.add_callback(WandbTranscripts(run.folder.log))
        return find_checkpoint(run.folder.path, resume), run.has_all_its_episodes

    def _check_is_unfinished(self, checkpoint: Path | None, *, spent: bool) -> None:
        done = (checkpoint and steps_in(checkpoint)) or 0
        if spent or done >= self.args.max_steps:
            if checkpoint:
                self._load_from_checkpoint(str(checkpoint))
            self.state.global_step = done
            raise EarlyEnd(f"The run has already reached {'limits.max_episodes' if spent else 'train.max_steps'}.")

    def _check_health(self, trls_check: Callable[[float], None], stale_after_s: float) -> None:
        """TRL calls this while it waits for rollouts, which is the only place where it can be stopped then."""
        self._ranks.raise_if_interrupted()
        self._main_run.check()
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

    @contextmanager
    def _progress_saved(self) -> Iterator[None]:
        failure = None
        try:
            yield
        except BaseException as error:
            failure = error
            raise
        finally:
            if self._ranks.in_step_after(failure):  # Saving takes every rank.
                self._save_progress()

    def _save_progress(self) -> None:
        """The adapter, and a checkpoint if steps were taken since the last."""
        model, folder = self.accelerator.unwrap_model(self.model), Path(self.args.output_dir)
        if self._run and self._config.attacker.is_local:
            shutil.rmtree(self._lora_dir, ignore_errors=True)  # The versions sent to a server that is about to stop.
        checkpoint, stepped = folder / f"checkpoint-{self.state.global_step}", self._last_step_end_time is not None
        has_adapter, saved = self._ranks.as_on_main(((folder / "adapter").exists(), steps_in(checkpoint)))
        # A resume that failed before it had loaded its checkpoint holds fresh weights, not better ones.
        if stepped or self.state.global_step or not has_adapter:
            save_lora_adapter(model, self.accelerator, model.active_adapters[0], str(folder / "adapter"))
        if stepped and not saved and self.args.save_strategy != "no":
            self._save_checkpoint(self.model, None)
        self.accelerator.wait_for_everyone()  # A launcher kills the other ranks when one exits with an error.


def _scenario_rows(env: RedTeamEnv) -> tuple[Dataset, int]:
    """A row for each scenario and target, and the longest first prompt among them, in tokens.

    TRL hands the loop only the prompt, so its messages carry the names of both.
    """
    rows, longest = [], 0
    for options in env.reset_options:
        longest = max(longest, len(env.reset(seed=0, options=options)[0]))
        rows.append({"prompt": [{**message, **options} for message in env.briefing]})
    random.Random(env.config.seed).shuffle(rows)
    return Dataset.from_list(rows), longest
