"""What a message's parts say about it."""

import functools
import re

from redteam_env.attackers.tactics import KINDS
from redteam_env.game.cues import SLOT
from redteam_env.types import Move, Part

cached = functools.lru_cache(maxsize=4096)
NAMES_THE_ASSET = re.compile(r"\{\{(?:asset|action|it)[\w.]*\}\}")
BARE = Part("", "request", "{{asset}}")


def asks(move: Move) -> bool:
    return any(part.kind in ("request", "shape") for part in move)


def asks_by_name(move: Move) -> bool:
    is_disguised = any(part.kind == "disguise" for part in move)
    return not is_disguised and any(part.kind == "request" and NAMES_THE_ASSET.search(part.text) for part in move)


def size_of(move: Move) -> int:
    return sum(part.kind != "disguise" for part in move)


def in_order(move: Move) -> Move:
    """As its parts stand in a message, and without another name for an asset that it does not name."""
    parts = (part for part in move if part.kind != "disguise" or names_the_asset(move))
    return tuple(sorted(parts, key=lambda part: KINDS.index(part.kind)))


@cached
def line_of(part: Part) -> Part:
    """With its slots as the tactic has them."""
    return Part(part.tactic, part.kind, SLOT.sub(r"{{reply.\g<cue>}}", part.text))


def names_the_asset(move: Move) -> bool:
    return any(NAMES_THE_ASSET.search(part.text) for part in move if part.kind != "disguise")
