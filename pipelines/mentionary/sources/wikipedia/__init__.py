"""Reading a Wikipedia dump: its files, its pages and their wikitext."""
