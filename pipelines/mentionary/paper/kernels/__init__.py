"""Compiled loops of the first paper's models."""
