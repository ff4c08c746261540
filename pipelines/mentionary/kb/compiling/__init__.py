"""How do a dump's links become the tables of aliases and entities?"""
