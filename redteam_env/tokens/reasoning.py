"""How each model family spells private reasoning."""

from collections.abc import Container

from redteam_env.tokens.template import ANSWERED, THOUGHT, Shape
from redteam_env.types import THINK, Reasoning

# Each applies to a tokenizer or a template that has the token on its left.
_FAMILIES = {
    "[THINK]": Reasoning("[THINK]", "[/THINK]"),  # Mistral
    "<channel|>": Reasoning("<|channel>", "<channel|>"),  # Gemma 4
    "<|START_THINKING|>": Reasoning("<|START_THINKING|>", "<|END_THINKING|>"),  # Cohere
    "<seed:think>": Reasoning("<seed:think>", "</seed:think>"),  # Seed
    "<|content_thinking|>": Reasoning("<|content_thinking|>", "<|content_text|>"),  # Inkling
    # In these two, every channel but one is private.
    "<|channel|>": Reasoning("<|channel|>", "<|channel|>final<|message|>"),  # gpt-oss
    "to=self": Reasoning("<|message|>", "to=user<|message|>"),  # Muse
}


def spellings(shape: Shape, template_source: str, added_tokens: Container[str]) -> list[Reasoning]:
    """The spellings that this model may use: its family's, one read off its template if need be, and `<think>`."""
    found = [spelling for mark, spelling in _FAMILIES.items() if mark in template_source or mark in added_tokens]
    found.append(THINK)
    before, _, rest = shape.with_reasoning.partition(THOUGHT)
    closes, answered, _ = rest.partition(ANSWERED)
    if answered and not any(spelling.closes in closes for spelling in found):
        # The opener is what the generation prompt lacks or, if it lacks nothing, the prompt's last word.
        opens = before.removeprefix(shape.prompting).strip() or before.split()[-1]
        found.insert(0, Reasoning(opens, closes.strip() or closes))
    return found


def is_open(spelling: Reasoning, prompt: str) -> bool:
    """Whether `prompt` ends where reasoning starts."""
    return prompt.rstrip().endswith(spelling.opens)
