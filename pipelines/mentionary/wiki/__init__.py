"""MediaWiki: dump files, titles, wikitext, and the annotations that links make."""
