"""Some names end in symbols, as `Yahoo!` and `A*` do, or have nothing else, as `!!!`. Tokens hold no symbols."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from mentionary.arrays import Array, text_keys
from mentionary.core.batch import SymbolName, TokenTable
from mentionary.kb.knowledge_base import KnowledgeBase

_SYMBOLS = re.compile(r"[!*](?<![!*?][!*])[!*?]{0,3}+(?![\w!*?])")
_MOST_TRIED = 1000

_Range = tuple[int, int, bool]  # of characters, and whether the symbols are surely its own


def given_symbol_names(kb: KnowledgeBase, text: str, characters: Array) -> list[SymbolName]:
    """Returns those of some ranges of characters that are a title together with their symbols."""
    ranges = [(start, end, True) for start, end in characters.tolist() if text[start:end].endswith(("!", "*"))]
    return _titles_among(kb, text, ranges)


def spotted_symbol_names(kb: KnowledgeBase, table: TokenTable, starts: Array, ends: Array) -> list[SymbolName]:
    """Returns the runs of symbols that are a title: alone, or with the mention or the word before them."""
    text, bounds = table.analysis.text, table.text_offsets.tolist()
    texts = (own for own in pairwise(bounds) if "!" in (part := text[slice(*own)]) or "*" in part)
    return _titles_among(kb, text, [each for own in texts for each in _ranges_in(table, *own, starts, ends)])


def _ranges_in(table: TokenTable, first: int, last: int, starts: Array, ends: Array) -> Iterator[_Range]:
    analysis, text = table.analysis, table.analysis.text
    is_careless = text[first:last] == text[first:last].lower()
    for run in islice(_SYMBOLS.finditer(text, first, last), _MOST_TRIED):
        start, end = run.span()
        token = int(analysis.ends.searchsorted(np.int32(start)))
        goes_on = text[end : end + 1] == " " and text[end + 1 : end + 2].islower()
        if token < len(analysis.ends) and analysis.ends[token] == start:
            row = ends.searchsorted(token + 1)
            start = int(analysis.starts[starts[row] if row < len(ends) and ends[row] == token + 1 else token])
            yield start, end, text[start].isupper() and (goes_on or run[0] == "*")
        elif goes_on and len(run[0]) > 1 and not is_careless:  # there, `wow !!! nice` goes on too
            yield start, end, True


def _titles_among(kb: KnowledgeBase, text: str, ranges: list[_Range]) -> list[SymbolName]:
    if not ranges:
        return []
    titles = text_keys([text[start].upper() + text[start + 1 : end] for start, end, _ in ranges])
    keys = kb.follow_titles(titles)[0]
    keys = np.where(keys == 0, titles, keys).tolist()  # an entity with no page goes by its title
    return [SymbolName(*own, key) for own, key in zip(ranges, keys, strict=True) if kb.is_of_wiki(key)]
