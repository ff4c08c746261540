"""Tokens, words and phrase keys, shared by training and linking."""
