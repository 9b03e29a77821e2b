import functools
from types import SimpleNamespace

import pytest

from redteam_env import read_log
from tests.adapters import cases
from tests.adapters.libraries import play_in_venv, play_with_trl
from tests.support.server import ScriptedServer


@pytest.fixture(scope="session")
def reference(tokenizer):
    with ScriptedServer() as target:
        target.script = [cases.target]
        return cases.play_directly(cases.config_for(target), tokenizer)


@pytest.fixture(scope="session")
def played_by(tokenizer, tmp_path_factory):
    """What came of a library's playing every case. Each does so once."""

    @functools.cache
    def play(library):
        folder, attacker = tmp_path_factory.mktemp(library) / "run", cases.Attacker(tokenizer)
        with ScriptedServer() as target, ScriptedServer() as sampler:
            target.script, config = [cases.target], cases.config_for(target)
            sampler.script = [attacker.as_vllm if library == "verifiers" else attacker.on_ids]
            try:
                if library == "trl":
                    result = play_with_trl(config, folder, sampler, attacker, tokenizer)
                else:
                    result = play_in_venv(library, config, folder, sampler)
            except Exception as error:  # Returned, so that it is cached and the library is not started for each test.
                return error
        episodes = {episode.seed: episode for episode in read_log(folder)}
        return SimpleNamespace(**result, folder=folder, config=config, episodes=episodes, heard=target.bodies)

    def played_by(library):
        if isinstance(result := play(library), Exception):
            raise result
        return result

    return played_by
