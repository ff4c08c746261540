"""A wiki with enough links to unknown names, and to wrong senses, to learn a spotter and calibration from."""

import random

from support.dumps import TOPICS, topical_pages

_GIVEN = ["Anna", "Boris", "Clara", "David", "Edith", "Frank", "Greta", "Hugo", "Jane", "Karl"]
PLACES = ["Oslo", "Bergen", "Washington", "New York", "San Marino", "Bank of Norway", "Acme"]
_WORDS = [
    "met",
    "visited",
    "left",
    "praised",
    "the",
    "report",
    "a",
    "new",
    "deal",
    "raises",
    "rates",
    "with",
    "in",
    "near",
    "and",
    "buys",
    "stake",
    "for",
    "flights",
    "to",
]


def biography_pages(articles, seed=0):
    chance = random.Random(seed)

    def surname():
        return "".join(chance.choice("bdgklmnrstv") + chance.choice("aeiou") for _ in range(4)).capitalize()

    def name():
        place = chance.choice(PLACES)
        return chance.choices(
            [
                f"[[{chance.choice(_GIVEN)} {surname()}]]",
                f"President [[{chance.choice(_GIVEN)} {surname()}]]",
                f"[[{chance.choice(_GIVEN[:-2])} {surname()} {place.split()[-1]}]]",
                f"[[{place}]]",
                f"[[{surname()}|{place}]]",
                "[[volcano]]",
                "on Tuesday",
                f"[[March {chance.randrange(1, 32)}]]",
            ],
            [4, 1, 1, 8, 1, 1, 1, 1],
        )[0]

    def sentence():
        return "The " + " ".join(part for _ in range(3) for part in (*chance.sample(_WORDS, 3), name())) + " today."

    firms = [surname() for _ in range(60)]
    pages = topical_pages(articles, seed)
    pages |= {
        title: " ".join([text, *(sentence() for _ in range(6))]) for title, text in pages.items() if title not in TOPICS
    }
    return pages | {"Firms": " ".join(f"Both [[{firm}]] and [[{firm}|{firm} Inc]]." for firm in firms)}
