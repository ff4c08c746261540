"""The wikitext scanner's compiled passes, which share one buffer of characters."""
