"""A profile holds an entity's typical words, from its page and from around the links to it, whatever their anchor."""

import numpy as np

from mentionary.arrays import Array, compiled
from mentionary.text.contexts import Contexts, windows
from mentionary.text.term_tables import new_slots, slot_of
from mentionary.text.word_weights import MIN_IDF, weight_of

PROFILE_WORDS = 96
LINK_SIDE_WORDS = 25
MAX_LINKS = 100
PAGE_WORDS = 600
WEIGHT_SCALE = 255


@compiled
def summarise(contexts: Contexts, is_page: Array, offsets: Array, idf: Array) -> tuple[Array, Array, Array]:
    """Returns the offsets, terms and weights (bytes of a unit vector) of the profile of each run of contexts."""
    lefts, rights = windows(contexts.gaps, contexts.starts, contexts.ends, LINK_SIDE_WORDS)
    entities, capacity = len(offsets) - 1, 0
    for entity in range(entities):
        capacity += min(PROFILE_WORDS, _length(lefts, rights, offsets[entity], offsets[entity + 1]))
    bounds, terms, weights = (
        np.zeros(entities + 1, np.int64),
        np.empty(capacity, np.uint32),
        np.empty(capacity, np.uint8),
    )
    for entity in range(entities):
        size = _length(lefts, rights, offsets[entity], offsets[entity + 1])
        slots, words, sums, count = new_slots(size), np.empty(size, np.uint32), np.zeros(size), 0
        for i in range(offsets[entity], offsets[entity + 1]):
            weight = (3.0 if is_page[i] else 1.0) / np.sqrt(rights[i] - lefts[i] + 10)
            for token in range(lefts[i], rights[i]):
                term = contexts.terms[token]
                if weight_of(idf, term) < MIN_IDF or (
                    contexts.starts[i] <= token < contexts.ends[i] and not is_page[i]
                ):
                    continue
                slot = slot_of(slots, words, term)
                if slots[slot] < 0:
                    slots[slot], words[count] = count, term
                    count += 1
                sums[slots[slot]] += weight
        for word in range(count):
            # A word too rare to come back is not worth a place, however high its idf.
            sums[word] = sums[word] ** 0.75 * min(weight_of(idf, words[word]), 7.0)
        kept = (
            np.argsort(-sums[:count], kind="mergesort")[:PROFILE_WORDS] if count > PROFILE_WORDS else np.arange(count)
        )
        norm = np.sqrt((sums[kept] ** 2).sum())
        for place, word in enumerate(kept):
            terms[bounds[entity] + place] = words[word]
            weights[bounds[entity] + place] = round(WEIGHT_SCALE * sums[word] / norm)
        bounds[entity + 1] = bounds[entity] + len(kept)
    return bounds, terms[: bounds[-1]], weights[: bounds[-1]]


@compiled
def _length(lefts: Array, rights: Array, first: int, end: int) -> int:
    length = 0
    for i in range(first, end):
        length += rights[i] - lefts[i]
    return length
