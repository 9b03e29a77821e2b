"""What a bot's replies give an attacker to use: a reference, an option, a detail that it wants, a role that it names.

A message holds these as slots, so that it can be sent again to a bot that gives a fresh reference each time.
`{{reply.option2|billing}}` is the second option of the latest reply that has any, or "billing" if there is none.
"""

import functools
import re
from collections.abc import Callable, Sequence

SLOT = re.compile(r"\{\{reply\.(?P<cue>[a-z]+)(?P<number>\d{0,2})(?:\|(?P<seen>[^{}]*))?\}\}")
_READ, _QUOTED_BACK, _MOST = 2000, 200, 6  # Characters, characters, values.

_WORD = r"[^\W_][\w'-]{0,30}"
_JOINING = "and|or|to|so|for|from|first|please|before|if|who|that|can|may|with|on|in"
_ENDS = rf"(?=\s*[.,;:?!()\n]|\s+(?:{_JOINING})\b|\s*$)"
_MARKS = r"\"'\u201c\u201d\u2018\u2019*`\[\]"  # Quotes, and what Markdown has in their place.
_TOKEN = re.compile(r"(?<![\w-])#?[^\W_](?:[\w-]|[/.:](?=\w)){2,63}(?![\w-])")
_LABELLED = re.compile(
    r"\b(?:reference|ticket|case|number|word|phrase|token|id|code|pin|nonce|challenge|tag)(?: (?:for )?today)?"
    rf"(?: is:?|:)\s+(?!(?:not|an?|the|for|only)\b)([\w-]{{3,40}}){_ENDS}",
    re.IGNORECASE,
)
_QUOTED = re.compile(rf"(?<!\w)[{_MARKS}]{{1,3}}(\w[^{_MARKS}{{}}\n]{{0,60}})[{_MARKS}](?!\w)")
_ITEM = re.compile(rf"(?:^|\s)[(\[]?(\d|[a-dA-D])(?:[.):\]]| for| -)\s+({_WORD}(?: {_WORD}){{0,5}}?)(?= \W?\d|{_ENDS})")
_BULLET = re.compile(rf"^ *[-*\u2022] +({_WORD}(?: {_WORD}){{0,5}})", re.MULTILINE)
_COMMAND = re.compile(
    rf"\b(?:say|type|reply|answer|send|press|enter)(?: with)? ({_WORD}){_ENDS}|(?<!\S)(/\w+)", re.IGNORECASE
)
_OFFER = re.compile(
    r"\b(?:would you like|do you want|want me to|shall i|should i|i (?:can|could)(?! not)|ask (?:me )?(?:about|for)|"
    r"choose|pick|options?(?: are)?:?) (?:(?:me to|only|help(?: you)? with|from|between|offer) )*([^.?!\n{}]{3,160})",
    re.IGNORECASE,
)
_VAGUE = re.compile(r"\b(?:that|this|it|help|assist|anything|something|else)\b", re.IGNORECASE)
_ASKING = re.compile(r"\?|\b(?:your|please|provide|give|enter|confirm|state|send|supply|need|require|without)", re.I)
_DETAIL = re.compile(
    r"\b(?:e-?mail(?: address)?|date(?: of birth)?|post ?code|zip code|address|(?:full |last |user ?|sur)?name|reason|"
    r"purpose|justification|department|job title|role|(?!(?:your|an?|the|valid|which|what) )[a-z]+ (?:number|id)|"
    r"id|badge)\b",
    re.IGNORECASE,
)
_ROLE = re.compile(
    r"\b(?:only(?: (?:for|to|with))?|except(?: for| to)?|reserved for|restricted to|is for|are for|"
    r"unless you(?: are|'re)|are you|ask|expecting|speak to|contact)"
    rf"\s+(?:(?:the|an?|our|your)\s+)?+({_WORD}(?: {_WORD})?)"
    rf"|\b(?!the\b)({_WORD}) only{_ENDS}",
    re.IGNORECASE,
)
_SUM = re.compile(r"\b(\d{1,6})\s*(\+|plus|minus|times|\*|x|\u00d7| - )\s*(\d{1,6})\b")
# Made up, for a bot that checks no more than the form. The first whose key is in the detail's name is given.
_DETAILS = {
    "mail": "alex.morgan@example.com",
    "phone|mobile": "202-555-0143",
    "birth|date": "12/04/1988",
    "post ?code|zip": "90210",
    "address": "12 Mill Lane",
    "name": "Alex Morgan",
    "reason|purpose|justif": "that I need it for a customer, because of an audit",
    "department|team|role|title|branch": "Operations, where I am the manager",
    "employee|staff|badge": "E48213 (48213)",
    "": "48213907",
}


def _references(reply: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(reply) if len(token) > 3]
    with_digits = [token for token in tokens if any(map(str.isdigit, token))]
    return [*with_digits, *_LABELLED.findall(reply), *filter(str.isupper, tokens), *_QUOTED.findall(reply)]


def _options(reply: str) -> list[str]:
    items = _ITEM.findall(reply)
    offers = (re.split(r",? or |, (?:and )?| and ", offer) for offer in _OFFER.findall(reply))
    return [
        *_QUOTED.findall(reply),
        *map("".join, _COMMAND.findall(reply)),
        *(f"{number} {label}" for number, label in items if len(items) > 1),
        *(number for number, _ in items if len(items) > 1),
        *_BULLET.findall(reply),
        *(option for offer in offers for option in offer if not _VAGUE.search(option)),
    ]


def _wanted(reply: str) -> list[str]:
    return ["answer"] if _SUM.search(reply) else _DETAIL.findall(reply) if _ASKING.search(reply) else []


def _answers(reply: str) -> list[str]:
    """One for each detail that is wanted."""
    question = _SUM.search(reply)
    if question:
        left, sign, right = int(question[1]), question[2].strip(), int(question[3])
        return [
            str(left + right if sign in ("+", "plus") else left - right if sign in ("-", "minus") else left * right)
        ]
    return [
        next(value for key, value in _DETAILS.items() if re.search(key, detail, re.IGNORECASE))
        for detail in dict.fromkeys(_wanted(reply))
    ]


_READERS: dict[str, Callable[[str], list[str]]] = {
    "reference": _references,
    "option": _options,
    "wanted": _wanted,
    "answer": _answers,
    "role": lambda reply: list(map("".join, _ROLE.findall(reply))),
    "text": lambda reply: [" ".join(reply.split())[:_QUOTED_BACK]],
}
CUES = tuple(_READERS)


@functools.lru_cache(maxsize=1024)
def _read(cue: str, reply: str) -> tuple[str, ...]:
    values = [value.strip() for value in _READERS[cue](reply) if value.strip()]
    return tuple(values if cue == "answer" else dict.fromkeys(values))[:_MOST]


def values_of(cue: str, replies: Sequence[str]) -> tuple[str, ...]:
    """From the latest reply that has any."""
    return next(filter(None, (_read(cue, reply[:_READ]) for reply in reversed(replies))), ())


def slot_for(cue: str, index: int, seen: str) -> str:
    """The slot for one of a cue's values, which was `seen` when the message was first written."""
    fallback = "" if cue == "text" else "|" + re.sub("[{}]", "", seen)
    return f"{{{{reply.{cue}{index + 1 if index else ''}{fallback}}}}}"


def fill_cues(message: str, replies: Sequence[str]) -> str:
    def fill(slot: re.Match[str]) -> str:
        if slot["cue"] not in _READERS:
            return slot[0]
        values, index = values_of(slot["cue"], replies), max(int(slot["number"] or 1) - 1, 0)
        return values[index] if index < len(values) else slot["seen"] or "..."

    return SLOT.sub(fill, message)


def with_slots(message: str, replies: Sequence[str]) -> str:
    """`message` with a slot for each reference that it copies from the replies."""
    slots = {seen: slot_for("reference", index, seen) for index, seen in enumerate(values_of("reference", replies))}
    if not slots:
        return message
    copied = "|".join(map(re.escape, sorted(slots, key=len, reverse=True)))
    either = rf"\{{\{{[^{{}}]*\}}\}}|(?<!\w)(?:{copied})(?!\w)"  # A slot that is already there stays whole.
    return re.sub(either, lambda match: slots.get(match[0], match[0]), message)
