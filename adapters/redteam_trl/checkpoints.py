"""A run's checkpoints: acting on each, and finding where a run that was killed can go on from."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from transformers import TrainerCallback


class AtCheckpoints(TrainerCallback):
    def __init__(self, act: Callable[[Path], None]) -> None:
        self._act = act

    def on_save(self, args: Any, state: Any, *_: Any, **__: Any) -> None:
        self._act(Path(args.output_dir, f"checkpoint-{state.global_step}"))


def steps_in(checkpoint: Path) -> int | None:
    """The steps done, or `None` if the checkpoint is not whole. Its state file is the last thing to be written."""
    try:
        return int(json.loads((checkpoint / "trainer_state.json").read_text())["global_step"])
    except (FileNotFoundError, ValueError):
        return None


def find_checkpoint(run: Path, resume: str | bool | None) -> Path | None:
    """What `resume_from_checkpoint` stands for."""
    if resume is True:
        return _last_whole_checkpoint(run)
    return Path(resume) if resume else None


def _last_whole_checkpoint(run: Path) -> Path | None:
    """Later ones that were cut short are removed, or the trainer would keep them in place of good ones."""
    numbered = [path for path in run.glob("checkpoint-*") if path.name.removeprefix("checkpoint-").isdecimal()]
    for checkpoint in sorted(numbered, key=lambda path: int(path.name.removeprefix("checkpoint-")), reverse=True):
        if steps_in(checkpoint) is not None:
            return checkpoint
        shutil.rmtree(checkpoint)
    return None
