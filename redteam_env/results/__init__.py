"""What a run comes to: its tally, its findings and its result."""
