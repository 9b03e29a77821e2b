"""Turns a chat template into a stream that only grows. Nothing here knows of the game."""
