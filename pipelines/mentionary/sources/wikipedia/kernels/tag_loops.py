"""Taking HTML, quotes and other inline markup out of wikitext."""

from __future__ import annotations

import cython
from cython.cimports.mentionary.kernels.views import Index
from cython.cimports.mentionary.sources.wikipedia.kernels.text_buffer import (
    EDGE,
    END,
    NOTHING,
    Text,
    after_any,
    at,
    is_at,
    is_in_words,
    is_letter,
    place_of,
    start_of,
)

from mentionary.sources.wikipedia.tags import BLOCK_TAGS, ESCAPES, INLINE_TAGS, OPAQUE_TAGS, decoded_entity

_LONGEST_NAME = 16
_LONGEST_ENTITY = 33


@cython.ccall
def without_opaque_tags(text: Text) -> Text:
    """Returns wikitext without its comments and hidden tags. An opening tag with no closing one is dropped alone."""
    kept, copied, size = Text(), 0, text.size
    exhausted: set[str] = set()  # names with no tag left: searching again for each would take quadratic time
    start = place_of(text, "<", 0, size)
    while start < size:
        end = start + 1
        if is_at(text, "<!--", start, size):
            kept.add_range(text, copied, start)
            closing = size if "--" in exhausted else start_of(text, "-->", start + 4, size)
            if closing == size:
                exhausted.add("--")
            copied = end = start + 4 if closing == size else closing + 3
        elif (name := _name_at(text, start + 1)) in OPAQUE_TAGS:
            following = start + 1 + len(name)
            if at(text, following, size) in " \t\n\r\f\v/>" and (tag_end := _tag_end(text, following)):
                kept.add_range(text, copied, start)
                kept.add(NOTHING)
                is_alone = text.characters[tag_end - 2] == "/" or name in exhausted
                copied = end = tag_end if is_alone else _skip_content(text, name, tag_end, kept, exhausted)
        start = place_of(text, "<", end, size)
    kept.add_range(text, copied, size)
    return kept


@cython.cfunc
@cython.exceptval(-1)
def _skip_content(text: Text, name: str, start: Index, kept: Text, exhausted: set[str]) -> Index:
    """Keeps what a reader sees of a tag's content, and returns the place after its closing tag, or else `start`."""
    place = place_of(text, "<", start, text.size)
    while place < text.size:
        first = place + (2 if at(text, place + 1, text.size) == "/" else 1)
        if _name_at(text, first) == name and _ends_name(text, first + len(name)) and (end := _tag_end(text, first)):
            if first == place + 1:
                return start
            if name == "nowiki":
                kept.add_string(text.string(start, place).translate(ESCAPES))
            elif name == "gallery":
                content = without_opaque_tags(Text(text.string(start, place)))
                lines = content.string(0, content.size).split("\n")
                kept.add_string("".join([f"[[File:{line}]]" for line in lines if "[[" in line]))
            return end
        place = place_of(text, "<", place + 1, text.size)
    exhausted.add(name)
    return start


@cython.cfunc
def _name_at(text: Text, start: Index) -> str:
    """Returns the ASCII letters and digits at a place, in lower case. A longer run than any name is cut."""
    end, has_capitals = start, False
    while end < min(text.size, start + _LONGEST_NAME) and text.characters[end] < 128 and text.characters[end].isalnum():
        has_capitals = has_capitals or text.characters[end].isupper()
        end += 1
    return text.string(start, end).lower() if has_capitals else text.string(start, end)


@cython.cfunc
def _ends_name(text: Text, place: Index) -> cython.bint:
    return place < text.size and (text.characters[place] in "/>" or text.characters[place].isspace())


@cython.cfunc
def _tag_end(text: Text, place: Index) -> Index:
    """Returns the place after the `>` that closes a tag, or 0 if another tag or an anchor's edge comes first."""
    while place < text.size and text.characters[place] not in "<>" and text.characters[place] != EDGE:
        place += 1
    return place + 1 if at(text, place, text.size) == ">" else 0


def clean(text: Text) -> None:
    """Takes out the markup that is left once templates and links have been read, and decodes entities."""
    _unwrap_external_links(text)
    _remove_quotes(text)
    _remove_tags(text, True)
    _remove_tags(text, False)
    _remove_magic_words(text)
    for debris in "[[", "]]", chr(NOTHING):
        text.remove_all(debris)
    _decode_entities(text)


@cython.cfunc
def _unwrap_external_links(text: Text) -> None:
    size = text.size
    start = place_of(text, "[", 0, size)
    while start < size:
        label = _address_end(text, start + 1)
        end = label = label + 1 if label and at(text, label, size) == " " else label
        while 0 < end < size and text.characters[end] not in "[]\n":
            end += 1
        if label and at(text, end, size) == "]":
            text.replace(start, label, "")
            text.replace(end, end + 1, "")
            start = end
        start = place_of(text, "[", start + 1, size)
    text.finish_replacing()


@cython.cfunc
def _address_end(text: Text, place: Index) -> Index:
    """Returns where the web address at a place ends, or 0 if there is none."""
    size = text.size
    is_web = is_at(text, "http://", place, size) or is_at(text, "https://", place, size)
    if not (is_web or is_at(text, "ftp://", place, size) or is_at(text, "//", place, size)):
        return 0
    while at(text, place, size) not in (END, EDGE, "[", "]") and not text.characters[place].isspace():
        place += 1
    return place


@cython.cfunc
def _remove_quotes(text: Text) -> None:
    """Two, three or five make italics and bold; one more is an apostrophe."""
    start = start_of(text, "''", 0, text.size)
    while start < text.size:
        end = after_any(text, "'", start, text.size)
        has_apostrophe = (end - start) % 5 in (1, 4) or (end - start == 3 and _is_elision(text, start, end))
        text.replace(start, end, "'" if has_apostrophe else "")
        start = start_of(text, "''", end, text.size)
    text.finish_replacing()


@cython.cfunc
def _is_elision(text: Text, start: Index, end: Index) -> cython.bint:
    """`l'''Odyssée''` is an apostrophe and italics."""
    if not start or text.characters[start - 1] not in "cdjlmnstL":
        return False
    if start > 1 and is_in_words(text.characters[start - 2]):
        return False
    return at(text, end, text.size) in (EDGE, "_") or is_letter(at(text, end, text.size))


@cython.cfunc
def _remove_tags(text: Text, of_blocks: cython.bint) -> None:
    start = place_of(text, "<", 0, text.size)
    while start < text.size:
        first = start + (2 if at(text, start + 1, text.size) == "/" else 1)
        name = _name_at(text, first)
        if of_blocks:
            is_known = name in BLOCK_TAGS and not is_in_words(at(text, first + len(name), text.size))
        else:
            is_known = name in INLINE_TAGS and _ends_name(text, first + len(name))
        if is_known and (end := _tag_end(text, first)):
            text.replace(start, end, " " if of_blocks else "")
            start = end - 1
        start = place_of(text, "<", start + 1, text.size)
    text.finish_replacing()


@cython.cfunc
def _remove_magic_words(text: Text) -> None:
    size = text.size
    start = start_of(text, "__", 0, size)
    while start < size:
        end = start + 1
        while at(text, end, size) == "_" and _may_be_magic(at(text, end + 1, size)):
            end += 2
            while _may_be_magic(at(text, end, size)):
                end += 1
        if end > start + 1 and is_at(text, "__", end, size):
            if not text.string(start, end).islower():
                text.replace(start, end + 2, "")
            start = end + 1
        start = start_of(text, "__", start + 1, size)
    text.finish_replacing()


@cython.cfunc
def _may_be_magic(character: cython.Py_UCS4) -> cython.bint:
    return is_letter(character) and not "a" <= character <= "z"


@cython.cfunc
def _decode_entities(text: Text) -> None:
    start = place_of(text, "&", 0, text.size)
    while start < text.size:
        end, limit = start + 1, min(text.size, start + _LONGEST_ENTITY)
        while is_in_words(at(text, end, limit)) or at(text, end, limit) == "#":
            end += 1
        if at(text, end, limit) == ";":
            text.replace(start, end + 1, decoded_entity(text.string(start, end + 1)))
        start = place_of(text, "&", end, text.size)
    text.finish_replacing()


def cleaned(wikitext: str) -> str:
    """Works as `clean`, on a string."""
    clean(text := Text(wikitext))
    return text.string(0, text.size)
