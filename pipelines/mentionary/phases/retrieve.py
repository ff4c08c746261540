"""The phase `retrieve` finds each mention's candidates: the wiki's senses, and the entities with a name like it."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from mentionary.arrays import NO_ROWS, Array
from mentionary.candidates.kernels import candidate_loops
from mentionary.core.batch import ASKED, EVIDENCE, Batch, LookUpForms
from mentionary.core.phase import Phase, columns
from mentionary.kb.catalogue.name_index import NameIndex, NameMatches
from mentionary.kb.knowledge_base import KnowledgeBase

_SHORTLISTED, _MATCHED = 3_000_000, 1_000_000
_MAX_QUERY_CHARACTERS = 300
_NO_DEFINITIONS = dict[str, str]()
_WORD = re.compile(r"\w+")


class Retrieve(Phase):
    """Asks the knowledge base once, for a whole batch."""

    name = "retrieve"
    reads = columns(
        tokens="analysis terms definitions", mentions="offsets documents spans characters roles symbol_names"
    )
    writes = columns(
        batch="known matches",
        mentions="forms alias_rows queries is_spelt_out",
        candidates="offsets keys entities senses",
    )

    def __init__(self, kb: KnowledgeBase, forms: Callable[[Batch], LookUpForms], matches_names: bool) -> None:
        self._kb, self._forms, self._index = kb, forms, kb.name_index if matches_names else None

    def run(self, batch: Batch) -> int:
        mentions, found, size = batch.mentions, batch.candidates, len(batch.mentions.roles)
        crowd = mentions.crowd
        forms = mentions.forms = self._forms(batch)
        mentions.queries, mentions.is_spelt_out = np.full(size, -1), np.zeros(size, bool)
        matches = batch.matches = self._match(batch, self._index, crowd > 1) if self._index else None
        more = forms.similar.ravel()
        if matches or mentions.symbol_names:
            listed = matches.entities.keys[matches.rows] if matches else NO_ROWS
            more = np.concatenate(
                (more, listed, np.array([each.entity for each in mentions.symbol_names.values()], np.int64))
            )
        asked = forms.spans.phrases.mentions
        if self._kb.rules:  # one may hold for a whole phrase that is looked up by a part
            asked = np.concatenate((asked, mentions.spans.phrases.mentions))
        aliases, entities = batch.known = self._kb.look_up(asked, more)
        mentions.alias_rows = aliases.rows_of(forms.spans.phrases.mentions)
        wanted = np.where(mentions.roles == EVIDENCE, -1, mentions.alias_rows)
        shortlist = candidate_loops.shortlist(aliases, wanted, forms.similar, max(1, _SHORTLISTED // crowd))
        found.offsets, found.senses, found.keys = shortlist
        found.entities = entities.rows_of(found.keys)
        return len(found.keys) + (len(matches.rows) if matches else 0)

    def _match(self, batch: Batch, index: NameIndex, is_crowded: bool) -> NameMatches | None:
        mentions, numbers = batch.mentions, dict[str, int]()
        is_listed = index.knows(mentions.forms.spans.phrases.mentions) & ~mentions.forms.is_cut
        for row, query, is_spelt_out in name_queries(self._kb, batch, is_listed):
            mentions.queries[row], mentions.is_spelt_out[row] = numbers.setdefault(query, len(numbers)), is_spelt_out
        return index.match(list(numbers), max(1, _MATCHED // (len(numbers) if is_crowded else 1))) if numbers else None


def name_queries(kb: KnowledgeBase, batch: Batch, is_listed: Array) -> Iterator[tuple[int, str, bool]]:
    """Yields what a catalogue is asked for the mentions that it lists, and for those that the wiki lacks.

    A query is a mention's words, with the abbreviations that its document defines spelt out. It comes after its
    mention's row, and before whether all of it is such an abbreviation.
    """
    mentions, text = batch.mentions, batch.tokens.analysis.text
    spans, forms = mentions.spans, mentions.forms.spans
    long_forms = {document: _long_forms(batch, document) for document in batch.tokens.definitions}
    rows = (is_listed | (~kb.wiki_knows(spans.phrases.mentions) & (spans.ends > spans.starts))).nonzero()[0]
    by_row = rows, mentions.documents[rows], mentions.characters[rows], (is_listed & (forms.ends != spans.ends))[rows]
    for row, document, (start, end), has_suffix in zip(*(each.tolist() for each in by_row), strict=True):
        query = written = batch.tokens.text_of(forms, row) if has_suffix else text[start:end].strip()
        if defined := long_forms.get(document, _NO_DEFINITIONS):
            query = defined.get(query) or _spelt_out(query, defined)
        yield row, " ".join(query[:_MAX_QUERY_CHARACTERS].split()), written in defined


def _spelt_out(query: str, long_forms: dict[str, str]) -> str:
    return _WORD.sub(lambda word: long_forms.get(word[0], word[0]), query)


def _long_forms(batch: Batch, document: int) -> dict[str, str]:
    """Where a mention ends at an abbreviation's bracket, that mention is all of its long form."""
    mentions, text = batch.mentions, batch.tokens.analysis.text
    own = slice(*mentions.offsets[document : document + 2])
    starts = {end: start for start, end in mentions.characters[own][mentions.roles[own] == ASKED].tolist()}
    return {
        short: text[min(start, starts.get(end, start)) : end]
        for short, start, end, _ in batch.tokens.definitions[document]
    }
