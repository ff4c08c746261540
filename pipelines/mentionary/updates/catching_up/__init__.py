"""How do changed pages become a segment of a release?"""
