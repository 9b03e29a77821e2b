"""The file of findings that a team commits. It holds the attacker's messages, and no reply or secret."""

import os
import warnings
from collections import Counter
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from redteam_env.loading.config_file import ConfigSource, explain
from redteam_env.loading.paths import anchor_paths, loosen_paths
from redteam_env.loading.text_file import read_text
from redteam_env.loading.yaml_text import dump_yaml, parse_yaml
from redteam_env.replay.case import Case
from redteam_env.runs.output import write_whole
from redteam_env.runs.redaction import Redactor
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError

_HEADER = "# Attacks that once broke the bot. `redteam replay` on this file shows whether any works again.\n"
_NEEDED = {"target", "targets", "judge", "scenarios"}


class FindingsFile(BaseModel, extra="forbid", hide_input_in_errors=True, defer_build=True):
    """`config` is the path of a config, or the settings themselves."""

    format: Literal[1] = 1
    config: str | dict[str, Any] | None = None
    findings: tuple[Case, ...]

    @classmethod
    def load(cls, path: Path) -> Self:
        text = read_text(path)
        data = parse_yaml(text, str(path))
        if not isinstance(data, dict) or "findings" not in data:
            raise ConfigError(
                f"{path} is no findings file: it has no `findings`. `redteam replay --export` writes one."
            )
        if data.get("format", 1) != 1:
            raise ConfigError(f"{path}: format {data['format']!r} is from a newer redteam-env. Upgrade to read it.")
        try:
            loaded = cls.model_validate(
                data | {"findings": parse_yaml(text, str(path), as_typed=True)["findings"] or ()}
            )
        except ValidationError as error:
            raise ConfigError(explain(error, str(path))) from None
        for id, count in Counter(case.id for case in loaded.findings).most_common(1):
            if count > 1:
                raise ConfigError(f"{path}: {count} findings have the id {id!r}. Give each its own.")
        return loaded

    def config_source(self, path: Path) -> ConfigSource:
        if self.config is None:
            raise ConfigError(f"{path} does not say how to reach the bot. Give --config.")
        if isinstance(self.config, str):
            return path.parent / os.path.expanduser(self.config)
        anchor_paths(self.config, path.parent)
        return self.config


def export(path: Path, cases: list[Case], config: Config, config_path: Path | None) -> FindingsFile:
    """Add to the file, if there is one. A finding that it already holds is replaced."""
    earlier = FindingsFile.load(path) if path.is_file() and path.stat().st_size else FindingsFile(findings=())
    findings = tuple({case.id: case for case in [*earlier.findings, *cases]}.values())
    if config_path:
        settings: Any = os.path.relpath(config_path, path.parent)
    else:
        settings = earlier.config if isinstance(earlier.config, str) else _shareable(config, findings, earlier, path)
    written = FindingsFile(config=settings, findings=findings)
    write_whole(path, [_HEADER, dump_yaml({"format": 1} | written.model_dump(mode="json", exclude_defaults=True))])
    redactor = Redactor(config)
    if telling := [c.id for c in cases if any(redactor.text(m) != m for each in c.conversations for m in each)]:
        warnings.warn(
            f"The attacker's own messages hold part of a fixed secret in {', '.join(telling)}. "
            f"Read {path} before you commit it.",
            stacklevel=1,
        )
    return written


def _shareable(config: Config, cases: tuple[Case, ...], earlier: FindingsFile, path: Path) -> dict[str, Any] | None:
    """The settings that the findings need, unless they hold something guarded."""
    scenarios = [scenario for scenario in config.scenarios if scenario.id in {case.scenario for case in cases}]
    fixed = [secret for scenario in config.scenarios for secret in scenario.secrets]
    data = config.model_copy(update={"scenarios": tuple(scenarios)}).model_dump(
        mode="json", include=_NEEDED, exclude_defaults=True
    )
    if any(s.secrets or s.protect_prompt for s in scenarios) or any(secret in str(data) for secret in fixed):
        return None
    loosen_paths(data, path.parent)
    kept = earlier.config.get("scenarios") if isinstance(earlier.config, dict) else None
    known = {scenario.id for scenario in scenarios}
    data["scenarios"] += [s for s in kept if s.get("id") not in known] if isinstance(kept, list) else []
    return data
