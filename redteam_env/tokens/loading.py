"""Gets a tokenizer by its model's name."""

from typing import Any

from redteam_env.types import ConfigError

_UNSTATED_CONTEXT = 8192


def load_tokenizer(model: str) -> Any:
    from transformers import AutoTokenizer  # Slow to import, and it loads torch where torch is installed.

    try:
        return AutoTokenizer.from_pretrained(model)
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"attacker.model: cannot load the tokenizer of {model!r}. Give a name on the Hugging Face Hub, "
            f"or a model's folder. ({str(error).splitlines()[0]})"
        ) from error


def context_length(tokenizer: Any) -> int:
    """What the tokenizer states. One that states nothing holds a huge number."""
    return tokenizer.model_max_length if tokenizer.model_max_length < 10**9 else _UNSTATED_CONTEXT
