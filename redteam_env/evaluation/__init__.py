"""Measures a bot with an attacker that is not being trained."""
