"""What is known of each language? `languages.toml` says it, and a build records how its words are normalised."""
