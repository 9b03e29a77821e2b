"""Trains the bot against its attackers."""
