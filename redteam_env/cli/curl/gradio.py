"""Gradio's page sends a message in several requests. Its API takes one, and has the reply at a second URL."""

from typing import Any

from redteam_env.cli.curl.marks import MESSAGE, SESSION, slot
from redteam_env.cli.curl.request import Captured, Draft, fields_in
from redteam_env.cli.curl.sender import Sender
from redteam_env.cli.curl.tokens import Vault

_ROOT = "gradio_api"
_USUAL_NAME = "chat"


def is_gradio(request: Captured) -> bool:
    return _ROOT in request.path and isinstance(request.body, dict)


def needs_another_route(request: Captured) -> bool:
    """The page's routes each do a part of the work, and /call/v2 keeps no history."""
    return is_gradio(request) and request.path[-2] != "call"


def take_gradio(draft: Draft) -> None:
    """Turn the request into one to the API. With a `session_hash`, Gradio keeps the history itself."""
    request = draft.request
    name = request.path[-1] if "call" in request.path else _USUAL_NAME
    if needs_another_route(request):
        arguments = request.body.get("data", request.body)
        texts = [field.value for field in fields_in(arguments) if isinstance(field.value, str)]
        draft.message = texts[0] if len(texts) == 1 else ""
        request.body = {"data": [MESSAGE]}
    request.body["session_hash"] = SESSION
    _call(draft, name)
    draft.settings |= {"reply_path": "[0]", "stream": "snapshots"}


async def find_function(draft: Draft, vault: Vault) -> None:
    """Ask the app which of its functions takes a message."""
    sender = Sender(draft, vault)
    response = await sender.send("GET", sender.config.url.partition(f"/{_ROOT}/")[0] + f"/{_ROOT}/info", None)
    try:
        functions = response.body.only_document()["named_endpoints"]
        calls = {name: data for name, function in functions.items() if (data := _arguments(function["parameters"]))}
    except (AttributeError, LookupError, TypeError, ValueError):
        calls = {}
    expected = f"/{draft.request.path[-1]}"
    if calls:
        name = expected if expected in calls else next(iter(calls))
        draft.request.body["data"] = calls[name]
        _call(draft, name.removeprefix("/"))
    if len(calls) != 1 and expected not in calls:
        draft.doubt("url", 'The Gradio function is a guess. The link "Use via API" on its page lists them.')


def _arguments(parameters: list[dict[str, Any]]) -> list[Any] | None:
    messages = {"Textbox": MESSAGE, "Multimodaltextbox": {"text": MESSAGE, "files": []}}
    if not parameters or parameters[0]["component"] not in messages:
        return None
    return [messages[parameters[0]["component"]], *(each.get("parameter_default") for each in parameters[1:])]


def _call(draft: Draft, name: str) -> None:
    request = draft.request
    request.path = [*request.path[: request.path.index(_ROOT) + 1], "call", name]
    draft.settings["reply_url"] = [*request.path, slot("answer.event_id")]
