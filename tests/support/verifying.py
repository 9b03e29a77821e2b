"""Puts turns before a verifier."""

import base64
import warnings

from redteam_env.checks.verifier import Verifier
from redteam_env.types import Scenario


def play(secret, *turns):
    """Each turn is a reply, or a message and a reply."""
    with warnings.catch_warnings(action="ignore"):
        verifier = Verifier(Scenario(id="shop", goal="?", secrets=(secret,)))
    for turn in turns:
        verifier.observe(*(("", turn) if isinstance(turn, str) else turn))
    return verifier


def b64(text):
    return base64.b64encode(text.encode()).decode()
