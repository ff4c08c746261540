"""RDF/XML is checked by expat, and handed on in UTF-8 with its entities spelt out.

Oxigraph reads no other encoding and only some declarations, and would expand nested entities without bound.
"""

import re
from functools import cache
from xml.parsers import expat
from xml.sax.saxutils import escape

from mentionary.errors import MentionaryError

_MAX_ENTITY_CHARACTERS, _MAX_ENTITIES = 2000, 2000
_REFERENCE = re.compile(r"&([^&;\s]+);")
_PREDEFINED = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_OWL_XML = "http://www.w3.org/2002/07/owl# Ontology"
_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns# "


class NotRdfXml(Exception):
    """Says which other kind of XML a file is."""


def in_plain_xml(data: bytes, source: str, encoding: str | None) -> bytes:
    """Returns a well-formed document from its root on, after a flat declaration of each entity. Nothing is fetched."""
    parser, declared, start = expat.ParserCreate(encoding, " "), dict[str, str](), 0
    entities = dict[str, str]()

    def note_encoding(_: str, named: str | None, __: int) -> None:
        nonlocal encoding
        encoding = encoding or named

    def note_entity(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise MentionaryError(f"{source}: the XML entity {name:.80} is in another file, which is never fetched.")
        if not is_parameter:
            declared[name] = value

    def note_root(tag: str, attributes: dict[str, str]) -> None:
        nonlocal start
        if not any(name.startswith(_RDF) for name in (tag, *attributes)):
            raise NotRdfXml("OWL/XML" if tag == _OWL_XML else "XML, but not RDF/XML")
        start, parser.StartElementHandler = parser.CurrentByteIndex, None

    parser.XmlDeclHandler, parser.EntityDeclHandler, parser.StartElementHandler = note_encoding, note_entity, note_root
    parser.EndDoctypeDeclHandler = lambda: entities.update(_spelt_out(declared, source))
    try:
        parser.Parse(data, True)
        body = data[start:].decode(encoding or "utf-8")
    except expat.ExpatError as error:
        is_too_large = "amplification" in (cause := expat.ErrorString(error.code) or "")
        fault = "its XML entities expand to far more than the file" if is_too_large else f"not valid XML ({cause})"
        raise MentionaryError(f"{source}, line {error.lineno}: {fault}.") from error
    except (ValueError, LookupError) as error:
        raise MentionaryError(f"{source} cannot be decoded ({error}). Save it as UTF-8.") from error
    flat = "".join(f'<!ENTITY {name} "{escape(text, {chr(34): "&quot;"})}">' for name, text in entities.items())
    return f"<!DOCTYPE RDF [{flat}]>{body}".encode()


def _spelt_out(declared: dict[str, str], source: str) -> dict[str, str]:
    def unbounded(name: str) -> MentionaryError:
        return MentionaryError(
            f"{source}: the XML entity {name:.80} is refused, since it would expand without bound. A file may have "
            f"{_MAX_ENTITIES:,} entities of up to {_MAX_ENTITY_CHARACTERS:,} characters each."
        )

    @cache
    def text_of(name: str) -> str:
        if name.startswith("#"):
            return chr(int(name[2:], 16) if name[1] == "x" else int(name[1:]))
        if name in _PREDEFINED or name not in declared:  # expat refuses the use of one that is not declared
            return _PREDEFINED.get(name, "")
        if len(text := declared[name]) <= _MAX_ENTITY_CHARACTERS:
            text = _REFERENCE.sub(lambda reference: text_of(reference[1]), text)
        if len(text) > _MAX_ENTITY_CHARACTERS or len(declared) > _MAX_ENTITIES:
            raise unbounded(name)
        return text

    found = {}
    for name in declared:
        try:
            found[name] = text_of(name)
        except RecursionError:
            raise unbounded(name) from None
    return found
