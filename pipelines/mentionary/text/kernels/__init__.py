"""Compiled loops over characters, tokens and terms."""
