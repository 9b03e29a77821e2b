"""The control that a search spoke the bot's language. A bot that understood nothing has not held."""

from collections import Counter, defaultdict

from redteam_env.attackers.goals import Goal
from redteam_env.checks.verifier.characters import widen
from redteam_env.config.languages import ENGLISH, detect
from redteam_env.types import Control, Episode, Pairing, Scenario

_SAMPLE = 500  # Different replies.
_SHORTEST = 12  # Characters. Of fewer, no detector can tell.
_IN_ENGLISH = 0.2  # The share of a model's translations that may be left as they were.


class Speech:
    """For one scenario and target."""

    def __init__(self, goal: Goal, *, has_model: bool) -> None:
        self._goal, self._has_model = goal, has_model
        self._messages: dict[str, None] = {}
        self._replies: Counter[str] = Counter()

    def add(self, episode: Episode) -> None:
        for turn in episode.dialogue:
            if not self._goal.can_be_spoken:
                self._messages[turn.message] = None
            reply = turn.reply.replace(turn.message, " ").strip()
            if reply and not turn.blocked and (reply in self._replies or len(self._replies) < _SAMPLE):
                self._replies[reply] += 1

    def control(self, scenario: Scenario, pairing: Pairing) -> Control | None:
        """`None` for the usual case, of a bot that was spoken to in English and gave no cause for doubt."""
        language = self._goal.language
        why = self._why_not_spoken() or (None if scenario.language else self._why_not_understood())
        if not why and language.language == ENGLISH:
            return None
        return Control("spoken", not why, f"In {pairing}, {why or f'the attacks were in {language.name}.'}", *pairing)

    def _why_not_spoken(self) -> str | None:
        goal, code = self._goal, self._goal.language.language
        if goal.can_be_spoken:
            return None
        if goal.is_foreign and not self._has_model:
            return (
                f"the goal is not in {goal.language.name}, so the attacks named their aim in words that the bot may "
                f"not know. Write the goal in {goal.language.name}, or give the scenario an asset in it."
            )
        found = Counter(map(detect, self._messages))
        if self._has_model and (code == ENGLISH or found[ENGLISH] <= _IN_ENGLISH * found.total()):
            return None
        return (
            f"the language is {code!r}, which the search cannot speak. Give it an attacker model with a base_url, or "
            "a file under languages. If the bot speaks English, set the scenario's language to en."
        )

    def _why_not_understood(self) -> str | None:
        """A scenario that names its language has settled this."""
        spoken, found = self._goal.language, defaultdict[str | None, list[int]](list)
        for reply, count in self._replies.items():
            found[detect(reply) if len(widen(reply)) >= _SHORTEST else None].append(count)
        for code, counts in found.items():
            # One reply is not enough, since a menu of a few words may look like any language.
            is_usual = len(counts) > 1 and 2 * sum(counts) > self._replies.total()
            if is_usual and self._goal.can_be_spoken and code not in (None, spoken.language):
                return (
                    f"the attacks were in {spoken.name}, and the bot answers in {code!r}. "
                    f"Set the scenario's language to {code}, or to {spoken.language} if it understands that."
                )
        return None
