"""An export becomes the base of a home, which has none of the wiki's text."""
