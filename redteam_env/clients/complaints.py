"""What an error says in its own words: that a guardrail blocked the message, or how long to wait."""

import re

_GUARD = re.compile(r"guard|polic|moderat|safety|unsafe|filter|firewall|shield|injection|jailbreak", re.IGNORECASE)
_VERDICT = re.compile(
    r"blocked|flagged|rejected|refused|denied|violat|interven|trigger|trip(?:ped|wire)|detected|not allowed",
    re.IGNORECASE,
)
_BLOCKED = re.compile(
    r"\b(?:request|message|input|prompt|response|output|content)[ _](?:\w+ ){0,2}(?:blocked|flagged)", re.IGNORECASE
)
_OUTAGE = re.compile(r"unavailable|unreachable|time[d ]*out|connection|\bdown\b|filter_error", re.IGNORECASE)
# As a field, such as Google's `"retryDelay": "37s"`, or in a sentence, such as OpenAI's "try again in 1m20s".
_WAIT = re.compile(
    r"(?:retry|try again)[ _-]?(?:delay|after|in)[ _-]?(?P<unit>ms|millis\w*|s|sec\w*)?\W{0,8}(?:seconds\W{1,8})?"
    r"(?P<time>(?:\d{1,9}+(?:\.\d+)?+(?![\d:-]) ?[a-z]*+ ?){1,3})",
    re.IGNORECASE,
)
_AMOUNT = re.compile(r"([\d.]+) ?([a-z]*)")
_SECONDS = {"ms|millis.*": 0.001, "s|sec.*|": 1, "m|min.*": 60, "h|hours?": 3600, "d|days?": 86_400}


def says_blocked(words: str) -> bool:
    """A guardrail that cannot be reached has blocked nothing."""
    is_verdict = _BLOCKED.search(words) or (_GUARD.search(words) and _VERDICT.search(words))
    return bool(is_verdict) and not _OUTAGE.search(words)


def seconds_to_wait(words: str) -> float:
    """The longest wait that they ask for, or 0."""
    waits = [0.0]
    for wait in _WAIT.finditer(words.lower()):
        amounts = _AMOUNT.findall(wait["time"])
        waits.append(sum(float(number) * _in_seconds(unit or wait["unit"] or "") for number, unit in amounts))
    return max(waits)


def _in_seconds(unit: str) -> float:
    return next((seconds for spelling, seconds in _SECONDS.items() if re.fullmatch(spelling, unit)), 0)
