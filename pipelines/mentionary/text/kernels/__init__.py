"""These compiled loops read text."""
