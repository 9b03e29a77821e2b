"""A run on disk: its folder, its log, its other files, and what makes it the same run."""
