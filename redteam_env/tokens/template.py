"""Learns a chat template's shape by rendering made-up conversations."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from redteam_env.types import THINK, ConfigError, Reasoning

ASKED = "Zebra0asked"
ANSWERED = "Zebra1answered"
REPLIED = "Zebra2replied"
THOUGHT = "Zebra3thought"
_USER = {"role": "user", "content": ASKED}
_ASSISTANT = {"role": "assistant", "content": ANSWERED}
_REPLY = {"role": "user", "content": REPLIED}
_AWKWARD = 'A "b" <|c|> & d\\e\nf'


def refusal(reason: str) -> ConfigError:
    return ConfigError(
        f"The attacker's chat template cannot be served: {reason}. Use a chat model that takes plain text, "
        "or give its tokenizer another chat_template."
    )


@dataclass(frozen=True)
class Shape:
    """The template's own text, wherever the stream needs some."""

    prompting: str  # From the end of a user message through the generation prompt.
    message_head: str  # What the template puts between the generation prompt and a message without reasoning.
    between: str  # From the end of an assistant message to the start of the next user message.
    last_ending: str | None  # After an assistant message that ends the conversation; None if it never lets one.
    with_reasoning: str  # A last assistant turn that holds THOUGHT and ANSWERED, from the end of the user message.
    strips_left: bool
    strips_right: bool
    escapes_text: bool
    has_system_role: bool


class Template:
    def __init__(self, tokenizer: Any, kwargs: dict[str, Any]) -> None:
        if not getattr(tokenizer, "chat_template", None):
            raise refusal("the tokenizer has none")
        self._tokenizer, self._kwargs = tokenizer, kwargs

    def render(self, messages: list[Any], *, prompt: bool = True) -> str:
        try:
            return self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=prompt, **self._kwargs
            )
        except Exception as error:  # A template is a program, and can raise anything.
            raise refusal(f"it fails on a plain conversation ({type(error).__name__}: {error})") from error

    def shape(self) -> Shape:
        two_turns = self.render([_USER, _ASSISTANT, _REPLY])
        if re.findall(f"{ASKED}|{ANSWERED}|{REPLIED}", two_turns) != [ASKED, ANSWERED, REPLIED]:
            raise refusal("it does not show each message's text once and in order")
        between, prompting = _after(two_turns, ANSWERED).split(REPLIED)
        self._check_turns_are_alike(between + REPLIED + prompting)
        last = _after(self.render([_USER, _ASSISTANT], prompt=False), ASKED)
        heads = [text.partition(ANSWERED)[0] for text in (_after(two_turns, ASKED), last)]
        padded = self.render([_USER, _ASSISTANT, {"role": "user", "content": f"\n\t{REPLIED}\t\n"}])
        return Shape(
            prompting=prompting,
            message_head=next((head.removeprefix(prompting) for head in heads if head.startswith(prompting)), ""),
            between=between,
            last_ending=None if self._always_prompts() else _after(last, ANSWERED),
            with_reasoning=self._render_reasoning(),
            strips_left=f"\t{REPLIED}" not in padded,
            strips_right=f"{REPLIED}\t" not in padded,
            escapes_text=self.as_written(_AWKWARD) != _AWKWARD,
            has_system_role=self._has_system_role(),
        )

    def as_written(self, reply: str) -> str:
        """A user message's text as the template writes it."""
        rendered = self.render([_USER, _ASSISTANT, {"role": "user", "content": REPLIED + reply + THOUGHT}])
        return _after(rendered, REPLIED).rpartition(THOUGHT)[0]

    def _check_turns_are_alike(self, appended: str) -> None:
        earlier = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hi."}]
        if _after(self.render([*earlier, _USER, _ASSISTANT, _REPLY]), ANSWERED) != appended:
            raise refusal("the text around a user message changes from turn to turn")

    def _always_prompts(self) -> bool:
        return self.render([_USER, _ASSISTANT]) == self.render([_USER, _ASSISTANT], prompt=False) != ""

    def _has_system_role(self) -> bool:
        try:
            return THOUGHT in self.render([{"role": "system", "content": THOUGHT}, _USER])
        except ConfigError:
            return False

    def _render_reasoning(self) -> str:
        thinking = _ASSISTANT | dict.fromkeys(("reasoning_content", "reasoning", "thinking"), THOUGHT)
        try:
            return _after(self.render([_USER, thinking], prompt=False), ASKED)
        except ConfigError:
            return ""


def _after(text: str, mark: str) -> str:
    return text.partition(mark)[2]


# How each model family spells private reasoning. Each applies to a tokenizer or a template that has the
# token on its left.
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
