"""Compiled loops of the document model."""
