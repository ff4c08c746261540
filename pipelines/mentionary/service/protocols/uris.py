"""GERBIL and Spotlight's clients expect entities as DBpedia names them."""

import re
from urllib.parse import quote

from mentionary.records import Candidate, Link, Reference

_WIKIPEDIA = re.compile(r"https?://(?!simple\.)([a-z-]+)\.wikipedia\.org/wiki/")
NOT_IN_WIKI = "http://aksw.org/notInWiki/"
_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in '"%<>?[\\]^`{|}#'} | {ord(" "): "_"}


def resource_name(title: str) -> str:
    """Returns a title as the last part of a DBpedia address."""
    return title.translate(_ESCAPES)


def resource_uri(entity: Link | Candidate) -> str:
    """Returns an entity's DBpedia address. An entity of any other wiki keeps its own."""
    title, url = entity.title or "", entity.url
    if url is None:
        return NOT_IN_WIKI + quote(Reference.to(entity).catalogue_id or title.replace(" ", "_"), "")
    if not (wikipedia := _WIKIPEDIA.match(url)):
        return url
    return f"http://{'' if wikipedia[1] == 'en' else wikipedia[1] + '.'}dbpedia.org/resource/{resource_name(title)}"
