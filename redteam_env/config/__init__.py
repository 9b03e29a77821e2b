"""The settings, and reading them from files."""
