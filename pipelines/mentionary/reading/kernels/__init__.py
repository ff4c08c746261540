"""Compiled loops that restore case."""
