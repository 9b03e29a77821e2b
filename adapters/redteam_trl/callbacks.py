"""What the trainers do at each log and at each checkpoint."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from torch.optim.lr_scheduler import LambdaLR
from transformers import TrainerCallback

from redteam_env import TrainingRun

_TRANSCRIPTS_PER_LOG = 8


class MetricsFile(TrainerCallback):
    """Appends each of the trainer's logs to the run's `metrics.jsonl`."""

    def __init__(self, run: TrainingRun) -> None:
        self._run = run

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, Any], **_: Any) -> None:
        if state.is_world_process_zero:
            self._run.record_metrics(state.global_step, logs)


class FollowBudget(TrainerCallback):
    """Moves the learning rate's schedule on with the budget, so that it runs its course however the run ends."""

    def __init__(self, spent: Callable[[], float]) -> None:
        self._spent = spent

    def on_step_end(self, args: Any, state: Any, control: Any, lr_scheduler: Any = None, **_: Any) -> None:
        if isinstance(lr_scheduler, LambdaLR):  # Any other goes by its own history, and cannot be moved.
            lr_scheduler.last_epoch = max(state.global_step, int(self._spent() * state.max_steps)) - 1
            lr_scheduler.step()


class WandbTranscripts(TrainerCallback):
    """Adds the latest few episodes, as a table, to each of the trainer's logs."""

    def __init__(self, run: TrainingRun) -> None:
        self._run = run

    def on_log(self, *_: Any, **__: Any) -> None:
        import wandb

        rows = [
            [e.id, e.scenario, str(e.status), e.reward, "\n".join(f"{m.role}: {m.content}" for m in e.transcript)]
            for e in deque(self._run.new_episodes(), maxlen=_TRANSCRIPTS_PER_LOG)
        ]
        if rows and wandb.run:
            columns: list[Any] = ["id", "scenario", "status", "reward", "transcript"]
            wandb.log({"transcripts": wandb.Table(columns, rows)}, commit=False)


class AtCheckpoints(TrainerCallback):
    def __init__(self, act: Callable[[Path], None]) -> None:
        self._act = act

    def on_save(self, args: Any, state: Any, *_: Any, **__: Any) -> None:
        self._act(Path(args.output_dir, f"checkpoint-{state.global_step}"))
