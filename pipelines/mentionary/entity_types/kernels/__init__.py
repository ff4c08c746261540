"""Compiled loops of the type model."""
