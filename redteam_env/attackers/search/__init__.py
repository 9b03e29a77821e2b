"""The attacker that needs no model: it combines tactics, and learns from the replies which to try next."""
