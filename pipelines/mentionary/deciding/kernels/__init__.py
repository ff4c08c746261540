"""Compiled loops that choose among candidates."""
