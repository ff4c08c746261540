"""These compiled loops find mentions."""
