"""These compiled loops score candidates."""
