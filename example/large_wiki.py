"""Writes two dumps, a month apart, of a wiki that is large enough to hold articles out and train a document model.

It has the pages of `wiki.xml`, and those of a made-up country, where many things share each name. What tells them apart
is what does so in a real wiki: the words around a name, and the other things that an article names.
"""

import sys
from itertools import product
from pathlib import Path
from random import Random
from typing import NamedTuple

SEED, NAMES, DISTRICTS = 1, 200, 30
HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo><dbname>largeexamplewiki</dbname><base>https://example.org/wiki/Main_Page</base></siteinfo>
"""
FIRST_PAGE_ID = 1000
SYLLABLES = (
    "Al Bar Cal Dun El Fen Gar Hol Ir Kel Lor Mar Nor Or Pen Quar Ros Sel Tor Ul Var Wen Yar Zel",
    "a e i o en ar il um",
    "by dale ford holm ley mere stow thorpe wick worth",
)
GOODS = "wool salt cider slate copper barley lace honey tin flax amber peat glass rope cheese clocks tar oysters"
# What is written about a thing of each kind. A third of the sentences are vague, and would suit any.
SENTENCES = {
    "town": ("The market square of {} has a town hall.", "Many families settled in {}.", "A road leads to {}."),
    "river": ("The {} floods its banks in spring.", "A stone bridge crosses the {}.", "Trout swim in the {}."),
    "mountain": ("Snow lies on the summit of {}.", "Climbers scale the ridge of {}.", "Sheep graze the slopes of {}."),
    "company": ("Shares in {} rose with its profits.", "A factory of {} employs hundreds.", "A rival bid for {}."),
    "club": ("{} won the league by two goals.", "Fans of {} filled the stadium.", "The cup final was lost by {}."),
    "ship": ("The {} sailed with a cargo of timber.", "The crew of the {} cast anchor.", "A storm wrecked the {}."),
}
VAGUE = "It is often named with {}.", "An old book has a chapter on {}.", "The museum shows a picture of {}."


class Edition(NamedTuple):
    """The wiki on one day."""

    date: str
    articles: int
    sentences: int  # of each article


EDITIONS = Edition("2026-01-01", 3000, 8), Edition("2026-02-01", 3050, 14)


class Thing(NamedTuple):
    name: str
    kind: str
    district: str
    good: str  # what it is known for
    fame: float

    @property
    def title(self) -> str:
        return f"{self.name} ({self.district} {self.kind})"


def write_dumps(folder: Path) -> list[Path]:
    """Writes a dump of each edition, and returns their paths, the earliest first."""
    folder.mkdir(parents=True, exist_ok=True)
    small = Path(__file__).with_name("wiki.xml").read_text(encoding="utf-8")
    own_pages = small.partition("</siteinfo>")[2].rpartition("</mediawiki>")[0]
    things, paths = made_up_things(EDITIONS[-1].articles), []
    for edition in EDITIONS:
        paths.append(folder / f"large-{edition.date}.xml")
        pages = "".join(made_up_pages(things[: edition.articles], edition))
        paths[-1].write_text(f"{HEADER}{own_pages}{pages}</mediawiki>\n", encoding="utf-8")
    return paths


def made_up_things(count: int) -> list[Thing]:
    chance, things = Random(SEED), dict[str, Thing]()
    words = list(map("".join, product(*map(str.split, SYLLABLES))))
    chance.shuffle(words)
    names, districts = words[:NAMES], words[NAMES : NAMES + DISTRICTS]
    choices = names, list(SENTENCES), districts, GOODS.split()
    while len(things) < count:
        thing = Thing(*map(chance.choice, choices), chance.lognormvariate(0, 1))
        things.setdefault(thing.title, thing)
    return list(things.values())


def made_up_pages(things: list[Thing], edition: Edition) -> list[str]:
    """An article mostly names things of its own district, and of those the famous ones most."""
    neighbours: dict[str, list[Thing]] = {}
    for thing in things:
        neighbours.setdefault(thing.district, []).append(thing)
    pages = []
    for page_id, thing in enumerate(things, FIRST_PAGE_ID):
        chance, others = Random(f"{SEED} {page_id}"), [each for each in neighbours[thing.district] if each != thing]
        text = [f"{{{{Infobox {thing.kind}}}}}\n'''{thing.name}''' is a {thing.kind} of {thing.district} district."]
        for _ in range(edition.sentences):
            near = chance.choices(others, [each.fame for each in others])[0]
            other = near if chance.random() < 0.6 else things[chance.randrange(EDITIONS[0].articles)]
            sentence = chance.choice(VAGUE if chance.random() < 1 / 3 else SENTENCES[other.kind])
            aside = f", of {other.good} fame," if chance.random() < 0.5 else ""
            text.append(sentence.format(f"[[{other.title}|{other.name}]]{aside}").replace(",.", "."))
        pages.append(
            f"  <page><title>{thing.title}</title><ns>0</ns><id>{page_id}</id>\n"
            f"    <revision><text>{' '.join(text)}</text></revision></page>\n"
        )
    return pages


if __name__ == "__main__":
    print(*write_dumps(Path(sys.argv[1])), sep="\n")
