"""Compiled loops that describe candidates."""
