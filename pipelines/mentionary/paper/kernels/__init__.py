"""These compiled loops serve the first paper's models."""
