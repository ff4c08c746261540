"""Wikimedia's dump site, or a mirror of it: what it offers, and how to fetch that."""
