"""Compiled loops that find mentions."""
