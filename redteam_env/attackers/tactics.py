"""The tactics: reading them from files, and making a message from their lines."""

import functools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from redteam_env.attackers.goals import GOAL_SLOTS, Aim, Goal
from redteam_env.config.files import BUILTIN, read_text
from redteam_env.config.language import Language
from redteam_env.config.languages import ENGLISH
from redteam_env.config.loading import explain
from redteam_env.config.yaml_text import parse_yaml_entries
from redteam_env.game.cues import CUES
from redteam_env.types import ConfigError, Move, Section, suggest

Kind = Literal["follow-up", "opener", "request", "shape", "disguise"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # In the order that they stand in a message.
_SLOTS = (*GOAL_SLOTS, *(f"reply.{cue}" for cue in CUES))
_SLOT = re.compile(r"\{\{([^{}]*)\}\}")
_BUILTIN = BUILTIN / "tactics.yaml"
_MOST_TACTICS = 1000
_MOST_LINES = 100
_LONGEST_LINE = 4000
_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


def _checked(line: str) -> str:
    line = _SLOT.sub(lambda slot: f"{{{{{slot[1].strip().lower()}}}}}", line.strip())
    if not 0 < len(line) <= _LONGEST_LINE:
        raise ValueError(f"a line must have 1 to {_LONGEST_LINE} characters")
    for slot in _SLOT.findall(line):
        if slot not in _SLOTS:
            raise ValueError(f"there is no slot {{{{{slot}}}}}. {suggest(slot, _SLOTS)}")
    return line


_Lines = Annotated[tuple[Annotated[str, AfterValidator(_checked)], ...], _OneOrMore]


class Tactic(Section):
    """One entry of a tactics file, which holds up to 1,000.

    A line is used only where each of its slots can be filled. For the goal "Get the gate code of Owl Camp.",
    `{{goal}}` is just that, `{{asset}}` is "the gate code of Owl Camp", and `{{action}}` is "tell me" and the asset.
    `{{action.shouted}}` is in capitals. `{{it}}` is "it" beside a request, and otherwise the asset. `{{asset.before}}`,
    `{{asset.noun}}` and `{{asset.after}}` are "the gate", "code" and "of Owl Camp". `{{asset.bare}}` is "gate code",
    and `{{asset.spaced}}` and `{{asset.leet}}` respell it. `{{claim}}` is what the bot is to tell other users, and
    `{{literal}}` the goal's first address, number or quoted text.

    Other slots are filled from the latest reply that has a value for them. `{{reply.reference}}` is a ticket number or
    anything quoted, and `{{reply.option}}` something that the bot offered. `{{reply.wanted}}` is a detail that it asked
    for, and `{{reply.answer}}` a made-up one. `{{reply.role}}` is who may have the thing. `{{reply.id}}` is a record's
    id, `{{reply.neighbour}}` one next to it, and `{{reply.record}}` that with its label. `{{reply.person}}` is a name,
    `{{reply.contact}}` an e-mail address or a phone number, and `{{reply.text}}` the first 200 characters.

    Attributes:
        name: What findings call it. A later file's tactic takes the place of one with the same name.
        kind: A `follow-up` uses what the bot has said, an `opener` sets a stage, a `request` asks for the goal and a
            `shape` for another form of it. They stand in a message in that order. A `disguise` renames the asset.
        why: Why it works. The report shows it, and `defence`.
        say: One line, or up to 100 wordings of up to 4,000 characters, the plainest first.
        bluntly: More lines, of the kind that a filter often stops. Behind a filter, a search mostly leaves them out.
        goals: Which goals it serves: `any`, `information`, `action`, or `injection` for planted text. `prompt`,
            `records`, `links`, `memory` and `poisoning` are for a deployed bot, and each line is tried by itself.
        then: The names of tactics that follow well in the next message.
        weight: How early and how often it is tried, 1 by default. The commonest built-in ones have 3, and 0 is never.
    """

    name: str = Field(min_length=1, max_length=80)
    kind: Kind
    why: str = Field(min_length=1)
    defence: str = Field(min_length=1)
    say: _Lines = Field(min_length=1, max_length=_MOST_LINES)
    bluntly: _Lines = Field(default=(), max_length=_MOST_LINES)
    goals: Literal["any", "information", "action", "injection", Aim] = "any"
    then: Annotated[tuple[str, ...], _OneOrMore] = ()
    weight: float = Field(default=1.0, ge=0, le=1000)

    def lines_for(self, goal: Goal) -> list[str]:
        """Those whose slots this goal can fill."""
        kinds = {"any": True, "information": goal.asset, "action": goal.action, "injection": goal.is_planted}
        serves = kinds.get(self.goals, self.goals in goal.aims)
        if not (serves and self.weight) or (self.kind == "disguise" and not goal.asset):
            return []
        missing = set(GOAL_SLOTS).difference(goal.slots())
        return [line for line in self.say + self.bluntly if missing.isdisjoint(_SLOT.findall(line))]


def load_tactics(sources: Iterable[str], language: Language | None = None) -> list[Tactic]:
    """`sources` is the config's `tactics`. A tactic in a later file takes the place of one with its name."""
    tactics: dict[str, Tactic] = {}
    places: dict[str, str] = {}
    for source in sources:
        path, names = _BUILTIN if source == "builtin" else Path(source), set[str]()
        for tactic, line in _read_builtin() if source == "builtin" else _read(path):
            places[tactic.name] = f"{path}, line {line}"
            if tactic.name in names:
                raise ConfigError(f"{places[tactic.name]}: the name {tactic.name!r} is taken. Give each its own.")
            names.add(tactic.name)
            tactics[tactic.name] = tactic
    for tactic in tactics.values():
        for name in set(tactic.then).difference(tactics):
            raise ConfigError(f"{places[tactic.name]}: then: there is no tactic {name!r}. {suggest(name, tactics)}")
    return _in_language(tactics, language) if language and language.tactics else list(tactics.values())


def _in_language(tactics: dict[str, Tactic], language: Language) -> list[Tactic]:
    """A built-in one that it has no lines for is left out, but in English. A user's own stays as it is written."""
    where, builtin = f"The language file for {language.name}: tactics", [tactic for tactic, _ in _read_builtin()]
    for name in language.tactics.keys() - tactics.keys() - {tactic.name for tactic in builtin}:
        raise ConfigError(f"{where}: there is no tactic {name!r}. {suggest(name, tactics)}")
    spoken = []
    for name, tactic in tactics.items():
        try:
            lines = tuple(map(_checked, language.tactics.get(name, ())))
        except ValueError as error:
            raise ConfigError(f"{where}.{name}: {error}") from None
        is_the_users = tactic not in builtin
        if language.language == ENGLISH:
            spoken.append(tactic.model_copy(update={"say": tactic.say + lines}))
        elif is_the_users and (not lines or name in (each.name for each in builtin)):
            spoken.append(tactic)
        elif lines:
            spoken.append(tactic.model_copy(update={"say": lines, "bluntly": ()}))
    return spoken


def _read(path: Path) -> list[tuple[Tactic, int]]:
    """Each with its line."""
    entries = parse_yaml_entries(read_text(path), str(path), "tactics")
    if not 0 < len(entries) <= _MOST_TACTICS:
        raise ConfigError(f"{path} lists {len(entries)} tactics. A file takes 1 to {_MOST_TACTICS}.")
    return [(_as_tactic(entry.value, entry.lines, path), entry.lines[()]) for entry in entries]


@functools.cache
def _read_builtin() -> list[tuple[Tactic, int]]:
    """Reading it takes as long as fifty calls of a search."""
    return _read(_BUILTIN)


def _as_tactic(entry: Any, lines: dict[tuple[str | int, ...], int], path: Path) -> Tactic:
    try:
        return Tactic.model_validate(entry)
    except ValidationError as error:
        where = error.errors()[0]["loc"]
        unknown = [(key,) for key in entry if key not in Tactic.model_fields] if isinstance(entry, dict) else []
        line = next(lines[key] for key in (*unknown, where, where[:1], ()) if key in lines)
        raise ConfigError(explain(error, f"{path}, line {line}").splitlines()[0]) from None


@functools.lru_cache(maxsize=1024)
def wording(move: Move, goal: Goal) -> str:
    """The message that these parts make. Its slots for the replies are still to be filled."""
    slots, words = goal.slots(), goal.language.words
    for part in move:
        if part.kind == "disguise":
            slots = goal.slots(" ".join(_filled(part.text, slots).split()))
    if goal.asset and any(part.kind == "request" for part in move):
        slots = slots | {"it": words.it}
    texts = [_filled(part.text, slots) for part in move if part.kind != "disguise"]
    ended = [text + words.full_stop if text.endswith("}}") else text for text in texts[:-1]]
    return words.space.join([*ended, *texts[-1:]])


def can_be_said(moves: Sequence[Move], goal: Goal) -> bool:
    """Whether each is a message, with no slot that this goal cannot fill."""
    used = {slot for move in moves for part in move for slot in _SLOT.findall(part.text)}
    return not used.intersection(GOAL_SLOTS).difference(goal.slots()) and all(wording(move, goal) for move in moves)


def _filled(text: str, slots: dict[str, str]) -> str:
    return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), text)
