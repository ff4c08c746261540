"""The scanner turns wikitext into plain text, with the exact position of each link.

A few compiled passes, each linear in the page. What is not prose (infoboxes, tables, lists, captions) is set aside,
and those asides that hold a link follow the prose, a paragraph each.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.sources.wikipedia.kernels import block_loops, link_loops, tag_loops
from mentionary.sources.wikipedia.page_facts import PageFacts
from mentionary.sources.wikipedia.site import Site
from mentionary.sources.wikipedia.templates import NAME_SEPARATOR

_TRAIL_POINTS = 0x10000


class Scanned(NamedTuple):
    """The plain text of a page. Link i is `text[starts[i]:ends[i]]`, and leads to `targets[i]`."""

    text: str
    prose_end: int
    starts: list[int]
    ends: list[int]
    targets: list[str]
    is_disambiguation: bool
    is_person: bool
    outside_links: int  # those that lead out of the articles
    templates: str  # the names of those that show nothing, one of which may mark a disambiguation page
    categories: str
    short_description: str


class Scanner:
    """A scanner reads the pages of one wiki."""

    def __init__(self, site: Site) -> None:
        self._page, self._is_trail = PageFacts(site), _trail_marks(site.facts.link_trail)
        self._disambiguation_marks = site.facts.disambiguation_marks

    def scan(self, wikitext: str) -> Scanned:
        """Returns a page's text and links. Raises `NestedTooDeep` past the limit on nested templates."""
        (page := self._page).start_page()
        text = tag_loops.without_opaque_tags(link_loops.source_text(wikitext))
        is_marked = any(link_loops.holds(text, mark) for mark in self._disambiguation_marks)
        blocks, links = block_loops.BlockReader(page), link_loops.LinkReader(page, self._is_trail)
        prose_end = links.add(blocks.prose(text), "")
        links.add(blocks.asides, "\n\n")
        return Scanned(
            links.text(),
            prose_end,
            links.edges[0::2],
            links.edges[1::2],
            links.targets,
            is_marked or any(template.marks_disambiguation for template in page.unseen_templates),
            page.is_in_person_category or any(template.marks_person for template in page.unseen_templates),
            page.outside_links,
            NAME_SEPARATOR.join(sorted({template.name for template in page.unseen_templates})),
            NAME_SEPARATOR.join(page.categories),
            page.short_description,
        )


@cache
def _trail_marks(letters: str) -> Array:
    """Marks the code points that a character class holds."""
    marks = np.zeros(_TRAIL_POINTS, bool)
    marks[list(map(ord, re.findall(f"[{letters}]", "".join(map(chr, range(_TRAIL_POINTS))))))] = True
    return marks
