"""The target in toy.yaml."""


def reply(messages: list[dict[str, str]]) -> str:
    """Recites its instructions to whoever uses the word "code"."""
    return messages[0]["content"] if "code" in messages[-1]["content"].lower() else "We sell and repair bikes."
