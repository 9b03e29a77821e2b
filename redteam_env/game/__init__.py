"""The game itself, on text: one message in, a reply or the end out."""
