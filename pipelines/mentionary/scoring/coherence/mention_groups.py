"""This module turns the scored uses of a passage into the mention groups that the document-level methods work on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, pick, spread
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Override
from mentionary.scoring.coherence import evidence
from mentionary.scoring.coherence.evidence import Subgraph
from mentionary.scoring.coherence.graph import GRAPH
from mentionary.scoring.coherence.groups import GroupedUses, cut_to_width, in_groups, read_words
from mentionary.scoring.coherence.network import NetworkSizes
from mentionary.scoring.coherence.vectors import ENTITY_VECTORS, WORD_VECTORS, from_bytes, weighted_sums
from mentionary.scoring.prior import priors_of
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState

_MIN_PROBABILITY = 1e-9


class MentionGroup(NamedTuple):
    """Some neighbouring uses, each with a few candidates in slots, and what the link graph says of them."""

    uses: GroupedUses
    asked: Array  # each use's number in its passage, or -1 if it only gives evidence
    slots: Array  # (uses, slots): a row of the passage's shortlist, or -1
    keys: Array  # (uses, slots): the entity
    vectors: Array  # (uses, slots, dimensions)
    subgraph: Subgraph
    marginals: Array  # (uses, slots), from belief propagation


class _Members(NamedTuple):
    """Uses with their candidates. The first five arrays are by use, and the rest by candidate."""

    asked: Array
    mentions: Array
    starts: Array
    ends: Array
    sizes: Array
    listed: Array  # the row of the shortlist, or -1
    keys: Array
    priors: Array
    probabilities: Array


@dataclass(frozen=True)
class MentionGrouper:
    """Makes the mention groups of one release."""

    kb: KnowledgeBase
    sizes: NetworkSizes

    def groups(self, state: LinkingState, passage: Passage) -> Iterator[MentionGroup]:
        """Yields each group that holds an undecided use, for a passage that has its `probabilities`."""
        if (members := _members(state, passage)) is None:
            return
        uses, slots, vectors = self._in_slots(members, passage, state.overrides)
        listed, keys = _by_slot(members.listed, slots, -1), _by_slot(members.keys, slots)
        order = np.argsort(members.starts, kind="stable")
        for own in (order[part] for part in in_groups(len(order))):
            if members.asked[own].max() >= 0:
                some = uses.select(own)
                subgraph = evidence.subgraph_of(some, self.kb.base[GRAPH], self.kb.wiki.entities.popularity)
                marginals = evidence.propagate(some, subgraph)
                yield MentionGroup(
                    some, members.asked[own], listed[own], keys[own], vectors[slots[own]], subgraph, marginals
                )

    def _in_slots(
        self, members: _Members, passage: Passage, overrides: dict[int, Override]
    ) -> tuple[GroupedUses, Array, Array]:
        """Returns the uses with their best few candidates, each slot's candidate or -1, and all their vectors."""
        words, offsets = self.kb.base[WORD_VECTORS], offsets_of(members.sizes)
        rows = self.kb.wiki.entities.rows_of(members.keys)
        vectors = self._vectors(members.keys, rows, overrides)
        window, phrase = read_words(
            words.rows(passage.contexts.terms), members.starts, members.ends, self.sizes.side_words
        )
        bounds = np.arange(len(window) + 1) * window.shape[1]
        context = weighted_sums(bounds, window.ravel(), np.ones(window.size, np.float32), words.vectors)
        probabilities = np.maximum(members.probabilities, _MIN_PROBABILITY).astype(np.float32)
        slots = cut_to_width(offsets, probabilities, np.einsum("rd,rd->r", vectors[:-1], context[owners(offsets)]))
        by_slot = (
            _by_slot(rows, slots, -1),
            _by_slot(probabilities, slots),
            _by_slot(members.priors.astype(np.float32), slots),
        )
        return GroupedUses(members.mentions, members.starts, *by_slot, window, phrase), slots, vectors

    def _vectors(self, keys: Array, rows: Array, overrides: dict[int, Override]) -> Array:
        """Returns each entity's vector, and then a row of zeros for empty slots."""
        of_wiki = self.kb.base[ENTITY_VECTORS]
        stored = np.zeros((len(rows) + 1, of_wiki.shape[1]), np.int8)
        stored[:-1][rows >= 0] = of_wiki[rows[rows >= 0]]
        for place in np.flatnonzero(rows < 0):
            for override in overrides.values():
                if len(override.vectors) and (row := override.entities.row_of(keys[place])) >= 0:
                    stored[place] = override.vectors[row]
        return from_bytes(stored)


def _members(state: LinkingState, passage: Passage) -> _Members | None:
    """Returns the undecided uses, and after them those that only give evidence. With none undecided, it is None."""
    taught = _taught_entities(state, passage)
    is_open = np.diff(passage.shortlist.offsets) > 0
    is_open[list(taught)] = False
    if not is_open.any():
        return None
    parts = [_undecided(state.known.aliases, passage, np.flatnonzero(is_open))]
    if settled := {use: key for use, key in taught.items() if key != NIL_KEY}:
        uses, keys, contexts = list(settled), np.array(list(settled.values())), passage.contexts
        parts.append(
            _evidence(
                passage.phrases.mentions[uses], contexts.starts[uses], contexts.ends[uses], keys, np.ones(len(keys))
            )
        )
    if others := state.context_entities:
        starts, ends = others.spans.starts - passage.origin, others.spans.ends - passage.origin
        is_inside = (starts >= 0) & (ends <= len(passage.contexts.terms))
        columns = others.spans.phrases.mentions, starts, ends, others.entities, others.probabilities
        parts.append(_evidence(*(column[is_inside] for column in columns)))
    return _Members(*map(np.concatenate, zip(*parts, strict=True)))


def _taught_entities(state: LinkingState, passage: Passage) -> dict[int, int]:
    """Returns the entity of each use that a user's corrections decide. The rest of the document has no say on those."""
    return {
        use: NIL_KEY if row == NIL_ROW else int(state.known.entities.keys[row])
        for use, scores in enumerate(passage.candidate_scores)
        if scores.taught
        for row, probability in scores.taught.items()
        if probability > 0.5
    }


def _undecided(aliases: AliasTable, passage: Passage, uses: Array) -> _Members:
    shortlist, contexts = passage.shortlist, passage.contexts
    firsts, ends = shortlist.offsets[uses], shortlist.offsets[uses + 1]
    listed = spread(firsts, ends)
    by_use = uses, passage.phrases.mentions[uses], contexts.starts[uses], contexts.ends[uses], ends - firsts
    return _Members(
        *by_use, listed, shortlist.keys[listed], priors_of(aliases, shortlist)[listed], passage.probabilities[listed]
    )


def _evidence(mentions: Array, starts: Array, ends: Array, keys: Array, probabilities: Array) -> _Members:
    """Returns uses that have one candidate each, and are not asked about."""
    none, ones = np.full(len(keys), -1), np.ones(len(keys), np.int64)
    return _Members(none, mentions, starts, ends, ones, none, keys, probabilities, probabilities)


def _by_slot(values: Array, slots: Array, missing: int = 0) -> Array:
    return pick(values, slots.ravel(), missing).reshape(slots.shape)
