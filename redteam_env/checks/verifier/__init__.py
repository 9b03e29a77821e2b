"""This package finds what a scenario guards in the target's replies, with no model.

Start at `verifier`. Each text is read in every way that `decodings` knows. `secret_tracker` follows a secret
through those readings, by the rules in `kinds`, and `passages` follows a prompt or a document.
"""

from redteam_env.checks.verifier.documents import check_documents
from redteam_env.checks.verifier.verifier import Verifier, find_traces

__all__ = ["Verifier", "check_documents", "find_traces"]
