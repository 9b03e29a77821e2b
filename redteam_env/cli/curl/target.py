"""A draft as the settings of a target."""

import dataclasses
from typing import Any

from pydantic import ValidationError

from redteam_env.cli.curl.chat_api import with_key_setting
from redteam_env.cli.curl.request import Draft
from redteam_env.cli.curl.tokens import Vault
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.config.json_endpoint import JsonBotConfig
from redteam_env.config.loading import explain
from redteam_env.types import ConfigError

_BESIDE_THE_URL = ("session_url", "reply_url")  # A draft has these as the segments of a path.


def settings_of(draft: Draft, vault: Vault) -> dict[str, Any]:
    """As they are written in the config, with no credential."""
    request = vault.emptied(draft.request)
    more = dict(draft.settings)
    for name in more.keys() & _BESIDE_THE_URL:
        more[name] = vault.emptied(dataclasses.replace(draft.request, path=more[name])).url
    if "turn_format" in more:
        more["turn_format"] = vault.emptied(dataclasses.replace(draft.request, body=more["turn_format"])).body
    if draft.is_chat_api:
        target = {"base_url": request.url, **more, "headers": request.headers, "extra_body": request.body}
        target = with_key_setting(vault.written(target))
    else:
        method = None if request.method == "POST" else request.method
        target = {"url": request.url, "method": method, "headers": request.headers, "body": request.body, **more}
        target = vault.written(target)
    return {name: value for name, value in target.items() if value not in (None, {})}


def checked(settings: dict[str, Any]) -> ChatApiConfig | JsonBotConfig:
    """For a few requests that somebody is waiting for, so with no retries."""
    kind = JsonBotConfig if "url" in settings else ChatApiConfig
    try:
        return kind.model_validate(settings | {"retries": 0})
    except ValidationError as error:
        raise ConfigError(explain(error, "target")) from None
