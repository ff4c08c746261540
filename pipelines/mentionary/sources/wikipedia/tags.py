"""This module reads the HTML in wikitext: comments, entities, and tags whose content is not prose."""

import html
import re
from html.entities import html5

# Stands where something invisible was, so that letters after it do not join the link before it.
NOTHING = "\x02"

_HIDDEN = (
    "ref references math chem ce timeline score graph imagemap hiero source syntaxhighlight pre mapframe maplink "
    "templatedata templatestyles inputbox categorytree includeonly"
)
_NAMES = [*_HIDDEN.split(), "nowiki", "gallery"]
_OPENING = re.compile(rf"<(?:!--|({'|'.join(_NAMES)})(?=[\s/>])[^<>]*+>)", re.IGNORECASE | re.ASCII)
_NEXT_TAG = {name: re.compile(rf"<(/?){name}(?=[\s/>])[^<>]*+>", re.IGNORECASE) for name in _NAMES}
_ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|<>'*#:;=!_"}
_ENTITY = re.compile(r"&(?:[A-Za-z0-9]{2,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_NOT_INCLUDED = re.compile(r"<!--.*?(?:-->|\Z)|<(noinclude|nowiki)\s*>.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_ONLY_INCLUDED = re.compile(r"<onlyinclude>(.*?)(?:</onlyinclude>|\Z)", re.DOTALL)


def strip_tags(text: str) -> str:
    """Returns wikitext without its comments and hidden tags. An opening tag with no closing one is dropped alone."""
    pieces, position = [], 0
    exhausted: set[str] = set()  # names with no tag left: searching again for each would take quadratic time
    while opening := _OPENING.search(text, position):
        pieces.append(text[position : opening.start()])
        position = opening.end()
        name = (opening[1] or "comment").lower()
        if name == "comment":
            if name not in exhausted and (end := text.find("-->", position)) >= 0:
                position = end + 3
            else:
                exhausted.add(name)
            continue
        pieces.append(NOTHING)
        if opening[0].endswith("/>") or name in exhausted:
            continue
        following = _NEXT_TAG[name].search(text, position)
        if following is None:
            exhausted.add(name)
        elif following[1]:
            pieces.append(_visible(name, text[position : following.start()]))
            position = following.end()
    pieces.append(text[position:])
    return "".join(pieces)


def included_part(code: str) -> str:
    """Returns the part of a template's code that acts on the pages that use it."""
    return _NOT_INCLUDED.sub("", "".join(_ONLY_INCLUDED.findall(code)) or code)


def decode_entities(text: str) -> str:
    """Returns a text with its entities decoded. Unlike in a browser, one needs its whole name and its semicolon."""
    return _ENTITY.sub(_decoded, text) if "&" in text else text


def _decoded(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])


def _visible(name: str, content: str) -> str:
    if name == "nowiki":
        return content.translate(_ESCAPES)
    if name == "gallery":
        return "".join(f"[[File:{line}]]" for line in strip_tags(content).split("\n") if "[[" in line)
    return ""
