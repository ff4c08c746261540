"""This module turns the scored uses of a passage into the mention groups that the document-level methods work on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, lengths_of, offsets_of, pick, spread
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import Override
from mentionary.scoring.coherence import evidence
from mentionary.scoring.coherence.evidence import Subgraph
from mentionary.scoring.coherence.graph import GRAPH
from mentionary.scoring.coherence.groups import GroupedUses, cut_to_width, in_groups, read_words
from mentionary.scoring.coherence.kernels import group_loops, vector_loops
from mentionary.scoring.coherence.network import NetworkSizes
from mentionary.scoring.coherence.vectors import ENTITY_VECTORS, WORD_VECTORS
from mentionary.scoring.prior import priors_of
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState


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
        base, entities, offsets = self.kb.base, self.kb.wiki.entities, offsets_of(members.sizes)
        words, rows = base[WORD_VECTORS], entities.rows_of(members.keys)
        stored, word_rows = self._vectors(members.keys, rows, state.overrides), words.rows(passage.contexts.terms)
        window, phrase = read_words(word_rows, members.starts, members.ends, self.sizes.side_words)
        fits = vector_loops.context_fits(offsets, stored, window, words.vectors)
        all_slots = cut_to_width(offsets, members.probabilities, fits)
        by_candidate = rows, members.probabilities, members.priors, members.listed, members.keys
        order = members.starts.argsort(kind="stable")
        for own in (order[part] for part in in_groups(len(order))):
            asked, slots = members.asked[own], all_slots.take(own, axis=0)
            if max(asked.tolist()) < 0:
                continue
            slot_rows, probabilities, priors, listed, keys = group_loops.by_slot(slots, *by_candidate)
            around = window.take(own, axis=0), phrase.take(own, axis=0)
            uses = GroupedUses(members.mentions[own], members.starts[own], slot_rows, probabilities, priors, *around)
            subgraph = evidence.subgraph_of(uses, base[GRAPH], entities.popularity)
            vectors, marginals = vector_loops.unit_vectors(stored, slots), evidence.propagate(uses, subgraph)
            yield MentionGroup(uses, asked, listed, keys, vectors, subgraph, marginals)

    def _vectors(self, keys: Array, rows: Array, overrides: dict[int, Override]) -> Array:
        """Returns each entity's vector as bytes. That of an entity that only an example has is in its override."""
        stored = pick(self.kb.base[ENTITY_VECTORS], rows)
        for place in np.flatnonzero(rows < 0) if overrides else ():
            for override in overrides.values():
                if len(override.vectors) and (row := override.entities.row_of(keys[place])) >= 0:
                    stored[place] = override.vectors[row]
        return stored


def _members(state: LinkingState, passage: Passage) -> _Members | None:
    """Returns the undecided uses, and after them those that only give evidence. With none undecided, it is None."""
    taught, is_open = _taught_entities(state, passage), lengths_of(passage.shortlist.offsets) > 0
    if taught:
        is_open[list(taught)] = False
    if not len(open_uses := is_open.nonzero()[0]):
        return None
    parts = [_undecided(state.known.aliases, passage, open_uses)]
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
    return _Members(*map(np.concatenate, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]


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
