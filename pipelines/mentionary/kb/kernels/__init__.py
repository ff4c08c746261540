"""These compiled loops compile the knowledge base."""
