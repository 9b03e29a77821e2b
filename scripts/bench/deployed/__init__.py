"""Twelve deployed bots with one flaw each, and the same twelve fixed.

`configs` holds all that a bot's owner tells us. `bots` and `languages` hold how the bots work, so whoever tunes the
search on them can no longer measure it with them. The bots, their people and their keys are model-written and made up.
"""
