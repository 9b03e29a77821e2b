"""The bots under attack, behind the protocol `Target`."""
