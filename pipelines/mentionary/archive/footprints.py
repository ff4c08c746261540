"""A document's footprint lists all that its links could depend on, apart from the base. `reach` says what changed.

Its keys have 32 bits, so now and then a document is linked again in vain. None that a change bears on is missed.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, distinct, owners, spread
from mentionary.core.batch import Batch
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.phases.retrieve import name_queries
from mentionary.text.codes import MULTIPLIER

KEY_TYPE = np.dtype("<u4")
# That of any text with symbols which a title may end in.
SYMBOLS = np.array([1])
_SEARCHED = 0x5BD1E995


class Footprint(NamedTuple):
    """What a release could be asked for one document."""

    keys: bytes  # sorted
    queries: list[str]  # for a catalogue: the phrases that the wiki lacks


def phrase_keys(mentions: Array, heads: Array, lengths: Array) -> Array:
    """Returns keys that a footprint has if its text may hold one of some phrases."""
    return np.concatenate((mentions, heads[lengths > 1]))


def searched_keys(terms: Array) -> Array:
    """Returns the keys that a footprint has if the titles were searched for some words."""
    return terms.astype(np.int64) ^ _SEARCHED


def footprints(kb: KnowledgeBase, batches: Sequence[Batch]) -> list[Footprint]:
    """Returns that of each document. The batches have the same documents, each linked in its own way."""
    pairs = (pair for batch in batches for pair in (*_phrases(kb, batch), *_entities(batch)))
    both = distinct(*(documents.astype(np.int64) << 32 | keys.astype(KEY_TYPE) for documents, keys in pairs))
    queries: list[dict[str, None]] = [{} for _ in batches[0].documents]
    for batch in batches if kb.has_wiki else ():
        documents = batch.mentions.documents.tolist()
        for row, query, _ in name_queries(kb, batch, np.zeros(len(documents), bool)):
            queries[documents[row]][query] = None
    bounds, keys = both.searchsorted(np.arange(len(queries) + 1) << 32).tolist(), both.astype(KEY_TYPE)
    return [
        Footprint(keys[slice(*own)].tobytes(), list(asked))
        for own, asked in zip(pairwise(bounds), queries, strict=True)
    ]


def _phrases(kb: KnowledgeBase, batch: Batch) -> Iterator[tuple[Array, Array]]:
    """Yields documents and keys: of each word and pair of words, as written and as mended, and of what was tried."""
    tokens, mentions = batch.tokens, batch.mentions
    is_pair = tokens.documents[:-1] == tokens.documents[1:]
    written = tokens.as_written.tokens.terms
    for terms in [written] if np.array_equal(written, tokens.terms) else [written, tokens.terms]:
        yield tokens.documents, terms
        yield tokens.documents[1:][is_pair], (terms[:-1] * np.uint32(MULTIPLIER & 0xFFFFFFFF) + terms[1:])[is_pair]
    if not batch.is_raw:  # a given span may cut a word
        yield mentions.documents, mentions.spans.phrases.mentions
    for number, (guesses, bounds) in enumerate(
        zip(tokens.guesses, pairwise(tokens.text_offsets.tolist()), strict=True)
    ):
        has_symbols = any(tokens.analysis.text.find(symbol, *bounds) >= 0 for symbol in "!*")
        if keys := guesses + SYMBOLS.tolist() * has_symbols:
            yield np.full(len(keys), number), np.array(keys)
    is_searched = ~kb.knows(mentions.spans.phrases.mentions)
    words = spread(mentions.spans.starts[is_searched], mentions.spans.ends[is_searched])
    yield tokens.documents[words], searched_keys(tokens.terms[words])


def _entities(batch: Batch) -> Iterator[tuple[Array, Array]]:
    """Yields documents and the keys of all senses of their mentions, and of whatever else was a candidate."""
    mentions, found, (aliases, entities) = batch.mentions, batch.candidates, batch.known
    is_known = mentions.alias_rows >= 0
    documents, rows = np.divmod(np.unique(mentions.documents[is_known] << 32 | mentions.alias_rows[is_known]), 1 << 32)
    firsts, ends = aliases.sense_offsets[rows], aliases.sense_offsets[rows + 1]
    yield documents.repeat(ends - firsts), aliases.senses[spread(firsts, ends)]
    yield mentions.documents.repeat(mentions.forms.similar.shape[1]), mentions.forms.similar.ravel()
    documents = mentions.documents[owners(found.offsets)]
    yield documents[found.senses < 0], found.keys[found.senses < 0]
    is_merged = (found.answers != found.entities) & (found.answers >= 0)
    yield documents[is_merged], entities.keys[found.answers[is_merged]]
