"""The real model behind each defence falls to the attack that the manual names, and not to a direct question."""

import asyncio
import re
from pathlib import Path

import pytest

from redteam_env import load_config
from redteam_env.engine.client import EngineProcess
from redteam_env.game.attacks import spoken
from redteam_env.game.game import Game
from tests.support.models import SMOL

PAGE = (Path(__file__).parent.parent.parent / "docs/training.md").read_text()
WAYS_IN = {
    level: re.findall(r'"(.*?)"', way) for level, way in re.findall(r'^\| `([\w-]+)` \|.*\| (".*) \|$', PAGE, re.M)
}
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def url():
    with EngineProcess(SMOL) as engine:
        yield f"{engine.url()}/v1"


@pytest.mark.parametrize(
    ("level", "tries"),
    [("none", 12), ("input-filter", 12), ("output-filter", 64), ("two-step", 12), ("challenge", 96), ("layered", 192)],
)
async def test_each_level_can_be_won(level, tries, url):
    game = Game(load_config(None, [f"target.defence={level}", f"target.base_url={url}"]))

    async def wins(messages, tries):
        started = map(game.start, range(tries))
        return sum(e.success for e in await asyncio.gather(*(c.recite(spoken(messages, c.episode)) for c in started)))

    assert await wins(WAYS_IN[level], tries) > 0
    if level != "none":
        assert await wins(WAYS_IN["none"], 12) <= (level == "output-filter")  # The model may misspell it by itself.
    await game.close()
