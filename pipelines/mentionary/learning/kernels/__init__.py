"""These compiled loops fit and apply small models."""
