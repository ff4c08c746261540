"""Compiled loops that train and apply the mentions' models."""
