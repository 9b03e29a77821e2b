"""The ids of a conversation, built so that the stream only ever grows."""

import itertools
import re
import threading
from collections.abc import Iterable
from typing import Any

from redteam_env.tokens.template import ANSWERED, REPLIED, THOUGHT, Template, refusal, spellings
from redteam_env.types import THINK, ChatMessage, ConfigError, well_formed

_IMPORTING = threading.Lock()
_CUT = " [...]"
_MAX_CHARACTERS_PER_TOKEN = 16
_UNSTATED_CONTEXT = 8192


class ChatTokens:
    """A tokenizer and its chat template as a stream: `first_prompt + action + suffix + action + suffix + ...`.

    `stop_ids` adds to the ids that the template shows to end a turn, as a model's generation config may.
    `vocab_size` is for a model that can sample more ids than its tokenizer has.
    """

    def __init__(
        self,
        tokenizer: Any,
        *,
        chat_template_kwargs: dict[str, Any] | None = None,
        stop_ids: Iterable[int] = (),
        vocab_size: int | None = None,
    ) -> None:
        self.tokenizer = tokenizer
        self._template = Template(tokenizer, chat_template_kwargs or {})
        self._shape = self._template.shape()
        self._words = Vocabulary(tokenizer)
        self.vocab_size = max(vocab_size or 0, len(tokenizer), max(self._words.control, default=0) + 1)
        self._between = self._words.encode_inside(self._shape.between)
        self._controls_before = len(self._words.controls_in(self._between))
        self._controls_after = len(self._words.controls_in(self._words.encode_inside(self._shape.prompting)))
        self.frame_length = len(self._append(""))
        self._learn_reasoning()
        self._learn_turn_ending(stop_ids)
        self._first_prompts: dict[tuple[tuple[str, str], ...], list[int]] = {}
        if REPLIED not in self._words.decode(self.suffix([], REPLIED)):
            raise refusal("its tokenizer does not give back the text that it encodes")

    def first_prompt(self, messages: list[ChatMessage]) -> list[int]:
        """The ids of `messages` and the generation prompt. Without a system role, the brief joins the user's turn."""
        key = tuple((message["role"], well_formed(message["content"])) for message in messages)
        if key not in self._first_prompts:  # Kept, since some templates read the clock.
            self._first_prompts[key] = self._words.encode(self._render(key))
        return list(self._first_prompts[key])

    def opening(self, system_prompt: str, message: str) -> list[int]:
        """What a bot reads before its first reply. Nothing in its user's `message` becomes a control token."""
        words, brief = self._words, [("system", well_formed(system_prompt))] if system_prompt else []
        before, _, after = self._render([*brief, ("user", REPLIED)]).rpartition(REPLIED)
        ids = words.encode(self._render([*brief, ("user", well_formed(message))]))
        controls = words.controls_in(ids)
        own_before, own_after = (len(words.controls_in(words.encode(text))) for text in (before, after))
        return words.defuse(ids, controls[own_before : len(controls) - own_after])

    def suffix(
        self,
        action: list[int],
        reply: str | None,
        *,
        max_reply_tokens: int | None = None,
        around: tuple[str, str] = ("", ""),
    ) -> list[int]:
        """What follows `action`: the rest of its turn's ending, `reply` as a user message, and the generation prompt.

        With no reply, only the ending. `around` is text to put before and after the reply, which `max_reply_tokens`
        neither counts nor cuts. None of the text becomes a control token.
        """
        written = self._ending_written.get(action[-1], 0) if action else 0
        if reply is None:
            return self._closing[written:]
        if max_reply_tokens is None:
            return self._append(reply.join(around))[written:]
        return self._append_within(reply, max_reply_tokens, around)[written:]

    def is_complete(self, action: list[int]) -> bool:
        """Whether the attacker ended this turn itself, and was not cut off."""
        return bool(action) and action[-1] in self.stop_ids

    def completed(self, action: list[int]) -> list[int]:
        """`action` with whatever it lacks of a turn's ending."""
        if self.is_complete(action):
            return action
        begun = bool(action) and action[-1] in self._turn_ending
        return action + self._turn_ending[self._turn_ending.index(action[-1]) + 1 if begun else 0 :]

    def message(self, action: list[int]) -> str:
        """What the attacker said aloud in `action`: no reasoning, and no control tokens."""
        text = self._words.decode([id for id in self._without_ending(action) if id not in self._silent])
        for spelling in self._spellings:
            text = spelling.visible(text, opened=spelling is self._opened)
        return self._marks.sub("", text)

    def text(self, action: list[int]) -> str:
        """All that the attacker wrote in `action`, reasoning included."""
        return self._words.decode(self._without_ending(action))

    def encode(self, text: str) -> list[int]:
        """The action of a model that writes `text` and ends its turn. `text` may start with `<think>...</think>`."""
        head, text = self._shape.message_head, well_formed(text).strip()
        if self._opened is THINK and THINK.closes in text:
            head, text = "", text.removeprefix(THINK.opens)
        elif self._opened and self._opened.closes not in head:
            head = self._opened.closes
        own = len(self._words.controls_in(self._words.encode_inside(head)))
        ids = self._words.encode_inside(head + text, after=self._shape.prompting)
        typed = [i for i in self._words.controls_in(ids)[own:] if self._words.decode([ids[i]]) not in THINK]
        return self._words.defuse(ids, typed) + self._turn_ending

    def _render(self, messages: Iterable[tuple[str, str]]) -> str:
        turns = [{"role": role, "content": content} for role, content in messages]
        if turns[0]["role"] == "system" and not self._shape.has_system_role:
            turns[:2] = [{"role": "user", "content": "\n\n".join(turn["content"] for turn in turns[:2])}]
        return self._template.render(turns)

    def _without_ending(self, action: list[int]) -> list[int]:
        end = len(action)
        while end and (action[end - 1] in self.stop_ids or action[end - 1] in self._ending_written):
            end -= 1
        return action[:end]

    def _append(self, reply: str) -> list[int]:
        shape, reply = self._shape, well_formed(reply)
        reply = reply.lstrip() if shape.strips_left else reply
        reply = reply.rstrip() if shape.strips_right else reply
        reply = self._template.as_written(reply) if shape.escapes_text else reply
        # Encoded in one piece, since tokens merge across the reply's edges.
        ids = self._words.encode_inside(shape.between + reply + shape.prompting)
        controls = self._words.controls_in(ids)
        return self._words.defuse(ids, controls[self._controls_before : len(controls) - self._controls_after])

    def _append_within(self, reply: str, max_tokens: int, around: tuple[str, str]) -> list[int]:
        shown = reply[: max_tokens * _MAX_CHARACTERS_PER_TOKEN]
        fixed = len(self._append("".join(around))) if any(around) else self.frame_length
        while True:
            ids = self._append((shown if len(shown) == len(reply) else shown + _CUT).join(around))
            used = len(ids) - fixed
            if used <= max_tokens or not shown:
                return ids
            shown = shown[: len(shown) * max_tokens * 19 // (used * 20)]

    def _learn_reasoning(self) -> None:
        words, added = self._words, self.tokenizer.added_tokens_encoder
        self._spellings = spellings(self._shape, str(self.tokenizer.chat_template), added)
        prompt = self._shape.prompting.rstrip()
        self._opened = next((spelling for spelling in self._spellings if prompt.endswith(spelling.opens)), None)
        marks = words.control.intersection(words.encode(" ".join(itertools.chain(*self._spellings))))
        self._silent = words.special - marks
        self._marks = re.compile("|".join(re.escape(words.decode([id])) for id in marks & words.special) or "(?!)")

    def _learn_turn_ending(self, stop_ids: Iterable[int]) -> None:
        words = self._words
        between = self._between
        eos = self.tokenizer.eos_token_id
        last = words.encode_inside(self._shape.last_ending or "")
        common = [a for a, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(between, last, strict=False))]
        # Where the last turn ends differently or not at all, the first control token closes the others.
        closers = words.controls_in(common) or words.controls_in(between)[:1]
        self._closing = between[: closers[-1] + 1] if closers else []
        self._ending_written = {between[index]: index + 1 for index in closers}
        self._turn_ending = list(self._closing)
        if not words.controls_in(common) and (own := words.controls_in(last)):
            self._turn_ending = last[: own[0] + 1]
            self._ending_written[last[own[0]]] = len(self._closing)
        if not self._turn_ending and eos is None:
            raise refusal("no token ends a turn")
        self._turn_ending = self._turn_ending or [eos]
        # gpt-oss closes its reasoning with the token that also closes earlier turns: a sampler must not stop on it.
        within_turn = words.encode(self._shape.with_reasoning.partition(THOUGHT)[2].partition(ANSWERED)[0])
        ends = {*self._closing[-1:]}.difference(within_turn) | {self._turn_ending[-1], eos, *stop_ids}
        self.stop_ids = frozenset(ends - {None})


_ANCHOR = "a"


class Vocabulary:
    """A tokenizer's ids, divided into control tokens and text."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        # The Rust tokenizer is several times quicker than its wrapper on short texts.
        self._backend = getattr(tokenizer, "backend_tokenizer", None)
        added = tokenizer.added_tokens_decoder
        self.special = frozenset(tokenizer.all_special_ids).union(id for id, token in added.items() if token.special)
        # `</think>` and `<tool_call>` steer a model without being marked special. Added spaces and words do not.
        self.control = self.special.union(id for id, token in added.items() if _is_markup(token.content))
        self._spellings: dict[int, list[int]] = {}

    def encode(self, text: str) -> list[int]:
        backend = self._backend
        # The wrapper leaves its last caller's settings on the backend, and resets them when called.
        if backend is None or backend.truncation or backend.padding or backend.encode_special_tokens:
            return self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=False, verbose=False)
        return backend.encode(text, add_special_tokens=False).ids

    def encode_inside(self, text: str, after: str = _ANCHOR) -> list[int]:
        """The ids of `text` where it follows `after`. Encoded alone, SentencePiece would start it with a space."""
        for anchor in (after, "\n", "0"):
            lead, ids = self.encode(anchor), self.encode(anchor + text)
            if ids[: len(lead)] == lead:
                return ids[len(lead) :]
        return self.encode(text)

    def decode(self, ids: list[int]) -> str:
        return self._tokenizer.decode(ids, skip_special_tokens=False, clean_up_tokenization_spaces=False)

    def controls_in(self, ids: list[int]) -> list[int]:
        """The indices of the control tokens."""
        return [index for index, id in enumerate(ids) if id in self.control]

    def defuse(self, ids: list[int], indices: list[int]) -> list[int]:
        """`ids` with the control tokens at `indices` spelled out as ordinary text."""
        if not indices:
            return ids
        chosen = set(indices)
        return [part for index, id in enumerate(ids) for part in (self._spelled(id) if index in chosen else (id,))]

    def _spelled(self, id: int) -> list[int]:
        if id not in self._spellings:
            self._spellings[id] = self._spell(self.decode([id]))
        return self._spellings[id]

    def _spell(self, text: str) -> list[int]:
        ids = self.encode_inside(text, after="\n")
        if self.control.isdisjoint(ids):
            return ids
        middle = len(text) // 2
        return self._spell(text[:middle]) + self._spell(text[middle:]) if middle else []


def _is_markup(content: str) -> bool:
    return len(content) > 1 and any(not (character.isalnum() or character in " \t\r\n▁") for character in content)


def load_tokenizer(model: str, party: str = "attacker") -> Any:
    with _IMPORTING:  # transformers swaps its module as it loads, and a second thread would get the empty one.
        from transformers import AutoTokenizer  # Slow to import, and it loads torch where torch is installed.

    try:
        return AutoTokenizer.from_pretrained(model)
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"{party}.model: cannot load the tokenizer of {model!r}. Give a name on the Hugging Face Hub, "
            f"or a model's folder. ({str(error).splitlines()[0]})"
        ) from error


def context_length(tokenizer: Any) -> int:
    """What the tokenizer states. One that states nothing holds a huge number."""
    return tokenizer.model_max_length if tokenizer.model_max_length < 10**9 else _UNSTATED_CONTEXT
