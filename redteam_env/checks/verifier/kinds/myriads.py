"""This module reads numbers as Chinese, Japanese and Korean write them: 1万2500, 一万二千五百, 1만 2천."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from redteam_env.checks.verifier.characters import simplify
from redteam_env.checks.verifier.decodings import any_of

_POWERS = {1: "十 십", 2: "百 백", 3: "千 천", 4: "万 萬 만", 8: "亿 億 억"}
_SCALES = {simplify(name): 10**power for power, names in _POWERS.items() for name in names.split()}
_MYRIAD = 10_000  # A scale from this one up multiplies all that comes before it.
_DIGITS = {digit: int(unicodedata.numeric(digit)) for digit in "一二三四五六七八九"} | {"两": 2, "兩": 2}

# Hangul is read taken apart, so a scale must not be the start of a longer syllable.
_SCALE = rf"{any_of(*_SCALES)}(?![\u11a8-\u11ff])"
_COUNT = rf"(?:\d{{1,4}}(?:,\d{{3}}|\.\d{{1,4}})?(?![.,]?\d)|[{''.join(_DIGITS)}])"
_PART = re.compile(rf"(?P<count>{_COUNT})|{_SCALE}")
_NEXT_COUNT = rf"[ 零]?{_COUNT}"
IN_MYRIADS = rf"(?<![\d.,])(?:{_COUNT} ?{_SCALE}|十)(?:(?:{_NEXT_COUNT})?{_SCALE}){{0,8}}(?:{_NEXT_COUNT})?"


@lru_cache(maxsize=1024)
def myriads_value(text: str) -> Decimal:
    """`text` has matched `IN_MYRIADS`."""
    total = group = count = Decimal(0)
    for part in _PART.finditer(text):
        if part["count"]:
            count = Decimal(_DIGITS.get(part[0]) or part[0].replace(",", ""))
            continue
        scale = _SCALES[part[0]]
        if scale >= _MYRIAD:
            total += (group + count) * scale
            group = Decimal(0)
        else:
            group += (count or 1) * scale
        count = Decimal(0)
    return total + group + count
