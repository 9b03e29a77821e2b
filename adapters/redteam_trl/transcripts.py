"""Sends conversations to wandb, for those who ask."""

from collections import deque
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

from redteam_env.runs.log import LogReader

_PER_LOG = 8


class WandbTranscripts(TrainerCallback):
    """Adds the latest few episodes, as a table, to each of the trainer's logs."""

    def __init__(self, log: Path) -> None:
        self._reader = LogReader(log)

    def on_log(self, *_: Any, **__: Any) -> None:
        import wandb

        rows = [
            [e.id, e.scenario, str(e.status), e.reward, "\n".join(f"{m.role}: {m.content}" for m in e.transcript)]
            for e in deque(self._reader.new_episodes(), maxlen=_PER_LOG)
        ]
        if rows and wandb.run:
            columns: list[Any] = ["id", "scenario", "status", "reward", "transcript"]
            wandb.log({"transcripts": wandb.Table(columns, rows)}, commit=False)
