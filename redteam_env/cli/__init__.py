"""The `redteam` command: argument parsing and printing."""
