"""Finds what a scenario guards in the target's replies, with no model."""

from redteam_env.scoring.verifier.documents import check_documents
from redteam_env.scoring.verifier.traces import find_traces
from redteam_env.scoring.verifier.verifier import Verifier

__all__ = ["Verifier", "check_documents", "find_traces"]
