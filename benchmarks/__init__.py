"""Measurements on the real sample. Each module has a `measure()` that gives rows of figures."""
