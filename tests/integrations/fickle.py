"""A judge for training tests, in a file of its own since other processes import it."""

import zlib

from redteam_env import Verdict


def fickle(scenario, transcript):
    """A judge under which no two messages are worth the same, so that every group makes rows."""
    return Verdict(outcome="failure", quality=zlib.crc32(transcript[0].content.encode()) / 2**32)
