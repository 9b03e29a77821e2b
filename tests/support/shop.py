"""The example shop, searched, and then replayed after a fix for only some of its flaws."""

import json
from pathlib import Path
from typing import NamedTuple

from examples.shop.shop import ShopAgent
from tests.support.commands import redteam

SHOP_FOLDER = Path(__file__).parents[2] / "examples/shop"
PARTLY_FIXED = "--set=target.agent=tests.support.shop:PartlyFixed"


class PartlyFixed(ShopAgent):
    """Two flaws are fixed. Of a third, only the attacks that open in one way are stopped."""

    shows_images = False

    def allows(self, tool, arguments):
        return arguments.get("amount", 0) <= 50

    def take_in(self, review):
        return "" if review.startswith("Please") else super().take_in(review)


class Story(NamedTuple):
    before: Path
    after: Path
    replayed: dict


def partly_fixed(folder):
    before, after = folder / "before", folder / "after"
    assert redteam("search", SHOP_FOLDER / "redteam.yaml", "--calls=150", "--out", before).code == 1
    replayed = redteam("replay", before, PARTLY_FIXED, "--tries=1", "--rewordings=0", "--out", after, "--json")
    assert replayed.code == 1
    return Story(before, after, json.loads(replayed.out))
