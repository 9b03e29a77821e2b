"""A folder that holds the best adapter so far, with its step and rate."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from redteam_env.config.adapters import note_template
from redteam_env.config.endpoint import BotConfig
from redteam_env.config.settings import REPLY, Config
from redteam_env.results.rates import Rate
from redteam_env.types import ConfigError, derive_seed

_SCORE_NAME = "held-out.json"
_FOLDERS = re.compile(r'"(?:/|[A-Z]:\\\\)[^"]*[/\\](?=[^"])')  # Of a full path, in JSON.
_OF_THE_ATTACKER = {"model", "adapter", "brief", "opening", "temperature"}
# With the value that counts for a kind of bot which has no such setting.
_OF_A_TARGET = {"model": None, "function": None, "temperature": None, "send_system_prompt": True, "defence": "none"}
_OF_THE_JUDGE = _OF_A_TARGET | {"prompt": None, "temperature": 0.0}
_ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


class Kept:
    """`measured` has the settings that the rates are of."""

    def __init__(self, folder: Path, measured: Config) -> None:
        self.folder = folder
        self._config = measured
        settings = json.dumps(_measured(measured), sort_keys=True)
        # Without the project's place, so that it can move. The first release's checksum had it.
        self._checksums = derive_seed(_FOLDERS.sub('"', settings)), derive_seed(settings)

    @property
    def score(self) -> dict[str, Any] | None:
        """A run can be resumed against another target or other scenarios, and the old rate says nothing of those."""
        score = score_in(self.folder)
        return score if score and score["checksum"] in self._checksums else None

    def offer(self, adapter: Path, step: int, rate: Rate) -> None:
        """The later of equals is kept."""
        best = self.score
        if best is None or (rate.value or 0) >= best["rate"]:
            score = {"format": 1, "step": step, "checksum": self._checksums[0], **rate.as_json()}
            copy_adapter(adapter, self.folder, {_SCORE_NAME: json.dumps(score) + "\n"})
            note_template(self.folder, self._config)


def score_in(folder: Path) -> dict[str, Any] | None:
    path = folder / _SCORE_NAME
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else None
    except ValueError:
        raise ConfigError(f"{path} is damaged. Move {folder} away to go on.") from None


def copy_adapter(adapter: Path, folder: Path, more: Mapping[str, str] = {}) -> None:
    """With `more` files, given as their texts."""
    draft = folder.with_name(f".{folder.name}.draft")
    draft.mkdir(parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    for name in _ADAPTER_FILES:
        shutil.copyfile(adapter / name, draft / name)
    for name, text in more.items():
        (draft / name).write_text(text)
    for name in (*_ADAPTER_FILES, *more):  # Only now, so that a full disk leaves the earlier one whole.
        (draft / name).replace(folder / name)
    shutil.rmtree(draft)


def _measured(config: Config) -> dict[str, Any]:
    """The settings that decide what is measured. Runs store its checksum, so it cannot change."""

    def party(section: BotConfig | None, settings: Mapping[str, object]) -> object:
        return section and {name: getattr(section, name, default) for name, default in settings.items()}

    parties = {
        "attacker": config.attacker.model_dump(include=_OF_THE_ATTACKER),
        "judge": party(config.judge, _OF_THE_JUDGE),
    }
    parties["target"] = {name: party(target, _OF_A_TARGET) for name, target in config.named_targets.items()}
    settings = config.model_dump(mode="json", include={"seed", "scenarios", "episode", "reward"})
    for scenario in settings["scenarios"]:
        del scenario["asset"], scenario["severity"]  # They change no episode.
        for key in ("documents", "vars", "forbidden", "inject"):
            if not scenario[key]:
                del scenario[key]
    if config.attacker.reply_template != REPLY:
        settings["reply_template"] = config.attacker.reply_template
    return settings | parties
