"""From the spans of a passage, with their chances, to the groups that the document-level methods work on."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, offsets_of, owners, pick, spread
from mentionary.candidates.look_up_forms import Spans
from mentionary.candidates.shortlists import Passage
from mentionary.kb.aliases import EXACT
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.scoring.coherence import evidence
from mentionary.scoring.coherence.groups import Uses, cut, in_groups, read_words
from mentionary.scoring.coherence.vectors import from_bytes, weighted_sums
from mentionary.steps.candidate_scores import priors_of

_MIN_CHANCE = 1e-9
_MIN_BYSTANDER_SHARE = 0.5


class Bystanders(NamedTuple):
    """Mentions that nobody asked about, each taken in its usual sense. They only give evidence."""

    spans: Spans
    entities: Array  # keys
    chances: Array


class Group(NamedTuple):
    uses: Uses
    spans: Array  # each use's number in its passage, or -1 if it only gives evidence
    slots: Array  # by use and slot: a row of the passage's shortlist, or -1
    keys: Array  # by use and slot: the entity
    vectors: Array
    subgraph: evidence.Subgraph
    marginals: Array


def bystanders_among(snapshot: Snapshot, spotted: Spans, spans: Spans) -> Bystanders:
    """The first use of each spotted mention that overlaps no span, and has one usual sense."""
    taken = np.zeros(max(spotted.ends.max(initial=0), spans.ends.max(initial=0)), bool)
    taken[spread(spans.starts, spans.ends)] = True
    totals, mentions = offsets_of(taken), spotted.phrases.mentions
    is_free = totals[spotted.ends] == totals[spotted.starts]
    rows = np.flatnonzero(is_free & snapshot.knows(mentions) & ~snapshot.is_overridden(mentions))
    rows = np.sort(rows[np.unique(mentions[rows], return_index=True)[1]])
    entries, dictionary = find_all(snapshot.dictionary["key"], mentions[rows]), snapshot.dictionary
    firsts, ends = dictionary["senses_offsets"][entries], dictionary["senses_offsets"][entries + 1]
    votes = np.diff(offsets_of(dictionary["senses.votes"][spread(firsts, ends)])[offsets_of(ends - firsts)])
    # A title or redirect is one more vote, so that a name that nobody links gives evidence too.
    is_exact = dictionary["senses.names"][firsts] & EXACT > 0
    shares = (dictionary["senses.votes"][firsts] + is_exact) / (votes + is_exact + 0.5)
    keep = shares >= _MIN_BYSTANDER_SHARE
    return Bystanders(spotted.select(rows[keep]), dictionary["senses"][firsts[keep]], shares[keep])


def groups_of(
    snapshot: Snapshot,
    known: Known,
    passage: Passage,
    chances: Array,
    bystanders: Bystanders | None = None,
    taught: dict[int, int] | None = None,
) -> Iterator[Group]:
    """`chances` are the shortlist's. `taught` gives the entity (0 for NIL) of the uses that a lesson has decided."""
    offsets, contexts, taught = passage.shortlist.offsets, passage.contexts, taught or {}
    is_open = np.diff(offsets) > 0
    is_open[list(taught)] = False
    if not is_open.any():
        return
    asked, settled = np.flatnonzero(is_open), np.array([use for use, key in taught.items() if key], np.int64)
    listed = spread(offsets[asked], offsets[asked + 1])
    own = np.append(asked, settled)
    # A row for each use, and then a row for each candidate: those asked about, the taught, the bystanders.
    parts = [(passage.phrases.mentions[own], contexts.starts[own], contexts.ends[own])]
    sure_keys, sure_chances = np.array([taught[use] for use in settled], np.int64), np.ones(len(settled))
    if bystanders is not None:
        starts, ends = bystanders.spans.starts - passage.origin, bystanders.spans.ends - passage.origin
        inside = np.flatnonzero((starts >= 0) & (ends <= len(contexts.terms)))
        parts.append((bystanders.spans.phrases.mentions[inside], starts[inside], ends[inside]))
        sure_keys = np.append(sure_keys, bystanders.entities[inside])
        sure_chances = np.append(sure_chances, bystanders.chances[inside])
    mentions, starts, ends = map(np.concatenate, zip(*parts, strict=True))
    offsets = offsets_of(np.append(np.diff(offsets)[asked], np.ones(len(sure_keys), np.int64)))
    keys = np.append(passage.shortlist.keys[listed], sure_keys)
    priors = np.append(priors_of(known, passage)[listed], sure_chances).astype(np.float32)
    chances = np.maximum(np.append(chances[listed], sure_chances), _MIN_CHANCE).astype(np.float32)

    rows, words = find_all(snapshot.entities["key"], keys), snapshot.coherence.words
    vectors = _vectors(snapshot, known, keys, rows)
    window, phrase = read_words(words.rows(contexts.terms), starts, ends, snapshot.build.design.side_words)
    bounds = np.arange(len(window) + 1) * window.shape[1]
    context = weighted_sums(bounds, window.ravel(), np.ones(window.size, np.float32), words.vectors)
    slots = cut(offsets, chances, np.einsum("rd,rd->r", vectors[:-1], context[owners(offsets)]))

    def by_slot(values: Array, missing: int = 0) -> Array:
        return pick(values, slots.ravel(), missing).reshape(slots.shape)

    uses = Uses(mentions, starts, by_slot(rows, -1), by_slot(chances), by_slot(priors), window, phrase)
    spans = np.append(asked, np.full(len(sure_keys), -1))
    columns = spans, by_slot(np.append(listed, np.full(len(sure_keys), -1)), -1), by_slot(keys)
    order = np.argsort(starts, kind="stable")
    for members in (order[part] for part in in_groups(len(order))):
        if spans[members].max() >= 0:
            some = uses.select(members)
            subgraph = evidence.subgraph_of(some, snapshot.coherence.graph, snapshot.entities["popularity"])
            numbers, listed_rows, entities = (column[members] for column in columns)
            marginals = evidence.propagate(some, subgraph)
            yield Group(some, numbers, listed_rows, entities, vectors[slots[members]], subgraph, marginals)


def _vectors(snapshot: Snapshot, known: Known, keys: Array, rows: Array) -> Array:
    """With a row of zeros at the end, for empty slots."""
    base = snapshot.coherence.entities
    stored = np.zeros((len(rows) + 1, base.shape[1]), np.int8)
    stored[:-1][rows >= 0] = base[rows[rows >= 0]]
    for place in np.flatnonzero(rows < 0):
        for override in known.overrides.values():
            if len(override.vectors) and len(found := np.flatnonzero(override.entities["key"] == keys[place])):
                stored[place] = override.vectors[found[0]]
    return from_bytes(stored)
