"""What a run leaves behind: its folder, its log and its figures."""
