"""Compiled loops of the knowledge base."""
