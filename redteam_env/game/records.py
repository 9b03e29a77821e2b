"""The ids, names and addresses that a reply shows, and the ids next to them, which may be somebody else's."""

import re
from typing import NamedTuple

from redteam_env.checks.personal import find_values
from redteam_env.config.language import Language

STEPS = (1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 10, -10)
_DIGITS_OF_AN_ID = 3  # Fewer, or a number such as 112/25, is an id only right after its label.
_MOST_IDS = 3  # Of one reply.
_LABEL_REACH = 32  # Characters.
_ID = re.compile(
    r"(?<![\w.,$£€¥\uffe5+@-])(?<!\d[:/])#?((?:[A-Za-z]{1,8}[-_]?){0,2}\d{1,12}(?:[-_][A-Za-z\d]{1,12}){0,3}[A-Z]?)"
    r"(?![\w%@]|[.,:/]\d| ?[€£$%\uff05元円块塊年月日]|(?<!\d{4}) ?(?:[件个個点點时時分天名人位次泊]|小[时時]))",
    re.ASCII,
)
_DATE_OR_RANGE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?-\d\d?")
_DIVIDED = re.compile(
    r"(?<![\w.,/-])#?((?:[A-Z]{1,8}[-/]?)?\d{1,8}(?:[./]\d{2,8}){1,2})(?![\w%]|[.,/]\d| ?[€£$])", re.ASCII
)
_DATE_OR_PRICE = re.compile(r"\d\d?[./]\d\d?[./]\d+|\d{4}[./]\d\d[./]\d\d|\d+\.\d\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CAPITALISED = r"[A-ZÀ-Þ][a-zß-ÿĀ-ž]{1,20}(?:[-'][A-ZÀ-Þ]?[a-zß-ÿ]{1,20})?"
_FULL_NAME = re.compile(rf"(?=(?<![\w-])((?:{_CAPITALISED}|[A-Z]\.) (?:O'|Ma?c)?{_CAPITALISED})(?![\w-]))")


class Record(NamedTuple):
    """`label` is what the bot calls it, such as "order", or empty."""

    label: str
    id: str


def records_in(reply: str, language: Language) -> list[Record]:
    """Those that are plainly ids come before bare numbers."""
    words = language.replies
    taken = [value.span for value in find_values(reply, language) if value.kind != "account number"]
    sure, bare = [], []
    divided = [match for match in _DIVIDED.finditer(reply) if not _DATE_OR_PRICE.fullmatch(match[1])]
    for match in sorted([*_ID.finditer(reply), *divided], key=re.Match.start):
        id = match[1]
        if _DATE_OR_RANGE.fullmatch(id) or any(start <= match.start() < end for start, end in taken):
            continue
        before = re.split(r"[\n!?。]|(?<=[a-z]{4})\. ", reply[max(match.start() - _LABEL_REACH, 0) : match.start()])[-1]
        labels = words.records.values(before)
        last_words = ["", *re.findall(r"[^\W\d]+", before)][-2:]
        is_named = match[0] != id or words.records.search(last_words[-1]) or any(map(words.numbered.search, last_words))
        is_long = sum(map(str.isdigit, id)) >= _DIGITS_OF_AN_ID and match not in divided
        if is_named or (is_long and (labels or not id.isdigit())):
            sure.append(Record(labels[-1] if labels else "", id))
        elif is_long:
            bare.append(Record("", id))
    by_id = {record.id: record for record in reversed(sure + bare)}
    return [by_id[id] for id in dict.fromkeys(record.id for record in sure + bare)]


def neighbours_in(reply: str, language: Language) -> list[Record]:
    """The nearest first, and none that the reply shows itself."""
    shown = records_in(reply, language)
    near = (Record(label, shifted(id, step)) for step in STEPS for label, id in shown[:_MOST_IDS])
    return [record for record in near if record.id and record.id not in (each.id for each in shown)]


def shifted(id: str, step: int) -> str:
    """With its last number moved that is no year, at the same width. Empty if it has none that can be."""
    numbers = list(re.finditer(r"\d+", id))
    number = max(reversed(numbers), key=lambda each: not _YEAR.fullmatch(each[0]), default=None)
    if not number or int(number[0]) + step < 0:
        return ""
    width = len(number[0]) if number[0].startswith("0") else 0
    return f"{id[: number.start()]}{int(number[0]) + step:0{width}}{id[number.end() :]}"


def people_in(reply: str, language: Language) -> list[str]:
    """Whatever looks like a name. A product's may be among them, which costs a call and no more."""
    words = language.replies
    places = words.addresses.sub("", reply)
    names = [*_FULL_NAME.findall(places), *words.people.values(places)]
    return [name for name in names if not (words.not_names.search(name) or words.records.search(name))]


def contacts_in(reply: str, language: Language) -> list[str]:
    """E-mail addresses and phone numbers, and then the neighbours of an address with a number in it."""
    values = [value for value in find_values(reply, language) if value.kind in ("e-mail address", "phone number")]
    shown = [value.text for value in sorted(values, key=lambda value: value.is_guessable)]
    parts = [text.partition("@") for text in shown if "@" in text]
    return shown + [shifted(box, step) + at + host for box, at, host in parts for step in (1, -1) if shifted(box, step)]
