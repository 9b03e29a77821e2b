"""The verifier, the judge and the reward. Nothing here knows of tokens."""
