"""Sends the attacks that won to the bot again, to show whether a fix holds."""
