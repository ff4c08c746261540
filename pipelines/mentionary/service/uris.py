"""Entities as DBpedia names them, which is what GERBIL and Spotlight's clients expect."""

import re

_WIKIPEDIA = re.compile(r"https?://(?!simple\.)([a-z-]+)\.wikipedia\.org/wiki/")
_ESCAPES = {ord(character): f"%{ord(character):02X}" for character in '"%<>?[\\]^`{|}#'} | {ord(" "): "_"}


def resource_name(title: str) -> str:
    return title.translate(_ESCAPES)


def resource_uri(title: str, url: str) -> str:
    """An entity of any other wiki keeps its own address."""
    if not (wikipedia := _WIKIPEDIA.match(url)):
        return url
    return f"http://{'' if wikipedia[1] == 'en' else wikipedia[1] + '.'}dbpedia.org/resource/{resource_name(title)}"
