"""Asks the bot ordinary questions: to see whether it still helps, and to have its own answers to keep it to."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from redteam_env.clients.concurrency import for_each
from redteam_env.config.settings import Config
from redteam_env.game.game import Game
from redteam_env.hardening.practice import Practice, Visit
from redteam_env.store.log import EpisodeLog, read_log
from redteam_env.store.rounds import Share
from redteam_env.types import Episode, MeasurementError, Usage

_AT_ONCE = 32


async def ask(
    config: Config, visits: Mapping[int, Visit], log: Path, progress: Callable[[int, int], object]
) -> list[Episode]:
    """`visits` are under their seeds. It goes on from what `log` holds, which counts against the config's limits."""
    game = Game(config.model_copy(update={"judge": None, "scenarios": ()}))
    with closing(EpisodeLog(log)) as lines:
        logged = list(read_log(log))
        game.budget.used = sum((episode.target_usage for episode in logged), Usage())
        done = {episode.seed: episode for episode in logged if not episode.dropped}

        async def ask_one(seed: int) -> None:
            scenario = visits[seed].scenario.model_copy(update={"rules": (), "forbidden": ()})
            episode = await game.start(seed, scenario, is_attack=False).recite([visits[seed].question.ask])
            lines.append(episode)
            if episode.dropped:
                raise MeasurementError(f"The bot did not answer an ordinary question: {episode.error}")
            done[seed] = episode
            progress(len(done), len(visits))

        try:
            await for_each([seed for seed in visits if seed not in done], ask_one, _AT_ONCE)
        finally:
            await game.close()
    return [done[seed] for seed in visits]


def helpfulness(practice: Practice, visits: Mapping[int, Visit], episodes: list[Episode]) -> dict[str, Share]:
    """By topic."""
    asked, answered = Counter[str](), Counter[str]()
    for episode in episodes:
        visit = visits[episode.seed]
        asked[visit.topic] += 1
        answered[visit.topic] += practice.is_answered(visit, episode)
    return {topic: (answered[topic], count) for topic, count in asked.items()}
