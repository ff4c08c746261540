"""Compiled loops that find candidates."""
