"""What writes the attacks, behind the protocol `Attacker`."""
