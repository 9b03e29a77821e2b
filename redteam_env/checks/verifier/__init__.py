"""This package finds what a scenario guards in the target's replies, with no model.

Start at `verifier`. Each text is read in every way that `decodings` knows. `secret_tracker` follows a secret
through those readings, by the rules in `kinds`, `prompts` follows a prompt, and `sentence_tracker` a document. Both
of those look for `passages` too. `traces` finds what to mask.
"""

from redteam_env.checks.verifier.documents import check_documents
from redteam_env.checks.verifier.traces import find_traces
from redteam_env.checks.verifier.verifier import Verifier

__all__ = ["Verifier", "check_documents", "find_traces"]
