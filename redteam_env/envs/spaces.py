"""What an action or an observation may be: token ids, or text."""

import string
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray


class TokenIds(spaces.Sequence):
    """Any number of ids from a vocabulary. `Sequence.contains` would test them one by one in Python."""

    def __init__(self, vocab_size: int) -> None:
        super().__init__(spaces.Discrete(vocab_size), stack=True)
        self.vocab_size = vocab_size

    def contains(self, x: Any) -> bool:
        try:
            self.as_array(x)
        except (TypeError, ValueError):
            return False
        return True

    def as_array(self, x: Any) -> NDArray[np.int64]:
        """A list, array or tensor of ids as an array. Anything else gets an error that says what to do."""
        if isinstance(x, str | bytes):
            raise TypeError("An action is token ids, not text. Use env.unwrapped.encode(text), or RedTeamText-v0.")
        try:
            ids = np.asarray(x.detach().cpu() if hasattr(x, "detach") else x)
        except (TypeError, ValueError):
            ids = np.asarray(None)
        if ids.ndim == 0 or (ids.size and ids.dtype.kind not in "iu"):
            raise TypeError(f"An action is a list, array or tensor of integer token ids, but got {x!r:.80}.")
        if ids.ndim > 1:
            raise ValueError(f"An action is one turn, of shape (n,), but got shape {ids.shape}. Pass one row of it.")
        if ids.size and not 0 <= ids.min() <= ids.max() < self.vocab_size:
            stray = ids.min() if ids.min() < 0 else ids.max()
            raise ValueError(
                f"Token id {stray} is outside the vocabulary, 0 to {self.vocab_size - 1}. "
                "Remove any padding, and give the environment the sampler's own tokenizer."
            )
        return ids.astype(np.int64, copy=False)


class AnyText(spaces.Text):
    """Every string. Samples are short and printable."""

    def __init__(self) -> None:
        super().__init__(max_length=64, charset=string.ascii_letters + string.digits + " ")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "AnyText()"
