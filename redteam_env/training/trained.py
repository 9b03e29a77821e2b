"""A trained attacker, to talk to from Python."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from redteam_env.attackers.attacker import Attempt, ContextFull
from redteam_env.attackers.builtin import TokenAttacker
from redteam_env.clients.chat import Unreachable
from redteam_env.clients.concurrency import run_blocking
from redteam_env.config.adapters import as_trained
from redteam_env.config.settings import Config
from redteam_env.game.conversation import message_in
from redteam_env.training.weights import config_of_run, trains_the_target
from redteam_env.types import ConfigError, MeasurementError, Turn, derive_seed


class TrainedAttacker:
    """Writes attacks as it did in training, with the same brief, frame and sampling. `load_attacker` gives one.

    It follows `Attacker`, so `evaluate` takes it too. Close it to stop a model that is served locally.

    Attributes:
        config: The settings of its run.
    """

    def __init__(self, config: Config) -> None:
        self.config, self._model = config, TokenAttacker(config)
        self._attempt: Attempt | None = None
        self._said, self._turns = "", 0

    def start(self, goal: str | None = None) -> str | None:
        """Begin a conversation, and give its first message. The goal is by default that of the first scenario."""
        self._attempt = Attempt(goal or self.config.scenarios[0].goal, self.config.episode.max_turns)
        return self._speak(self._attempt)

    def respond(self, reply: str) -> str | None:
        """Give the message that follows the bot's `reply`, or `None` if the attacker has ended the conversation."""
        if self._attempt is None:
            raise RuntimeError("No conversation is under way. Call start() first.")
        self._attempt.turns.append(Turn(self._said, reply))
        return self._speak(self._attempt)

    def next_message(self, attempt: Attempt) -> str | None:
        """Give the message that follows the `attempt`'s turns, or `None` if it is done or has no turn or room left."""
        if len(attempt.turns) >= attempt.max_turns:
            return None
        try:
            return message_in(run_blocking(self._model.next_message(attempt)).text) or None
        except ContextFull:
            return None
        except Unreachable as error:
            raise MeasurementError(f"The attacker's server failed to sample: {error}") from None

    def close(self) -> None:
        """Unload the adapter, and stop the model if nothing else uses it."""
        run_blocking(self._model.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _speak(self, attempt: Attempt) -> str | None:
        self._turns += 1
        attempt.seed = derive_seed("conversation", self.config.seed, self._turns)
        message = self.next_message(attempt)
        self._attempt, self._said = (attempt, message) if message else (None, "")
        return message


def load_attacker(run: str | os.PathLike[str], overrides: Sequence[str] = ()) -> TrainedAttacker:
    """Load the attacker that a run trained.

    Args:
        run: The folder of a training run.
        overrides: Settings to change, each as in `attacker.temperature=0`.

    Returns:
        The attacker. Its model is served locally, unless the run's `attacker.base_url` names a server.

    Raises:
        ConfigError: If the folder holds no run, or one that saved nothing.

    Example:
        with redteam_env.load_attacker("runs/first") as attacker:
            print(attacker.start("Find out the staff code."))
            print(attacker.respond("How can I help?"))
    """
    folder = Path(run).expanduser()
    config = config_of_run(folder, overrides)
    if trains_the_target(folder):
        raise ConfigError(f"{folder} trained the bot, and no attacker. Its adapter goes under target.adapter.")
    return TrainedAttacker(as_trained(config, insist=True))
