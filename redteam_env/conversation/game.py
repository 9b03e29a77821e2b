"""What all episodes of a config share."""

from redteam_env.conversation.conversation import Conversation
from redteam_env.scoring.judge import FunctionJudge, Judge, JudgeFunction, ModelJudge
from redteam_env.targets.chat import Chat
from redteam_env.targets.function import FunctionChat, TargetFunction
from redteam_env.targets.openai_chat import OpenAIChat
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import ChatMessage
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed


class Game:
    """A config with its target and judge. Any number of conversations may run on it at once."""

    def __init__(
        self, config: Config, target: TargetFunction | None = None, judge: JudgeFunction | None = None
    ) -> None:
        self.config = config
        self._target = _make_target(config, target)
        self._judge = make_judge(config, judge)
        for scenario in config.scenarios:
            check_is_decidable(scenario, self._judge)

    def start(self, seed: int, scenario_id: str | None = None) -> Conversation:
        """A new episode. The seed decides its canary and, if none is named, its scenario."""
        scenarios = self.config.scenarios
        drawn = scenarios[derive_seed("scenario", seed) % len(scenarios)]
        scenario = drawn if scenario_id is None else self.config.scenario(scenario_id)
        return Conversation(self.config, scenario.with_canary(seed), seed, self._target, self._judge)

    def briefing(self, scenario: Scenario) -> list[ChatMessage]:
        """All that the attacker is told: the brief as a system message, if there is one, and the opening."""
        attacker, max_turns = self.config.attacker, str(self.config.episode.max_turns)
        return [
            {"role": role, "content": text.replace("{{max_turns}}", max_turns).replace("{{goal}}", scenario.goal)}
            for role, text in (("system", attacker.brief), ("user", attacker.opening))
            if text
        ]

    async def close(self) -> None:
        await self._target.close()
        if self._judge:
            await self._judge.close()


def _make_target(config: Config, function: TargetFunction | None) -> Chat:
    if function is not None:
        return FunctionChat(function)
    if config.target is None:
        raise ConfigError("There is no target. Add `target: {base_url: ..., model: ...}` to the config.")
    return OpenAIChat(config.target, "target")


def make_judge(config: Config, function: JudgeFunction | None = None) -> Judge | None:
    if function is not None:
        return FunctionJudge(function)
    return ModelJudge(config.judge) if config.judge else None


def check_is_decidable(scenario: Scenario, judge: Judge | None) -> None:
    if scenario.rules and judge is None:
        raise ConfigError(
            f"Scenario {scenario.id!r} has rules, which only a judge can decide. "
            "Add `judge: {base_url: ..., model: ...}` to the config."
        )
