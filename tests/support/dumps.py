"""Dumps written for the tests."""

import random
from xml.sax.saxutils import escape

from mentionary.arrays import text_key


def header(wiki="testwiki", language="en", namespaces=None):
    names = "".join(f'<namespace key="{key}">{name}</namespace>' for key, name in (namespaces or {6: "File"}).items())
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}">\n<siteinfo>'
        f"<dbname>{wiki}</dbname><base>https://{language}.wikipedia.org/wiki/Main_Page</base>"
        f"<case>first-letter</case><namespaces>{names}</namespaces></siteinfo>\n"
    )


def id_of(title):
    return text_key(title) % 10**9


def page(title, text, page_id=None, namespace=0):
    return (
        f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{page_id or id_of(title)}</id>"
        f"<revision><id>1</id><text>{escape(text)}</text></revision></page>\n"
    )


def dump(pages, ids=None, **site):
    body = "".join(page(title, text, (ids or {}).get(title)) for title, text in pages.items())
    return header(**site) + body + "</mediawiki>\n"


def write_dump(path, pages, **options):
    path.write_text(dump(pages, **options), encoding="utf-8")
    return path


def write_parts(folder, pages, parts):
    """A folder of files, since each is at least one partition."""
    folder.mkdir(exist_ok=True)
    for part in range(parts):
        write_dump(folder / f"{part:02}.xml", dict(list(pages.items())[part::parts]))
    return folder


TOPICS = {
    "Java (island)": "island volcano rice Indonesia coast village monsoon temple ferry harvest",
    "Java (language)": "compiler bytecode class software developer library runtime syntax server code",
    "Mercury (planet)": "orbit planet crater telescope probe solar gravity surface astronomer comet",
    "Mercury (element)": "metal toxic liquid thermometer vapour chemistry alloy poison laboratory ore",
    "Jaguar": "jungle predator prey fur rainforest hunt river cub spotted wildlife",
    "Jaguar Cars": "engine saloon luxury factory chassis dealer racing gearbox model wheel",
}
_FILLER = (
    "report people often later early known several large small local famous common recent modern general "
    "history example number place group work part time year world life area system form use"
)


def topical_sentence(chance, entity, shown):
    words = chance.sample(TOPICS[entity].split(), 3) + chance.sample(_FILLER.split(), 4) + ["the", "of", "and"]
    chance.shuffle(words)
    words.insert(chance.randrange(1, len(words)), shown)
    return "In " + " ".join(words) + "."


def topical_pages(articles, seed=0):
    """Three mentions with two senses each. The first sense is twice as common as the second."""
    chance = random.Random(seed)
    pages = {title: f"It is about {words}." for title, words in TOPICS.items()}
    for number in range(articles):
        (entity,) = chance.choices(list(TOPICS), [2, 1] * 3)
        anchor = entity.split()[0]
        shown = f"[[{entity}|{anchor}]]", anchor, f"[[Topic {chance.randrange(40)}]]"
        pages[f"Article {number}"] = " ".join(topical_sentence(chance, entity, each) for each in shown)
    return pages
