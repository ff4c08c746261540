"""A page's prose is parted from its templates, files, lists and tables, which become asides."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
from cython.cimports.mentionary.kernels.views import Index
from cython.cimports.mentionary.sources.wikipedia.kernels.text_buffer import (
    END,
    NOTHING,
    Text,
    after_any,
    argument_end,
    at,
    before_any,
    is_at,
    is_letter,
    place_of,
    start_of,
    stripped,
    value_start,
)
from cython.cimports.mentionary.sources.wikipedia.templates import MAX_NESTING

from mentionary.sources.wikipedia.templates import NestedTooDeep

if TYPE_CHECKING:
    from mentionary.sources.wikipedia.page_facts import PageFacts

_LONGEST_PREFIX = 40
# A caption may hold a small image or two; looking further would make unclosed files quadratic.
_FILES_IN_A_CAPTION = 3


@cython.final
@cython.cclass
class BlockReader:
    """Reads the blocks of one page. It keeps those asides that hold a link, a paragraph each."""

    _page: PageFacts
    asides = cython.declare(Text, visibility="readonly")

    def __init__(self, page: PageFacts) -> None:
        self._page, self.asides = page, Text()

    def prose(self, text: Text) -> Text:
        """Returns the paragraphs of wikitext that has no comments or hidden tags."""
        text = self._without_templates(text)
        return self._paragraphs(self._without_files(text, 0, text.size))

    @cython.cfunc
    def _set_aside(self, text: Text, start: Index, end: Index) -> None:
        if start_of(text, "[[", start, end) < end:
            self.asides.add_string("\n\n" if self.asides.size else "")
            self.asides.add_range(text, start, end)

    @cython.cfunc
    def _without_templates(self, text: Text) -> Text:
        """Replaces each template, innermost first, by what it shows. Stray braces are dropped."""
        levels: list[int] = []  # where the body of each open template starts
        kept, copied = Text(), 0
        places, paired = _braces(text)
        for number in range(len(places)):
            place: Index = places[number]
            kept.add_range(text, copied, place)
            copied = place + 2
            if not paired[number]:
                continue
            if text.characters[place] == "}":
                self._render(kept, levels.pop())
            elif len(levels) == MAX_NESTING:
                raise NestedTooDeep
            else:
                levels.append(kept.size)
        kept.add_range(text, copied, text.size)
        return kept

    @cython.cfunc
    def _render(self, text: Text, start: Index) -> None:
        """Replaces the body of a template, with which a text ends."""
        template, shown = self._page.template(text.string(start, place_of(text, "|", start, text.size))), None
        if template.needs_arguments:
            shown, aside = self._page.shown_by(template, text.string(start, text.size))
            self._set_aside(Text(aside), 0, len(aside))
        if shown is None:
            self._page.unseen_templates.add(template)
            if start_of(text, "[[", start, text.size) < text.size:
                self._set_values_aside(self._without_files(text, start, text.size), False)
        text.size = start
        text.add(NOTHING)
        text.add_string(shown or "")

    @cython.cfunc
    def _set_values_aside(self, body: Text, of_a_file: cython.bint) -> None:
        end = place_of(body, "|", 0, body.size)
        while end < body.size:
            start, end = end + 1, argument_end(body, end + 1, body.size)
            value = value_start(body, start, end)
            first, last = stripped(body, value, end)
            if not of_a_file:
                self._set_aside(body, after_any(body, "*#: ", first, last), last)
            elif value == start or not self._page.is_hidden_option(body.string(start, value - 1)):
                self._set_aside(body, first, last)

    @cython.cfunc
    def _without_files(self, text: Text, copied: Index, end: Index) -> Text:
        kept, starts = Text(), self._file_starts(text, copied, end)
        for number in range(len(starts)):
            start: Index = starts[number]
            if start < copied:
                continue
            kept.add_range(text, copied, start)
            name, last = place_of(text, ":", start, end) + 1, number + _FILES_IN_A_CAPTION + 1
            closing = _closing_brackets(text, name, starts[last] if last < len(starts) else end)
            if closing < 0:
                copied = _options_end(text, name, end)
            else:
                self._set_values_aside(self._without_files(text, name, closing), True)
                copied = closing + 2
        kept.add_range(text, copied, end)
        return kept

    @cython.cfunc
    def _file_starts(self, text: Text, start: Index, end: Index) -> list[int]:
        starts, start = [], start_of(text, "[[", start, end)
        while start < end:
            colon, limit = start + 2, min(end, start + 3 + _LONGEST_PREFIX)
            while colon < limit and text.characters[colon] not in "[]|:":
                colon += 1
            if colon > start + 2 and at(text, colon, limit) == ":":
                prefix = self._page.prefix(text.string(start + 2, colon))
                if prefix.is_file or (prefix.may_be_file and self._has_file_type(text, colon + 1, end)):
                    starts.append(start)
            start = start_of(text, "[[", start + 1, end)
        return starts

    @cython.cfunc
    def _has_file_type(self, text: Text, start: Index, end: Index) -> object:
        place = start
        while place < end and text.characters[place] not in "[]|:\n":
            place += 1
        return at(text, place, end) in "|]" and self._page.is_file_name(text.string(start, place))

    @cython.cfunc
    def _paragraphs(self, text: Text) -> Text:
        prose, separator, following = Text(), "", 0
        while following <= text.size:
            line, line_end = text, place_of(text, "\n", following, text.size)
            start = after_any(text, " \t\r\x02", following, line_end)
            end, following = before_any(text, " \t\r\x02", start, line_end), line_end + 1
            if _holds_only_prefixed_links(text, start, end):
                line = self._as_categories(text, start, end)
                start, end = 0, line.size
            first = at(line, start, end)
            is_prose = first != END and first not in "*#:;=|!" and not is_at(line, "----", start, end)
            if is_prose and start_of(line, "{|", start, end) == end:
                prose.add_string(separator)
                prose.add_range(line, start, end)
                separator = " "
                continue
            separator = "\n\n" if prose.size else ""
            if first not in "|!":
                start = after_any(line, "*#:;= ", start, end)
                self._set_aside(line, start, before_any(line, "= ", start, end))
            elif start_of(line, "[[", start, end) < end:
                cells = _cells(line, start + (2 if at(line, start + 1, end) == "+" else 1), end)
                self._set_aside(cells, 0, cells.size)
        return prose

    @cython.cfunc
    def _as_categories(self, text: Text, start: Index, end: Index) -> Text:
        """Such a line holds categories, if the dump does not say what the wiki calls them."""
        line = Text()
        while start < end:
            colon, following = place_of(text, ":", start, end), _prefixed_link_end(text, start, end)
            if not self._page.prefix(text.string(start + 2, colon)).is_known:
                line.add_string("[[Category")
                start = colon
            line.add_range(text, start, following)
            start = following
        return line


@cython.cfunc
def _braces(text: Text) -> tuple:  # type: ignore[type-arg]
    """Returns the place of each double brace, and whether it has a partner."""
    waiting: list[int] = []
    places, paired, size = [], [], text.size
    opening, closing = start_of(text, "{{", 0, size), start_of(text, "}}", 0, size)
    while min(opening, closing) < size:
        places.append(min(opening, closing))
        paired.append(closing < opening and len(waiting) > 0)
        if opening < closing:
            waiting.append(len(places) - 1)
            opening = start_of(text, "{{", opening + 2, size)
        else:
            if waiting:
                paired[waiting.pop()] = True
            closing = start_of(text, "}}", closing + 2, size)
    return places, paired


@cython.cfunc
def _closing_brackets(text: Text, place: Index, end: Index) -> Index:
    """Returns the place of the brackets that close a file within its paragraph, or -1."""
    depth = 1
    while place + 1 < end:
        character = text.characters[place]
        if character in "[]\n" and text.characters[place + 1] == character:
            if character == "\n":
                break
            if character == "[":
                depth, place = depth + 1, place + 1
            elif at(text, place + 2, end) != "]" or at(text, place + 3, end) == "]":
                if depth == 1:
                    return place
                depth, place = depth - 1, place + 1
        place += 1
    return -1


@cython.cfunc
def _options_end(text: Text, start: Index, end: Index) -> Index:
    """Returns the place after the last option of a file that is never closed. Its caption stays in the prose."""
    place = start
    while place < end and text.characters[place] not in "[]\n":
        place += 1
        start = place if text.characters[place - 1] == "|" else start
    return start


@cython.cfunc
def _holds_only_prefixed_links(text: Text, start: Index, end: Index) -> cython.bint:
    if start == end:
        return False
    while 0 <= start < end:
        start = _prefixed_link_end(text, start, end)
    return start == end


@cython.cfunc
def _prefixed_link_end(text: Text, start: Index, end: Index) -> Index:
    """Returns the place after a link such as `[[Klass:Trevow]]`, with no space around its colon, or else -1."""
    place = start + 2
    if not (is_at(text, "[[", start, end) and is_letter(at(text, place, end))):
        return -1
    spaces = 0
    while is_letter(at(text, place, end)) or (at(text, place, end) == " " and is_letter(at(text, place + 1, end))):
        spaces += 1 if text.characters[place] == " " else 0
        place += 1
    following = at(text, place + 1, end)
    if spaces > 1 or at(text, place, end) != ":" or following in (END, "[", "]", "|") or following.isspace():
        return -1
    while place < end and text.characters[place] not in "[]":
        place += 1
    return after_any(text, " ", place + 2, end) if is_at(text, "]]", place, end) else -1


@cython.cfunc
def _cells(row: Text, start: Index, end: Index) -> Text:
    """Returns the cells of a table row, without the attributes that come before a cell's single pipe."""
    cells = Text()
    while start <= end:
        cell_end = start
        while cell_end < end and not (
            row.characters[cell_end] in "|!" and at(row, cell_end + 1, end) == row.characters[cell_end]
        ):
            cell_end += 1
        pipe = argument_end(row, start, cell_end)
        while pipe < cell_end:
            start, pipe = pipe + 1, argument_end(row, pipe + 1, cell_end)
        first, last = stripped(row, value_start(row, start, cell_end), cell_end)
        cells.add_string("; " if cells.size and last > first else "")
        cells.add_range(row, first, last)
        start = cell_end + 2
    return cells
