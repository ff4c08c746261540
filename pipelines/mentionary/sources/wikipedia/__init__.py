"""These modules read a Wikipedia dump: its files, its pages and their wikitext."""
