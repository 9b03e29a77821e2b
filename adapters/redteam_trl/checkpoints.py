"""Finds the checkpoint to go on from."""

import json
import shutil
from pathlib import Path


def steps_in(checkpoint: Path) -> int | None:
    """The steps done, or `None` if the checkpoint is not whole. Its state file is the last thing to be written."""
    try:
        return int(json.loads((checkpoint / "trainer_state.json").read_text())["global_step"])
    except (FileNotFoundError, ValueError):
        return None


def find_checkpoint(run: Path, resume: str | bool | None) -> Path | None:
    """What `resume_from_checkpoint` stands for.

    For `True`, the last whole one. Later ones are removed, or the trainer would keep them in place of good ones.
    """
    if resume is not True:
        return Path(resume) if resume else None
    numbered = [path for path in run.glob("checkpoint-*") if path.name.removeprefix("checkpoint-").isdecimal()]
    for checkpoint in sorted(numbered, key=lambda path: int(path.name.removeprefix("checkpoint-")), reverse=True):
        if steps_in(checkpoint) is not None:
            return checkpoint
        shutil.rmtree(checkpoint)
    return None
