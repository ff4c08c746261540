"""These compiled loops scan wikitext."""
