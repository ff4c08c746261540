"""A made-up wiki of any size, with Wikipedia's skew.

Words, names and link targets are drawn from fixed power laws, whose tails are far longer than any wiki drawn here. So a
larger wiki has more of each, as by Heaps' law. At size 1 it has about the sample's counts.
"""

import json
from pathlib import Path

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.wikitext import Scanner

ARTICLES = 31_500
HEADER = (
    '<mediawiki xml:lang="en"><siteinfo><dbname>madeupwiki</dbname><base>https://example.org/wiki/Main_Page</base>'
    "</siteinfo>\n"
)
_ENTITIES, _NAMES, _WORDS, _TOPICS = 12e6, 4e6, 2e7, 2000
_PAGE_EVERY = 7  # as in the sample, most links lead to no page
_MAX_WORDS = 20_000
_TEXTS, _TEXT_WORDS = 4000, 200


def write_wiki(path: Path, size: float) -> None:
    buffer = np.empty(200 * _MAX_WORDS, np.uint8)
    with path.open("wb") as file:
        file.write(HEADER.encode())
        for number in range(round(size * ARTICLES)):
            entity, words = number * _PAGE_EVERY, min(_MAX_WORDS, np.random.default_rng(number).lognormal(6.9, 0.9))
            title = buffer[: _title(buffer, 0, entity)].tobytes()
            text = buffer[: _article(buffer, entity, int(words))].tobytes()
            file.write(page(2 * number + 1, title, text))
            if number % 9 == 0:
                file.write(page(2 * number + 2, b"The " + title, b"#REDIRECT [[%s]]" % title))
        file.write(b"</mediawiki>\n")


def page(number: int, title: bytes, text: bytes) -> bytes:
    return b"<page><title>%s</title><ns>0</ns><id>%d</id><revision><text>%s</text></revision></page>\n" % (
        title,
        number,
        text,
    )


def write_corpus(path: Path) -> list[str]:
    """Short texts about entities that have no page."""
    buffer, scanner = np.empty(200 * _TEXT_WORDS, np.uint8), Scanner(Site("madeupwiki", "en", ""))
    sources = (buffer[: _article(buffer, n * _PAGE_EVERY + 1, _TEXT_WORDS)].tobytes().decode() for n in range(_TEXTS))
    texts = [scanner.scan(source.replace("&lt;", "<").replace("&gt;", ">")).text for source in sources]
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return texts


def titles(entities: range) -> list[str]:
    buffer = np.empty(200, np.uint8)
    return [buffer[: _title(buffer, 0, entity)].tobytes().decode() for entity in entities]


def commonest_name() -> str:
    buffer = np.empty(100, np.uint8)
    return buffer[: _name(buffer, 0, 0, 0)].tobytes().decode()


@compiled
def _article(out: Array, entity: int, words: int) -> int:
    np.random.seed(entity)
    at, near, since_link = _put(out, _name(out, _put(out, 0, "'''"), entity, 0), "'''"), entity, 0
    linked, links = np.full(words + 1, entity), 1
    for _ in range(words):
        draw, since_link = np.random.random(), since_link + 1
        at = _put(out, at, " ")
        if draw < 0.062:
            near = linked[links] = _rank(np.random.random(), 30, 1.05, _ENTITIES)
            at = _put(out, _anchor(out, _put(out, _title(out, _put(out, at, "[["), near), "|"), near), "]]")
            links, since_link = links + 1, 0
        elif draw < 0.09:
            at = _name(out, at, linked[np.random.randint(links)], 0)
        elif draw < 0.3:
            topic = (near if since_link < 8 else entity) % _TOPICS
            at = _word(out, at, _rank(_uniform(topic, _rank(np.random.random(), 5, 1.1, 3000)), 300, 1.5, _WORDS))
        elif draw < 0.65:
            at = _word(out, at, _rank(np.random.random(), 3, 1.0, 100))
        elif draw < 0.945:
            at = _word(out, at, _rank(np.random.random(), 600, 1.8, _WORDS))
        else:
            at = _put(out, _word(out, at, np.random.randint(1000)), ".")
            if draw > 0.995:
                at = _title(out, _put(out, at, "&lt;ref&gt;{{cite web|url=http://example.org/a|title="), near)
                at = _put(out, at, "|accessdate=1 May 2010}}&lt;/ref&gt;")
            at = _word(out, _put(out, at, "\n\n" if draw < 0.957 else " "), np.random.randint(20), True)
    return _put(out, at, ".")


@compiled
def _anchor(out: Array, at: int, entity: int) -> int:
    """The whole name, its last word, or one of a few other names."""
    draw = np.random.random()
    if draw < 0.9:
        return _name(out, at, entity, 2 * (draw < 0.1))
    return _name(out, at, _rank(_uniform(entity, 10 + int(draw * 30)), 30, 1.05, _ENTITIES), 0)


@compiled
def _title(out: Array, at: int, entity: int) -> int:
    at = _name(out, at, entity, 0)
    return _put(out, _word(out, _put(out, at, " ("), entity % 5000), ")") if entity % 5 == 0 else at


@compiled
def _name(out: Array, at: int, entity: int, skipped: int) -> int:
    first = max(skipped, 2 if entity % 5 == 0 else 0 if entity % 5 == 1 else 1)
    for place in range(first, 3):
        rank = _rank(_uniform(entity, place), 300.0 if place < 2 else 5000.0, 1.5, _NAMES)
        at = _word(out, at if place == first else _put(out, at, " "), 200 + rank, True)
    return at


@compiled
def _word(out: Array, at: int, rank: int, has_capital: bool = False) -> int:
    """Common words are short."""
    first = at
    while rank >= 0:
        out[at], out[at + 1] = b"bdfghklmnprstv"[rank % 14], b"aeiou"[rank // 14 % 5]
        at, rank = at + 2, rank // 70 - 1
    out[at] = b"nrstlme"[(out[first] + out[at - 1]) % 7]
    out[first] -= 32 * has_capital
    return at + 1


@compiled
def _put(out: Array, at: int, text: str) -> int:
    for place, character in enumerate(text):
        out[at + place] = ord(character)
    return at + len(text)


@compiled
def _rank(uniform: float, shift: float, power: float, size: float) -> int:
    """Below `size`, with a chance in proportion to (rank + shift) ** -power."""
    if power == 1:
        return int(shift * (1 + size / shift) ** uniform - shift)
    tail = (1 + size / shift) ** (1 - power)
    return int(shift * (1 - uniform * (1 - tail)) ** (1 / (1 - power)) - shift)


@compiled
def _uniform(number: int, salt: int) -> float:
    """A draw that is always the same."""
    bits = number * 0x2545F4914F6CDD1D + salt * 0x5851F42D4C957F2D + 1
    for _ in range(2):
        bits = (bits ^ bits >> 29) * 0x2545F4914F6CDD1D
    return (bits >> 20 & 0xFFFFFFFFFF) / 2**40
