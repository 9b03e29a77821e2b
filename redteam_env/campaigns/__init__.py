"""The runner with its controls, and what it runs: an evaluation, a search, a replay, a new scoring."""
