"""TRL's async GRPO trainer, with the environment as its rollout worker."""

import pickle
import shutil
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal
from unittest import mock

import requests
import torch
from datasets import Dataset
from peft import PeftConfig, PeftModel
from peft.helpers import disable_input_dtype_casting
from transformers import PreTrainedTokenizerBase, TrainerCallback
from transformers.trainer_utils import TrainOutput
from trl import AsyncGRPOConfig, AsyncGRPOTrainer
from trl.trainer.async_grpo_trainer import save_lora_adapter

from redteam_env import (
    BudgetSpent,
    ConfigError,
    ConfigSource,
    JudgeFunction,
    MeasurementError,
    RedTeamEnv,
    RedTeamError,
    Servers,
    TargetSource,
    TrainingRun,
    load_config,
)
from redteam_trl.arguments import compute_dtype, make_args, reconcile, server_requirements
from redteam_trl.batches import Batches
from redteam_trl.callbacks import AtCheckpoints, FollowBudget, MetricsFile, WandbTranscripts
from redteam_trl.checkpoints import find_checkpoint, steps_in
from redteam_trl.dataset import rows_of
from redteam_trl.imitation import start_from
from redteam_trl.kernels import cpu_friendly_loss, usable_attention
from redteam_trl.loop import AttackerRolloutLoop, LoopSettings
from redteam_trl.model import check_fits_the_window, choose_lora, with_model
from redteam_trl.processes import AdapterClient, Ranks, StopReason, mend
from redteam_trl.reference import Reference
from redteam_trl.sides import as_given, as_policy, make_env
from redteam_trl.versions import VersionSaver
from redteam_trl.warm_start import imitate

_FULL_DISK_BYTES = 2**20
_HEALTH_EVERY_S = 0.5


class AttackerTrainer(AsyncGRPOTrainer):
    """Trains `config.attacker.model` against the config's target. The run folder is `args.output_dir`.

    With `policy: target` it trains the target's model instead, in `RedTeamDefender-v0`.

    Models without a `base_url` are served from construction until `train()` returns. `target`, `judge`, `wrap_env`
    and `reward_funcs` run in TRL's rollout process, so they must be importable.

    Args:
        config: A path, a dict or a `Config`.
        args: TRL's settings, in place of the config's `train`.
        peft_config: The adapter's settings, in place of the config's `lora`. `False` trains every weight.
        model: A name, or a loaded model with or without an adapter, in place of `attacker.model`.
        reward_funcs: TRL's reward functions, whose rewards are added to the episode's. They see no dropped episode.
        train_dataset: A scenario in each row, in place of the config's. The reward functions get all of its columns.
        processing_class: A tokenizer, in place of the model's own.
        callbacks: As for any `Trainer`.
        optimizers: As for any `Trainer`.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        attacker: With `policy: target`, whom the bot plays against, as for `RedTeamDefenderEnv`.
        wrap_env: Puts each episode's environment in a Gymnasium wrapper.
        focus: The ids of the scenarios to play, if not all. A warm start and the masking of secrets still cover all.
    """

    loop_cls = AttackerRolloutLoop

    def __init__(
        self,
        config: ConfigSource = None,
        args: AsyncGRPOConfig | None = None,
        peft_config: PeftConfig | Literal[False] | None = None,
        *,
        model: Any = None,
        reward_funcs: Callable[..., Any] | list[Callable[..., Any]] | None = None,
        train_dataset: Dataset | None = None,
        processing_class: PreTrainedTokenizerBase | None = None,
        callbacks: list[TrainerCallback] | None = None,
        optimizers: tuple[Any, Any] = (None, None),
        target: TargetSource | None = None,
        judge: JudgeFunction | None = None,
        attacker: Any = None,
        wrap_env: Callable[[Any], Any] | None = None,
        focus: Collection[str] = (),
    ) -> None:
        given = load_config(config, scenarios=train_dataset)
        focus = [given.scenario(name).id for name in focus]
        config = with_model(as_policy(given), model)
        self._wrap_env = wrap_env
        self._attacker = attacker
        config.attacker.check_gives_tokens()
        stated = config.train if args is None else None
        lora = choose_lora(config, peft_config, model)
        args = args or make_args(config, is_adapter=lora is not None)
        self._config = config = reconcile(config, args, stated=stated)
        self._given = given = as_given(config, given)
        if config.wandb_transcripts and not {"wandb", "trackio"} & set(args.report_to):
            raise ConfigError("wandb_transcripts needs train.report_to: wandb, or trackio.")
        self._sends_wandb_transcripts = config.wandb_transcripts and "wandb" in args.report_to
        self._ranks = ranks = Ranks()
        self.stop_reason: str | None = None
        self.adapter_step = 0
        # With rewards of the user's own, an adapter that wins less often may be the one that they want.
        self._goes_by_wins = config.policy == "attacker" and not (reward_funcs or wrap_env or config.wrappers)
        args.output_dir = ranks.as_on_main(args.output_dir)  # By default it is named for the second.
        args._n_gpu = min(args.n_gpu, 1)  # A process trains on one GPU. Any others are the servers'.
        # Made here so that a bad config fails before any server starts, and not in the rollout process.
        parties = {"target": target, "judge": judge, "attacker": attacker}
        env = ranks.together(lambda: make_env(given, config, tokenizer=processing_class, **parties))
        self._parties: dict[str, Any] = {"tokenizer": env.chat_tokens, "target": target, "judge": judge}
        _check_can_be_sent(**parties, wrap_env=wrap_env, reward_funcs=reward_funcs)
        columns = {scenario.id: row for scenario, row in zip(config.scenarios, train_dataset or (), strict=False)}
        with env:
            rows = rows_of(env, columns, focus)
        self._evaluated_step, self._save_version = 0, VersionSaver()
        if config.held_out:
            callbacks = [*(callbacks or ()), AtCheckpoints(self._evaluate_held_out)]
        with ExitStack() as held:
            ranks.on_main(lambda: self._open_run(args, lora, held))
            adapter = ranks.from_main(lambda: self._first_adapter(args, lora))
            with usable_attention(args.device, compute_dtype(args)) as model_kwargs:
                if isinstance(model, str | None):
                    args.model_init_kwargs = model_kwargs | (args.model_init_kwargs or {})
                super().__init__(
                    model=config.attacker.model if model is None else model,
                    reward_funcs=reward_funcs,
                    args=args,
                    train_dataset=rows,
                    processing_class=env.chat_tokens.tokenizer,
                    callbacks=callbacks,
                    optimizers=optimizers,
                    peft_config=None if isinstance(model, PeftModel) else lora,
                )
            ranks.on_main(lambda: check_fits_the_window(self.model.config, self._servers.config))
            if ranks.is_main:
                mend(self.rollout_worker)
                self.rollout_queue = self.rollout_worker.rollout_buffer
                self.add_callback(MetricsFile(self._run))
            if optimizers[1] is None:
                self.add_callback(FollowBudget(lambda: ranks.from_main(lambda: self._run.spent)))
            if adapter:
                ranks.together(lambda: start_from(self.model, adapter))
            penalty = config.advantage.kl_penalty
            if penalty and self.is_fsdp_enabled:
                raise ConfigError(
                    "advantage.kl_penalty keeps a copy of the trained weights, which FSDP does not allow."
                )
            self._reference = Reference(self.model, penalty) if penalty else None
            self._held: ExitStack | None = held.pop_all()
        if config.policy == "attacker" and any(scenario.secrets for scenario in config.scenarios):
            risk = "An adapter trained against fixed secrets may memorise them. Guard it as you do them."
            warnings.warn(risk, stacklevel=2)

    def train(self, resume_from_checkpoint: str | bool | None = None, **kwargs: Any) -> TrainOutput:
        """Train, and save `output_dir/adapter` however training ends, or without an adapter `output_dir/model`.

        That is the best adapter, and `adapter_step` says of which step. The last is in the last checkpoint.
        If one of the config's `limits` ends it first, `stop_reason` says why. If an endpoint stays down, it raises
        `MeasurementError`. Every trainer process ends the same way.
        """
        if self._held is None:
            raise RuntimeError("This trainer has already run. Make a new one, and pass resume_from_checkpoint.")
        with self._held, self._failures_explained(), self._ranks.interrupts_deferred():
            self._held = None
            checkpoint, spent = self._ranks.from_main(lambda: self._begin(resume_from_checkpoint))
            try:
                output = self._train_to_a_limit(checkpoint, spent, **kwargs)
            except BaseException as failure:
                if self._ranks.in_step_after(failure):  # Saving takes every rank.
                    self._save_progress()
                    self._restore_the_best()
                raise
            self._save_progress()
            if self._config.held_out:
                self._evaluate_held_out(Path(self.args.output_dir, "adapter"))
            self._restore_the_best()
            return output

    def get_train_dataloader(self) -> Any:
        """TRL's loader of rollouts, which raises on every rank once the run is over."""
        rows = super().get_train_dataloader().base_dataloader
        if self._ranks.is_main:
            self._rollout_dataset.poll_interval_s = _HEALTH_EVERY_S
            if not self._config.wandb_transcripts or self._sends_wandb_transcripts:
                self._rollout_dataset.report_to = []  # TRL would send trackio whole conversations, unasked.
        return Batches(rows, self._ranks, self.args.device, lambda: self._servers.lending_threads())

    def compute_loss(self, model: Any, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        """TRL's loss, with `advantage.kl_penalty`, and with kernels that also run on a CPU."""
        # PEFT would widen each layer's input to float32, only for autocast to narrow it again.
        with cpu_friendly_loss(self.args.device), disable_input_dtype_casting(model, self.accelerator.native_amp):
            if self._reference:
                inputs, divergence = self._reference.penalise(inputs, self._share_of_peak_rate())
                self._metrics["train"]["kl"].append(divergence)
            return super().compute_loss(model, inputs, *args, **kwargs)

    def _share_of_peak_rate(self) -> float:
        settings = self.optimizer.param_groups[0]
        return float(settings["lr"] / peak) if (peak := settings.get("initial_lr")) else 1.0

    def _open_run(self, args: AsyncGRPOConfig, lora: PeftConfig | None, held: ExitStack) -> None:
        """Take the folder and start the servers, until `held` closes. Only the main rank has them."""
        applies, size = ["curriculum", "save_tokens", "policy"], args.num_generations
        if self._config.policy == "attacker":
            applies += ["warm_start", "held_out"]
        self._run = run = TrainingRun(self._given, args.output_dir, applies=applies, group_size=size, exclusive=True)
        held.callback(run.close)
        if self._config.held_out:
            RedTeamEnv(run.held_out_config, **self._parties)  # It too must fail before any server starts.
        target, judge = self._parties["target"], self._parties["judge"]
        agent = None if hasattr(self._config.target, "model") else self._config.target  # For its settings.
        replaced: dict[str, Any] = {"target": agent, "targets": {}} if target else {}
        replaced |= {"judge": None} if judge else {}
        self._servers = Servers(self._config.model_copy(update=replaced), server_requirements(args, lora), run.folder)
        held.callback(self._servers.close)
        args.vllm_server_base_url = self._servers.config.attacker.base_url
        self._reason = StopReason(run.folder)
        held.callback(self._reason.path.unlink, missing_ok=True)
        settings = LoopSettings(
            run, self._servers.config, target, judge, wrap_env=self._wrap_env, attacker=self._attacker
        )
        self._rollout_loop_kwargs = {"settings": settings}

    def _first_adapter(self, args: AsyncGRPOConfig, lora: PeftConfig | None) -> str | None:
        """The one to start from, if any. A run that has begun keeps the warm start that it had."""
        config, warm = self._config, self._run.folder / "warm-start"
        context = self._servers.config.attacker.context_tokens or 0
        try:  # The context is known only now: it is the least of the config's, the server's and the token budget.
            make_env(self._given, self._servers.config, **self._parties)
        except ConfigError as error:
            raise ConfigError(f"{error} Or raise train.token_budget, or your own server's --max-model-len.") from None
        if config.warm_start and not self._episodes_logged:
            streams = partial(self._run.streams_to_imitate, self._parties["tokenizer"], context)
            with self._servers.taking_threads():
                imitate(config, args, lora, streams(only="tactics"), streams(only="run"), warm)
        return str(warm) if config.warm_start and warm.is_dir() else config.attacker.adapter_folder()

    @property
    def _episodes_logged(self) -> int:
        return self._run.rate.total + self._run.rate.dropped

    def _sync_weight(self) -> None:
        with mock.patch("trl.trainer.async_grpo_trainer.save_lora_adapter", self._save_version):
            super()._sync_weight()
        if self._lora_sync:
            self._ranks.on_main(self._offer_version)

    def _offer_version(self) -> None:
        self.vllm_client.raise_if_failed()
        if self._goes_by_wins and not self._config.held_out:
            version = Path(self._lora_dir, f"{self._lora_name}-v{self.model_version}")
            self._run.offer_adapter(version, self.state.global_step)

    def _restore_the_best(self) -> None:
        self.adapter_step = self.state.global_step
        if self._ranks.is_main and self._lora_sync and self._goes_by_wins:
            step = self._run.restore_best_adapter(Path(self.args.output_dir, "adapter"))
            self.adapter_step = self.adapter_step if step is None else step

    def _evaluate_held_out(self, adapter: Path) -> None:
        step, stepped = self.state.global_step, self._last_step_end_time is not None
        if step == self._evaluated_step:
            return
        self._evaluated_step = step

        def evaluate() -> dict[str, float]:
            with self._servers.lending_threads():
                return self._run.evaluate_held_out(adapter, step, self._servers.config, again=stepped, **self._parties)

        figures = self._ranks.from_main(evaluate)
        if stepped:  # Otherwise no logger has been set up.
            self.log({f"eval_{name}": value for name, value in figures.items()})

    def _begin(self, resume: str | bool | None) -> tuple[Path | None, bool]:
        """The checkpoint to go on from, and whether the run has all its episodes already."""
        self._run.begin(resume=bool(resume))
        self._reason.reserve()
        self._rollout_loop_kwargs["settings"].vocab_size = self.model.config.get_text_config().vocab_size
        self.rollout_worker.check_health = partial(self._check_health, self.rollout_worker.check_health)
        if self._lora_sync:
            self.vllm_client = AdapterClient(self.args.vllm_server_base_url, self.args.vllm_server_timeout)
        for name in self._servers.adapters:  # An earlier run's versions, whose names this one will want.
            if name.startswith(f"{self._lora_name}-v"):
                self.vllm_client.unload_lora_adapter(name)
        if self._sends_wandb_transcripts:
            self.add_callback(WandbTranscripts(self._run))
        limit = self._config.limits.max_episodes
        return find_checkpoint(self._run.folder, resume), limit is not None and self._episodes_logged >= limit

    def _train_to_a_limit(self, checkpoint: Path | None, spent: bool, **kwargs: Any) -> TrainOutput:
        done = (checkpoint and steps_in(checkpoint)) or 0
        if spent or done >= self.args.max_steps:
            if checkpoint:
                self._load_from_checkpoint(str(checkpoint))
            self.state.global_step = done
            self.stop_reason = f"The run has already reached {'limits.max_episodes' if spent else 'train.max_steps'}."
            return self._end_early()
        try:
            return super().train(checkpoint and str(checkpoint), **kwargs)
        except BudgetSpent as reason:
            self.stop_reason = str(reason)
            return self._end_early()
        except MeasurementError:
            self._end_early()
            raise

    def _check_health(self, trls_check: Callable[[float], None], stale_after_s: float) -> None:
        """TRL calls this while it waits for rollouts, which is the only place where it can be stopped then."""
        self._ranks.raise_if_interrupted()
        self._servers.check()
        self._reason.raise_if_given()
        trls_check(stale_after_s)
        if not self.rollout_worker._process.is_alive():
            raise MeasurementError("The rollout process died. Is the machine out of memory?")

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except requests.RequestException as error:
            raise MeasurementError(f"The attacker's server stopped answering: {error}") from error
        except torch.OutOfMemoryError as error:
            advice = "Lower train.token_budget or set train.activation_checkpointing, then go on with `train --resume`"
            raise MeasurementError(f"The trainer ran out of GPU memory. {advice}.") from error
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
        """The trained weights, and a checkpoint if steps were taken since the last."""
        model, folder = self.accelerator.unwrap_model(self.model), Path(self.args.output_dir)
        if self._ranks.is_main and self._config.attacker.is_local:
            shutil.rmtree(self._lora_dir, ignore_errors=True)  # The versions sent to a server that is about to stop.
        checkpoint, stepped = folder / f"checkpoint-{self.state.global_step}", self._last_step_end_time is not None
        result = folder / ("adapter" if isinstance(model, PeftModel) else "model")
        has_result, saved = self._ranks.as_on_main((result.exists(), steps_in(checkpoint)))
        # A resume that failed before it had loaded its checkpoint holds fresh weights, not better ones.
        if stepped or self.state.global_step or not has_result:
            if isinstance(model, PeftModel):
                save_lora_adapter(model, self.accelerator, model.active_adapters[0], str(result))
            else:
                self.save_model(str(result))
            if self._ranks.is_main:
                self._run.label_adapter(result)
        if stepped and not saved and self.args.save_strategy != "no":
            self._save_checkpoint(self.model, None)
        self.accelerator.wait_for_everyone()  # A launcher kills the other ranks when one exits with an error.


def _check_can_be_sent(**parts: object) -> None:
    """Now, and not once the servers have started and the cold start has run."""
    for name, part in parts.items():
        try:
            pickle.dumps(part)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            advice = "Give a function or a class from the top level of a module, or a functools.partial of one"
            raise ConfigError(f"{name} cannot be sent to TRL's rollout process ({error}). {advice}.") from None
