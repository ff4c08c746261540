"""How does a wiki say what has changed?"""
