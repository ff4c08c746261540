"""How does a text look with its links in it? Nothing else of a page changes."""
