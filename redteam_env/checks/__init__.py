"""What decides whether the bot was broken, behind the protocol `Check`. Nothing here knows of tokens."""
