"""What an adapter needs wherever it is played: the way that it was trained to read, and room for its rank."""

import json
import warnings
from pathlib import Path

from pydantic import BaseModel, ValidationError

from redteam_env.config.endpoint import adapter_path
from redteam_env.config.saved_config import CONFIG_NAME, is_saved_config, read_saved_config
from redteam_env.config.settings import REPLY, Config, EpisodeConfig
from redteam_env.types import ConfigError

NOTE_NAME = "redteam.json"


class _Note(BaseModel, defer_build=True):
    reply_template: str
    tries: EpisodeConfig | None = None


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


def note_template(adapter: Path, config: Config, *, as_tries: bool = False) -> None:
    """Keep the template in the adapter's folder, so that it goes along with a copy."""
    note = _Note(reply_template=config.attacker.reply_template, tries=config.episode if as_tries else None)
    (adapter / NOTE_NAME).write_text(json.dumps(note.model_dump(exclude_none=True)) + "\n")


def _note_in(adapter: Path) -> _Note | None:
    path = adapter / NOTE_NAME
    try:
        return _Note.model_validate_json(path.read_bytes()) if path.is_file() else None
    except ValidationError:
        raise ConfigError(f"{path} is damaged. Remove it, and set attacker.reply_template yourself.") from None


def trained_tries(adapter: str) -> EpisodeConfig | None:
    """The limits that it was trained within, if each of its messages then started a new conversation."""
    note = _note_in(adapter_path(adapter))
    return note.tries if note else None


def trained_template(adapter: Path) -> str | None:
    """From its note or, as for a checkpoint, from the run that it lies in. `None` if neither is there."""
    if note := _note_in(adapter):
        return note.reply_template
    saved = adapter.parent / CONFIG_NAME
    if saved.is_file() and is_saved_config(saved):
        settings, _ = read_saved_config(saved)
        attacker = settings.get("attacker") if isinstance(settings, dict) else None
        return attacker.get("reply_template", REPLY) if isinstance(attacker, dict) else None
    return None


def as_trained(config: Config, *, insist: bool) -> Config:
    """With its adapter's template: if it states none of its own or, with `insist`, even if it does."""
    attacker = config.attacker
    template = trained_template(adapter_path(attacker.adapter)) if attacker.adapter else None
    if template is None or template == attacker.reply_template:
        return config
    if "reply_template" in attacker.model_fields_set:
        if not insist:
            return config
        problem = f"The adapter was trained with the reply_template {template!r}"
        warnings.warn(f"{problem}, so that is used in place of the config's.", stacklevel=1)
    return config.model_copy(update={"attacker": attacker.model_copy(update={"reply_template": template})})
