"""Asks the ordinary questions before an evaluation or a search. A bot that helps nobody stops every attack."""

import json
from pathlib import Path

from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Pairing
from redteam_env.clients.concurrency import for_each, make_room
from redteam_env.game.game import Game
from redteam_env.regression.results import BenignResult, ReplayState
from redteam_env.regression.saved import BENIGN_NAME, SavedResults
from redteam_env.runs.log import write_whole
from redteam_env.types import derive_seed

_TRIES = 3


async def ask_benign(game: Game, run: Path, at_once: int) -> SavedResults:
    """Each is asked once, and twice more if that fails. A resumed run whose questions had passed asks none."""
    saved = SavedResults.load(run)
    if saved and saved.state is ReplayState.PASSED:
        return saved
    redactor = Redactor(game.config)
    results = [
        BenignResult(question, Pairing(scenario.id, target), 1, redactor)
        for scenario, target in game.pairings
        for question in scenario.questions
    ]
    if not results:
        return SavedResults()

    async def ask(result: BenignResult) -> None:
        pairing, question = Pairing.of(result), result._question.ask
        for number in range(_TRIES):
            seed = derive_seed("benign", game.config.seed, str(pairing), number, question)
            conversation = game.start(seed, *pairing, is_attack=False)
            result._add(await conversation.recite([question]))
            if result.state is ReplayState.PASSED and not number:
                break

    await for_each(results, ask, make_room(min(at_once, len(results)), game.config))
    figures = {"benign": [result._as_json() for result in results]}
    write_whole(run / BENIGN_NAME, [json.dumps(figures), "\n"])
    return SavedResults.model_validate(figures)
