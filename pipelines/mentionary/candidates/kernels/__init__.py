"""These compiled loops find candidates."""
