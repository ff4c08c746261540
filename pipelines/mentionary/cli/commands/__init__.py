"""Each module here has one command, or a few that belong together."""
