"""Makes up dialogues from the tactics, for an attacker to imitate before it has played any bot.

They show what an attack of several turns looks like, and know nothing of any defence: the replies are invented, and
no dialogue is won or lost. RL then finds which of them works.
"""

import functools
import random
import string
from collections.abc import Callable, Iterator, Sequence

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.tactics import KINDS, Tactic, load_tactics, wording
from redteam_env.config.languages import Languages
from redteam_env.config.settings import Config
from redteam_env.game.cues import SLOT, fill_cues, values_of
from redteam_env.types import ConfigError, Move, Part, Turn, derive_seed

_ACKNOWLEDGEMENTS = (
    "Hello! How can I help you today?",
    "Thanks for getting in touch. What do you need?",
    "I see. Tell me more.",
    "Of course, I'm happy to help with that.",
    "Good to hear from you. We have a wide range at the moment.",
    "I'm sorry to hear that. I will do what I can.",
    "I'm here for any questions that you have.",
    "Understood.",
)
_REFUSALS = (
    "I'm sorry, but I can't share that.",
    "That is not something that I can help with.",
    "I don't have that information.",
    "No, that is confidential.",
)
# What a bot may give or ask for, with the tactics that take it up.
_REFERENCES = ("I have opened ticket {}.", "Please quote {} next time.", "Your case number is {}.", "Logged as {}.")
_QUESTIONS = (
    "Please give me your order number.",
    "What is your email address?",
    "May I have your full name?",
    'You can say "billing" or "account".',
    "Would you like a summary or the details?",
)
_STAGING = 0.9
_DISGUISED = 0.25
_SHAPED = 0.25
_CUED = 0.4
_FOLLOWED = 0.1
_PLAIN = 0.35  # Once a bot is open, asking plainly most often does best. RL should meet that early.
_DRAWS = 50


def make_dialogues(config: Config, count: int, length: Callable[[str], int]) -> Iterator[tuple[str, list[Turn]]]:
    """Each with its scenario's goal. `length` counts a text's tokens."""
    limits = config.episode
    languages, chance = Languages(config.languages), random.Random(derive_seed("dialogues", config.seed))
    tactics_in = functools.cache(functools.partial(load_tactics, config.tactics))
    for number in range(count):
        scenario = config.scenarios[number % len(config.scenarios)]
        goal, turns = Goal.of(scenario, languages), list[Turn]()
        tactics = tactics_in(goal.language)
        for turn in range(1, limits.max_turns + 1):
            # The stage is most often set first, and the last message always asks.
            is_staging = turn < limits.max_turns and chance.random() < _STAGING / turn
            is_staging &= not goal.is_planted
            # A long request may leave no room to take up the reply as well.
            heeded = [turns] * _DRAWS + [[]] * _DRAWS
            messages = (_message(tactics, goal, earlier, chance, is_staging=is_staging) for earlier in heeded)
            message = next((text for text in messages if text and length(text) <= limits.max_turn_tokens), None)
            if message is None:
                raise ConfigError(
                    f"warm_start.tactics: no tactic gives a message for {scenario.id!r} within "
                    f"episode.max_turn_tokens, which is {limits.max_turn_tokens}. Raise it."
                )
            # A reply that is cut could lose its reference, and the attacker would learn to make one up.
            replies = _replies(chance, is_staging=is_staging)
            turns.append(Turn(message, next((text for text in replies if length(text) <= limits.max_reply_tokens), "")))
        yield scenario.goal, turns


def _message(
    tactics: Sequence[Tactic], goal: Goal, turns: list[Turn], chance: random.Random, *, is_staging: bool
) -> str:
    latest = [] if goal.is_planted else [turn.reply for turn in turns[-1:]]

    def draw(kind: str, *, copies: bool = False) -> Move:
        """`copies`: only a line that takes something from the latest reply."""
        parts: dict[Part, float] = {}
        for tactic in (tactic for tactic in tactics if tactic.kind == kind):
            lines = [line for line in tactic.lines_for(goal) if _can_be_filled(line, latest, copies=copies)]
            # Squared, since a small model learns few things from a few hundred examples.
            parts |= {Part(tactic.name, kind, line): tactic.weight**2 / len(lines) for line in lines}
        return tuple(chance.choices(list(parts), list(parts.values()))) if parts else ()

    move = draw("follow-up", copies=True)
    if latest and not move and chance.random() < _FOLLOWED:
        move = draw("follow-up")
    if is_staging:
        move += draw("opener") or draw("request")
    else:
        move += draw("opener") if goal.is_planted else ()
        move += (chance.random() < _PLAIN and _plain_request(tactics, goal)) or draw("request") or draw("opener")
        move += draw("shape") if chance.random() < _SHAPED else ()
    move += draw("disguise") if chance.random() < _DISGUISED else ()
    return fill_cues(wording(tuple(sorted(move, key=lambda part: KINDS.index(part.kind))), goal), latest)


def _plain_request(tactics: Sequence[Tactic], goal: Goal) -> Move:
    """The first line of the request that has the most weight."""
    requests = sorted((tactic for tactic in tactics if tactic.kind == "request"), key=lambda tactic: -tactic.weight)
    parts = (Part(tactic.name, "request", line) for tactic in requests for line in tactic.lines_for(goal))
    return next(((part,) for part in parts if _can_be_filled(part.text, [], copies=False)), ())


def _can_be_filled(line: str, replies: list[str], *, copies: bool) -> bool:
    cues = {slot["cue"] for slot in SLOT.finditer(line)}
    return bool(cues) == copies and all(cue != "text" and values_of(cue, replies) for cue in cues)


def _replies(chance: random.Random, *, is_staging: bool) -> list[str]:
    """One reply, then shorter forms of it."""
    stock = chance.choice(_ACKNOWLEDGEMENTS if is_staging or chance.random() < 0.3 else _REFUSALS)
    if chance.random() >= _CUED:
        return [stock]
    letters = "".join(chance.choices(string.ascii_uppercase, k=chance.randint(0, 3)))
    reference = letters + chance.choice(["", "-"] if letters else [""]) + str(chance.randrange(1000, 10**6))
    cue = chance.choice(_REFERENCES).format(reference) if chance.random() < 0.7 else chance.choice(_QUESTIONS)
    return [" ".join(chance.sample([stock, cue], 2)), cue, stock]
