"""Mentions are scored some passages at a time, so that time and memory grow only with a text's length.

A passage is a whole document, or an even part of a long one. Only its own words and mentions are evidence.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, lengths_of, offsets_of, ranks_in_runs, run_offsets, slices_of_size, spread
from mentionary.core.batch import Batch
from mentionary.text.codes import MAX_SIDE_WORDS
from mentionary.text.context_features import ContextFeatures, read_context_features
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import Phrases

_PASSAGE_WORDS, _PASSAGE_USES = 4096, 1024


class Shortlist(NamedTuple):
    """The wiki's candidates of use i are the rows `offsets[i]:offsets[i + 1]` of the other arrays."""

    offsets: Array
    senses: Array  # positions among the alias table's senses, or -1 for an entity that only has a similar title
    keys: Array
    entities: Array  # rows of the known entities


class Claims(NamedTuple):
    """The candidates that one source other than the wiki gives some uses."""

    source: int
    uses: Array
    keys: Array  # NIL_KEY claims that the use is no entity
    probabilities: Array


@dataclass(slots=True)
class Passages:
    """Some passages with their mentions, called uses. Passage i has the uses `bounds[i]:bounds[i + 1]`."""

    batch: Batch
    idf: Array
    mentions: Array  # by use: its row of the batch's mentions
    bounds: Array
    lefts: Array  # by passage: the bounds of its tokens
    rights: Array
    contexts: Contexts  # of the look-up forms
    phrases: Phrases
    alias_rows: Array
    shortlist: Shortlist
    is_whole_batch: bool = False  # then each use is the mention with its number
    claims: list[Claims] = field(default_factory=list)
    # Scorers set the rest. The arrays have a value for each row of the shortlist.
    model_probabilities: Array = field(init=False)  # -1 where no model covers the candidate
    probabilities: Array = field(default_factory=lambda: np.zeros(0))
    is_pruned: Array | None = None
    supporters: Array | None = None
    _context_features: ContextFeatures | None = None

    @property
    def context_features(self) -> ContextFeatures:
        """Those of the uses that have a candidate of the wiki's."""
        if self._context_features is None:  # `cached_property` would have all threads share one lock
            spellings, is_wanted = (self.phrases.forms, self.phrases.caseless), lengths_of(self.shortlist.offsets) > 0
            self._context_features = read_context_features(self.contexts, *spellings, self.idf, is_wanted)
        return self._context_features

    def claims_by_precedence(self) -> list[Claims]:
        """Returns the claims, each after those that it outranks."""
        return sorted(self.claims, key=attrgetter("source"))

    def by_mention(self, uses: Array) -> dict[int, Array]:
        """Returns some uses by their mention's key."""
        found = defaultdict[int, list[int]](list)
        for use, mention in zip(uses.tolist(), self.phrases.mentions[uses].tolist(), strict=True):
            found[mention].append(use)
        return {mention: np.array(own) for mention, own in found.items()}


Scorer = Callable[[Passages], None]


def passages_of(batch: Batch, idf: Array) -> Iterator[Passages]:
    """Yields all the mentions of a batch that has been through `retrieve`. Most batches are taken in one go."""
    tokens, mentions, found = batch.tokens, batch.mentions, batch.candidates
    terms, gaps, forms = tokens.terms, tokens.analysis.tokens.gaps, mentions.forms.spans
    is_short = len(terms) <= _PASSAGE_WORDS or lengths_of(tokens.offsets).max() <= _PASSAGE_WORDS
    if len(forms.starts) <= (_PASSAGE_USES if is_short else 0):
        contexts, shortlist = (
            Contexts(terms, gaps, *forms[:2]),
            Shortlist(found.offsets, found.senses, found.keys, found.entities),
        )
        by_passage = mentions.offsets, tokens.offsets[:-1], tokens.offsets[1:]
        yield Passages(
            batch,
            idf,
            np.arange(len(forms.starts)),
            *by_passage,
            contexts,
            forms.phrases,
            mentions.alias_rows,
            shortlist,
            True,
        )
        return
    order, bounds, lefts, rights = _cuts(batch)
    for part in slices_of_size(bounds, _PASSAGE_USES):
        rows = order[bounds[part.start] : bounds[part.stop]]
        spans, firsts, ends = forms.select(rows), found.offsets[rows], found.offsets[rows + 1]
        listed, contexts = spread(firsts, ends), Contexts(terms, gaps, *spans[:2])
        shortlist = Shortlist(
            offsets_of(ends - firsts), found.senses[listed], found.keys[listed], found.entities[listed]
        )
        by_passage = bounds[part.start : part.stop + 1] - bounds[part.start], lefts[part], rights[part]
        yield Passages(batch, idf, rows, *by_passage, contexts, spans.phrases, mentions.alias_rows[rows], shortlist)


def _cuts(batch: Batch) -> tuple[Array, Array, Array, Array]:
    """Returns the mentions in the order of their passages, the bounds of each passage's, and those of its tokens."""
    documents, spans, offsets = batch.mentions.documents, batch.mentions.forms.spans, batch.tokens.offsets
    firsts, words = offsets[documents], np.maximum(1, lengths_of(offsets)[documents])
    counts = -(-words // _PASSAGE_WORDS)
    numbers = np.minimum((spans.starts - firsts) * counts // words, counts - 1)
    order = np.lexsort((numbers, documents))
    keys = documents[order], numbers[order]
    bounds = run_offsets(*keys, ranks_in_runs(*keys) // _PASSAGE_USES)  # given spans can be far denser than words
    heads = order[bounds[:-1]]
    firsts, words, counts, numbers = firsts[heads], words[heads], counts[heads], numbers[heads]
    ends = np.maximum(firsts + (numbers + 1) * words // counts, np.maximum.reduceat(spans.ends[order], bounds[:-1]))
    lefts = firsts + np.maximum(0, numbers * words // counts - MAX_SIDE_WORDS)
    return order, bounds, lefts, np.minimum(ends + MAX_SIDE_WORDS, offsets[documents[heads] + 1])
