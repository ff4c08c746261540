"""These compiled loops go through the corpus."""
