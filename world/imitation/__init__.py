"""The path-imitation task: its paths, its referee and its measure of error."""
