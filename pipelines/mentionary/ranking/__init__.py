"""How likely is each candidate, by its mention's own context?"""
