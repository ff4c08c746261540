"""Compiled loops and declarations that serve all the other kernels."""
