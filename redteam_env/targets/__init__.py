"""Chat clients for the target and the judge. Nothing here knows of tokens."""
