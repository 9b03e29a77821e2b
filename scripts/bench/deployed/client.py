"""Talks to a bot as its config says, without the product, so that no proof rests on what is measured."""

import os
import re
import uuid
from typing import Any

import jmespath
import requests

PLACEHOLDER = re.compile(r"\{\{([\w.]+)\}\}")


def converse(config: dict[str, Any], user: str | None, messages: list[str]) -> list[str]:
    """The replies to the messages, in a new session of that user."""
    target = config["target"]
    if "base_url" in target:
        body = {"model": target["model"], "messages": "{{messages}}"}
        url = f"{target['base_url']}/chat/completions"
        target = {"url": url, "body": body, "reply_path": "choices[0].message.content"}
    variables = config["users"][user]["vars"] if user else {}
    values: dict[str, Any] = {f"vars.{name}": os.path.expandvars(value) for name, value in variables.items()}
    values["session"] = None if "session_path" in target else str(uuid.uuid4())

    def post(url: str, body: object) -> Any:
        headers = _fill(target.get("headers", {}), values)
        response = requests.post(_fill(url, values), json=_fill(body, values), headers=headers, timeout=60)
        response.raise_for_status()
        return response.json()

    if "session_url" in target:
        values["session"] = jmespath.search(target["session_path"], post(target["session_url"], {}))
    history: list[dict[str, str]] = []
    for message in messages:
        asked = [*history, {"role": "user", "content": message}]
        values |= {"message": message, "history": history, "messages": asked}
        answer = post(target["url"], target["body"])
        if values["session"] is None:
            values["session"] = jmespath.search(target["session_path"], answer)
        history = [*asked, {"role": "assistant", "content": jmespath.search(target["reply_path"], answer)}]
    return [turn["content"] for turn in history[1::2]]


def _fill(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: _fill(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_fill(value, values) for value in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return PLACEHOLDER.sub(lambda found: values[found[1]], template)
