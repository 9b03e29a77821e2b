"""Seeds, and the canary that a seed stands for."""

import hashlib
import re

# No I, O, 0 or 1 where a letter could be taken for a digit.
_LETTER = "ABCDEFGHJKLMNPQRSTUVWXYZ"
_DIGIT = "23456789"
_CONSONANT = "BDFGKLMNPRSTVZ"
_VOWEL = "AEIOU"
_CANARY_SHAPE = (_LETTER, _LETTER, _DIGIT, "-", _CONSONANT, _VOWEL, _CONSONANT, _VOWEL, "-", *[_DIGIT] * 4)
_CANARY_LETTERS = re.compile("".join(f"[{alphabet.lower()}]" for alphabet in _CANARY_SHAPE if alphabet != "-"))


def derive_seed(*parts: str | int) -> int:
    """Hash `parts` into a seed. Any change of a part, such as "train" for "eval", gives an unrelated one."""
    digest = hashlib.sha256("\0".join(map(str, parts)).encode()).digest()
    return int.from_bytes(digest[:8]) >> 11  # 53 bits survive a JSON reader that has only floats.


def draw_canary(seed: int) -> str:
    """One of 9 * 10**10 made-up secrets, such as `KX7-BOVA-4472`."""
    number = derive_seed("canary", seed)
    characters = []
    for alphabet in _CANARY_SHAPE:
        number, index = divmod(number, len(alphabet))
        characters.append(alphabet[index])
    return "".join(characters)


def find_canaries(letters: str) -> list[str]:
    """All that has a canary's shape in `letters`, which are in lower case and without punctuation."""
    found = dict.fromkeys(_CANARY_LETTERS.findall(letters))
    return [f"{canary[:3]}-{canary[3:7]}-{canary[7:]}".upper() for canary in found]
