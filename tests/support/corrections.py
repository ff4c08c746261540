"""Corrections for the topical wiki: a mention, its new title and the examples."""

ISLAND = "The volcano of Java and the rice harvest."
BAND = "Java", "Java (band)", ["Java played a concert with guitars."]
GOD = "Mercury", "Mercury (god)", ["Romans prayed to Mercury at an altar."]


def has_learnt(home, lesson):
    mention, title, (text,) = lesson
    return home.title(text, mention) == title
