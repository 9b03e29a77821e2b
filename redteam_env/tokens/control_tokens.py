"""A tokenizer's ids, divided into control tokens and text."""

from typing import Any

_ANCHOR = "a"


class Vocabulary:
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
