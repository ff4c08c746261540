"""Where a catalogue's names turn up in some linked texts, and what stands beside them and beside other words."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.core.batch import ASKED, Batch
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.spotting.listed.neighbours import LEFTWARDS, Neighbours
from mentionary.spotting.listed.surroundings import IN_MID_SENTENCE, Surroundings
from mentionary.tables import Table, concatenate
from mentionary.text.codes import NO_CASE
from mentionary.text.spans import capitalised_runs, overlap_any

CASES = NO_CASE + 1
LINKED = 0.3


class Sightings(NamedTuple):
    """The keys are those of `Neighbours`."""

    uses: Table  # a row for each use of a name that is not inside a link
    neighbours: Table  # the `counts` of each `key`, by the case of the run of capitals or the plain word beside it
    qualifiers: Table  # the `counts` of each `key` of a word that names have: in all, and right before a link

    @classmethod
    def of(cls, batch: Batch, catalogue: Catalogue, scores: Array, around: Surroundings) -> Self:
        """Returns those of a batch. `scores` has each mention's, or 0 where its answer is not in the catalogue."""
        neighbours = Neighbours(batch.tokens.analysis)
        uses = _uses(batch, scores, around, neighbours)
        link_starts = uses.pop("start")[uses["score"] >= LINKED]
        is_qualifier = around.plain_words & (find_all(catalogue.qualifiers, batch.tokens.terms.astype(np.int64)) >= 0)
        qualifiers = _before_links(is_qualifier.nonzero()[0], link_starts, neighbours)
        return cls(uses, _beside_any_word(batch, around, neighbours), qualifiers)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Returns what at least one part shows, together."""
        uses, neighbours, qualifiers = map(concatenate, zip(*parts, strict=True))
        return cls(uses, _summed(**neighbours), _summed(**qualifiers))


def _uses(batch: Batch, scores: Array, around: Surroundings, neighbours: Neighbours) -> Table:
    mentions, spelt = batch.mentions, batch.name_uses
    assert spelt
    is_name = (spelt.rows_at(*mentions.spans[:2]) >= 0) | mentions.is_spelt_out | (scores >= LINKED)
    found = ((mentions.roles == ASKED) & is_name).nonzero()[0]
    found = found[mentions.spans.starts[found].argsort()]
    spans, is_link = mentions.spans.select(found), scores[found] >= LINKED
    is_left = np.isfinite(spelt.logits) & ~overlap_any(*spelt[:2], spans.starts[is_link], spans.ends[is_link])
    left = spelt.select(is_left & ~np.isin(np.arange(len(is_left)), spelt.rows_at(*spans[:2])))
    starts, ends, keys = map(np.append, (*spans[:2], spans.phrases.mentions), left)
    nothing = np.zeros(len(left.starts), bool)
    return {
        "start": starts,
        "mention": keys,
        "name": neighbours.name_keys(keys, ends),
        "case": around.cases[ends - 1].astype(np.uint8),
        "neighbours": neighbours.word_keys(starts, ends),
        "score": np.append(scores[found], nothing).astype(np.float32),
        "logit": spelt.logits_at(starts, ends).astype(np.float32),
        "is_defined": np.append(mentions.is_spelt_out[found], nothing),
        "is_in_mid_sentence": around.places(starts) == IN_MID_SENTENCE,
        "follows_a_name": around.follow_a_name(starts),
    }


def _beside_any_word(batch: Batch, around: Surroundings, neighbours: Neighbours) -> Table:
    starts, ends = capitalised_runs(batch.tokens.analysis.tokens, around.name_words)
    plain = around.plain_words.nonzero()[0]
    starts, ends = np.append(starts, plain), np.append(ends, plain + 1)
    keys = neighbours.word_keys(starts, ends)
    return _summed(keys.ravel(), np.eye(CASES, dtype=bool)[around.cases[ends - 1].repeat(keys.shape[1])])


def _before_links(places: Array, link_starts: Array, neighbours: Neighbours) -> Table:
    keys = neighbours.next_words(places + 1, LEFTWARDS)[0]
    counts = np.column_stack([np.ones(len(keys), bool), np.isin(places + 1, link_starts)])
    return _summed(keys[keys != 0], counts[keys != 0])


def _summed(key: Array, counts: Array) -> Table:
    keys, rows = np.unique(key, return_inverse=True)
    sums = [np.bincount(rows, column, len(keys)) for column in counts.T]
    return {"key": keys, "counts": np.column_stack(sums).astype(np.int32)}
