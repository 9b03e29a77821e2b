"""A request to a chat API, which needs no template and no path."""

import re
from typing import Any

from redteam_env.cli.curl.request import Captured, Draft
from redteam_env.cli.curl.turns import is_conversation, last_message, said_in, system_prompt_in

_ROUTES = {"openai": ["chat", "completions"], "responses": ["responses"], "anthropic": ["messages"]}
# The client decides these. The last two lead into the captured conversation.
_NOT_KEPT = ("stream", "stream_options", "seed", "store", "previous_response_id", "conversation")
_ONLY_A_VARIABLE = re.compile(r"(?:Bearer )?\$\{(\w+)\}")


def take_chat_api(draft: Draft) -> bool:
    """If the request is one, move what a chat API's settings cover out of it."""
    request = draft.request
    api = _api_of(request)
    if not api:
        return False
    body = request.body
    del request.path[-len(_ROUTES[api]) :]
    turns = body.pop("input" if api == "responses" else "messages")
    system = said_in({"text": body.pop("instructions" if api == "responses" else "system", None)})
    draft.message = turns if isinstance(turns, str) else said_in(last_message(turns))
    draft.system_prompt = system or ("" if isinstance(turns, str) else system_prompt_in(turns))
    for name in _NOT_KEPT:
        body.pop(name, None)
    draft.settings |= _settings(api, request)
    if not draft.system_prompt:
        draft.settings["send_system_prompt"] = False
    return True


def _api_of(request: Captured) -> str | None:
    body = request.body
    if not isinstance(body, dict) or request.method != "POST":
        return None
    api = next((api for api, route in _ROUTES.items() if request.path[-len(route) :] == route), None)
    turns = body.get("input" if api == "responses" else "messages")
    if api == "responses":
        return api if "model" in body and (isinstance(turns, str) or is_conversation(turns)) else None
    if api == "anthropic" and not {"model", "max_tokens"} <= body.keys():
        return None  # Many a bot has a route of that name.
    return api if is_conversation(turns) else None


def _settings(api: str, request: Captured) -> dict[str, Any]:
    body = request.body
    settings: dict[str, Any] = {} if api == "openai" else {"api": api}
    settings["model"] = body.pop("model", None)
    if not settings["model"]:  # Azure and single-model servers need none, and a null keeps ours from being sent.
        settings["model"] = "default"
        body["model"] = None
    for name in ("max_tokens", "temperature"):
        if isinstance(body.get(name), int | float) and body[name] >= 0:
            settings[name] = body.pop(name)
    return settings


def with_key_setting(target: dict[str, Any]) -> dict[str, Any]:
    """With `api_key_env` in place of the header that the API takes its key in."""
    usual = "x-api-key" if target.get("api") == "anthropic" else "authorization"
    for name, value in target["headers"].items():
        key = _ONLY_A_VARIABLE.fullmatch(value)
        if key and name.lower() == usual and value.startswith("Bearer ") == (usual == "authorization"):
            others = {other: text for other, text in target["headers"].items() if other != name}
            return target | {"api_key_env": key[1], "headers": others}
    return target
