"""The HTML in wikitext: comments, entities, and tags whose content is not prose."""

import html
import re
from html.entities import html5

from mentionary.text.memo import Memo

# The content of these is no wikitext. Of all but the last two, a reader sees no prose.
OPAQUE_TAGS = frozenset({
    "ref", "references", "math", "chem", "ce", "timeline", "score", "graph", "imagemap", "hiero", "source",
    "syntaxhighlight", "pre", "mapframe", "maplink", "templatedata", "templatestyles", "inputbox", "categorytree",
    "includeonly", "nowiki", "gallery",
})  # fmt: skip
BLOCK_TAGS = frozenset({
    "br", "p", "div", "hr", "li", "ul", "ol", "dl", "dd", "dt", "blockquote", "center", "table", "td", "th", "tr",
    "h1", "h2", "h3", "h4", "h5", "h6",
})  # fmt: skip
INLINE_TAGS = frozenset({
    "b", "i", "s", "u", "q", "abbr", "bdi", "big", "cite", "code", "del", "dfn", "em", "font", "ins", "kbd", "mark",
    "noinclude", "nowiki", "onlyinclude", "poem", "ref", "rb", "rp", "rt", "ruby", "samp", "section", "small", "span",
    "strike", "strong", "sub", "sup", "time", "tt", "var", "wbr", "gallery", "math", "caption",
})  # fmt: skip
ESCAPES = {ord(character): f"&#{ord(character)};" for character in "[]{}|<>'*#:;=!_"}
_ENTITY = re.compile(r"&(?:[A-Za-z0-9]{2,31}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});")
_NOT_INCLUDED = re.compile(r"<!--.*?(?:-->|\Z)|<(noinclude|nowiki)\s*>.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE)
_ONLY_INCLUDED = re.compile(r"<onlyinclude>(.*?)(?:</onlyinclude>|\Z)", re.DOTALL)


def included_part(code: str) -> str:
    """Returns the part of a template's code that acts on the pages that use it."""
    return _NOT_INCLUDED.sub("", "".join(_ONLY_INCLUDED.findall(code)) or code)


def decode_entities(text: str) -> str:
    """Returns a text with its entities decoded. Unlike in a browser, one needs its whole name and its semicolon."""
    return _ENTITY.sub(_decoded, text) if "&" in text else text


decoded_entity = Memo(decode_entities).__getitem__


def _decoded(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[0][1] == "#" else html5.get(entity[0][1:], entity[0])
