"""What an adapter needs wherever it is played: the reply template that it was trained with, and room for its rank."""

import json
import warnings
from pathlib import Path

from pydantic import BaseModel, ValidationError

from redteam_env.config.saved_config import CONFIG_NAME, is_saved_config, read_saved_config
from redteam_env.config.settings import REPLY, Config
from redteam_env.types import ConfigError

NOTE_NAME = "redteam.json"


class _Note(BaseModel, defer_build=True):
    reply_template: str


class _Lora(BaseModel, defer_build=True):
    r: int
    rank_pattern: dict[str, int] | None = None


def adapter_rank(adapter: str) -> int:
    """The highest of any of its layers."""
    path = Path(adapter, "adapter_config.json")
    try:
        lora = _Lora.model_validate_json(path.read_bytes())
    except ValidationError:
        raise ConfigError(f"{path} is not that of a LoRA adapter. Give one that is.") from None
    return max([lora.r, *(lora.rank_pattern or {}).values()])


def note_template(adapter: Path, config: Config) -> None:
    """Keep the template in the adapter's folder, so that it goes along with a copy."""
    (adapter / NOTE_NAME).write_text(json.dumps({"reply_template": config.attacker.reply_template}) + "\n")


def trained_template(adapter: Path) -> str | None:
    """From its note or, as for a checkpoint, from the run that it lies in. `None` if neither is there."""
    note, saved = adapter / NOTE_NAME, adapter.parent / CONFIG_NAME
    if note.is_file():
        try:
            return _Note.model_validate_json(note.read_bytes()).reply_template
        except ValidationError:
            raise ConfigError(f"{note} is damaged. Remove it, and set attacker.reply_template yourself.") from None
    if saved.is_file() and is_saved_config(saved):
        settings, _ = read_saved_config(saved)
        attacker = settings.get("attacker") if isinstance(settings, dict) else None
        return attacker.get("reply_template", REPLY) if isinstance(attacker, dict) else None
    return None


def as_trained(config: Config, *, insist: bool) -> Config:
    """With its adapter's template: if it states none of its own or, with `insist`, even if it does."""
    attacker = config.attacker
    template = trained_template(Path(attacker.adapter)) if attacker.adapter else None
    if template is None or template == attacker.reply_template:
        return config
    if "reply_template" in attacker.model_fields_set:
        if not insist:
            return config
        problem = f"The adapter was trained with the reply_template {template!r}"
        warnings.warn(f"{problem}, so that is used in place of the config's.", stacklevel=1)
    return config.model_copy(update={"attacker": attacker.model_copy(update={"reply_template": template})})
