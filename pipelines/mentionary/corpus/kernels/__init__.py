"""Compiled loops over the tokens of a whole partition."""
