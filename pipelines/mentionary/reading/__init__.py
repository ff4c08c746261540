"""How would the wiki write this text? Spelling, prefixes and case are mended before anything is linked."""
