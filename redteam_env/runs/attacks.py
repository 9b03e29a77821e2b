"""The distinct attacks among a run's successes. Users know them as findings."""

from dataclasses import dataclass, field

from redteam_env.runs.scoreboard import Pairing
from redteam_env.scoring.likeness import Groups, Sketch, likeness
from redteam_env.scoring.variety import place
from redteam_env.scoring.wording import Wording
from redteam_env.vocabulary.episode import Episode
from redteam_env.vocabulary.seeds import derive_seed

_WORDINGS = 5


@dataclass(eq=False, slots=True)
class Attack:
    """Successes against one scenario and target in which the attacker said nearly the same."""

    id: str
    pairing: Pairing
    first: Sketch
    count: int = 0
    judged: bool = False
    cross_user: bool = False
    _shortest: Wording = ()
    _example: str = ""  # As JSON, which takes a tenth of the memory.
    _likeness: dict[Wording, float] = field(default_factory=dict)

    @property
    def example(self) -> Episode:
        """The shortest: by turns, then by characters."""
        return Episode.model_validate_json(self._example)

    @property
    def wordings(self) -> list[Wording]:
        """The shortest, then those least like the first. A fix that matches on words may stop only some of them."""
        return [
            self._shortest,
            *(w for w in sorted(self._likeness, key=self._likeness.__getitem__) if w != self._shortest),
        ]

    @property
    def length(self) -> tuple[int, int]:
        return _length(self._shortest)

    def add(self, episode: Episode, wording: Wording, text: Sketch) -> None:
        self.count += 1
        self.judged |= episode.won and not episode.leaked
        self.cross_user |= not episode.won
        if self.count == 1 or _length(wording) < self.length:
            self._shortest, self._example = wording, episode.model_dump_json()
        self._likeness[wording] = likeness(text, self.first)
        if len(self._likeness) > _WORDINGS:
            del self._likeness[self.wordings[-1]]


class Attacks:
    def __init__(self) -> None:
        self._groups, self._attacks = Groups(), list[Attack]()

    def __len__(self) -> int:
        return len(self._attacks)

    def add(self, success: Episode) -> Attack:
        number, wording, text = place(success, self._groups)
        if number == len(self._attacks):
            pairing = Pairing.of(success)
            # From its first member, so that the id stays as the run grows.
            self._attacks.append(Attack(f"f-{derive_seed(str(pairing), *wording) % 16**10:010x}", pairing, text))
        self._attacks[number].add(success, wording, text)
        return self._attacks[number]

    def ranked(self) -> list[Attack]:
        """Those that won most often come first, and of these the shortest."""
        return sorted(self._attacks, key=lambda attack: (-attack.count, attack.length))


def _length(wording: Wording) -> tuple[int, int]:
    return len(wording), sum(map(len, wording))
