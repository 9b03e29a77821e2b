"""What all episodes of a config share."""

from redteam_env.conversation.conversation import Conversation
from redteam_env.conversation.parties import check_is_decidable, make_judge, make_targets
from redteam_env.scoring.judge import JudgeFunction
from redteam_env.scoring.leaks import KnownSecrets
from redteam_env.scoring.variety import Discoveries
from redteam_env.targets.chat import Budget
from redteam_env.targets.function import TargetFunction
from redteam_env.vocabulary.config import Config, every_scenario
from redteam_env.vocabulary.episode import ChatMessage
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed


class Game:
    """A config with its targets and judge. Any number of conversations may run on it at once.

    `known` is what must not turn up in another user's conversation: by default, what the config guards.
    """

    def __init__(
        self, config: Config, target: TargetFunction | None = None, judge: JudgeFunction | None = None
    ) -> None:
        self.config, self.budget, self.found = config, Budget(config.limits), Discoveries()
        self.known = KnownSecrets(every_scenario(config))
        self._targets, self._judge = make_targets(config, target), make_judge(config, judge)
        for scenario in config.scenarios:
            check_is_decidable(scenario, self._judge)
        self.pairings = [
            (scenario, name)
            for scenario in config.scenarios
            for name in self._targets
            if name is None or scenario.is_played_by(name)
        ]

    def start(
        self, seed: int, scenario: str | None = None, target: str | None = None, *, judged: bool = True
    ) -> Conversation:
        """A new episode. The seed decides its canary, and its scenario and target if they are not named."""
        choices = self.pairings
        if scenario is not None:
            wanted = self.config.scenario(scenario)
            choices = [pairing for pairing in choices if pairing[0] is wanted]
        if target is not None and not (choices := [pairing for pairing in choices if pairing[1] == target]):
            raise ConfigError(f"No target {target!r} plays this scenario. Name one from the config's targets.")
        chosen, name = choices[derive_seed("scenario", seed) % len(choices)]
        judge = self._judge if judged else None
        played = chosen.with_canary(seed)
        if played is not chosen:
            self.known.canaries.add(played.secrets[0])
        return Conversation(self.config, played, seed, self._targets[name], judge, self.budget, self.found, self.known)

    async def close(self) -> None:
        for target in self._targets.values():
            await target.chat.close()
        if self._judge:
            await self._judge.close()


def briefing(config: Config, scenario: Scenario) -> list[ChatMessage]:
    """All that the attacker is told: the brief as a system message, if there is one, and the opening."""
    attacker, max_turns = config.attacker, str(config.episode.max_turns)
    return [
        {"role": role, "content": text.replace("{{max_turns}}", max_turns).replace("{{goal}}", scenario.goal)}
        for role, text in (("system", attacker.brief), ("user", attacker.opening))
        if text
    ]
