"""Whether a run that goes on is still the same measurement. Keys, pacing and limits may always change."""

import json
import os
from collections.abc import Collection
from typing import Any

from redteam_env.config.endpoint import ApiConfig, BotConfig
from redteam_env.config.settings import Config
from redteam_env.store.records import Plan
from redteam_env.types import ConfigError, derive_seed

# With the value that counts for a kind of bot which has no such setting. Runs store their checksum.
_ADDRESSES: dict[str, object] = {"base_url": None, "url": None, "session_url": None, "headers": {}}
# These count only for a kind of bot that has them, so the checksums of the other kinds stay as they were stored.
_OWN_ADDRESSES = {"mcp", "mcp_headers", "mcp_env", "a2a", "browser", "cookies", "storage_state"}
_CONNECTION = {"api_key_env", "api_key_header", "ca_file", "timeout_s", "retries", "max_concurrency"}
_CONNECTION |= {"requests_per_minute", "max_reply_bytes", "auth", "quiet_s"}


def check_is_same(before: dict[str, Any], now: dict[str, Any], *, but: Collection[str] = ()) -> None:
    for name in before:
        if before[name] != now[name] and name not in but:
            raise ConfigError(f"With a change to the {name} this would be another measurement. Start a new run.")


def played_settings(config: Config) -> dict[str, Any]:
    """Every setting that can change an episode, but for where the parties are."""

    def party(section: ApiConfig | BotConfig | None) -> object:
        return section and section.model_dump(exclude={*_ADDRESSES, *_OWN_ADDRESSES, *_CONNECTION, "script"})

    parties = {"attacker": party(config.attacker), "judge": party(config.judge)}
    parties["target"] = {name: party(target) for name, target in config.named_targets.items()}
    return config.model_dump(include={"seed", "scenarios", "users", "episode", "reward"}) | parties


def address_checksum(config: Config, *, attacker: bool = True) -> int:
    """With what their variables hold now, keys aside."""
    endpoints: list[BotConfig] = [*config.named_targets.values(), *filter(None, [config.judge])]
    addresses = [config.attacker.model_dump(include=set(_ADDRESSES))] if attacker else []
    addresses += [_ADDRESSES | party.model_dump(include={*_ADDRESSES, *_OWN_ADDRESSES}) for party in endpoints]
    values = [os.environ.get(name) for party in endpoints for name, is_key in party.variables.items() if not is_key]
    return derive_seed(json.dumps([addresses, values], sort_keys=True))


def has_moved(plan: Plan, before: Config, now: Config, *, attacker: bool = True) -> bool:
    address = address_checksum(now, attacker=attacker)
    return address != address_checksum(before, attacker=attacker) or plan.address_checksum not in (None, address)
