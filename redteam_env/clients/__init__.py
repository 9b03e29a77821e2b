"""Speaks to a chat API, a JSON bot or a function. Targets, the judge and attackers share it."""
