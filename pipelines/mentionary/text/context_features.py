"""A model sees these features of a use of a mention: how it is written, its two neighbours, and the words around it."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.text.contexts import SIDE_WORDS, Contexts, window, windows
from mentionary.text.term_tables import new_slots, slot_of
from mentionary.text.word_weights import MIN_IDF, weight_of

# Each use starts with these four features; its distinct context words follow.
FORM, CASELESS, LEFT, RIGHT, FIRST_WORD = range(5)

_LEFT_SALT, _RIGHT_SALT = 0x9E3779B1, 0x85EBCA77
_OTHER_SENTENCE = 0.6
_HALVING_DISTANCE = 4.0


class ContextFeatures(NamedTuple):
    """The features of use i are the rows `offsets[i]:offsets[i + 1]` of the other arrays."""

    offsets: Array
    terms: Array
    values: Array  # for words: nearness times idf, scaled to unit length
    nearness: Array
    tokens: Array  # where each was read, or -1


@compiled
def read_context_features(contexts: Contexts, forms: Array, caseless: Array, idf: Array) -> ContextFeatures:
    """Returns the features of each use. `forms` and `caseless` hold the keys of its spelling."""
    terms, gaps, starts, ends = contexts
    lefts, rights = windows(gaps, starts, ends, SIDE_WORDS)
    size = longest = 0
    for i in range(len(starts)):
        length = starts[i] - lefts[i] + rights[i] - ends[i]
        size, longest = size + FIRST_WORD + length, max(longest, length)
    context_features = ContextFeatures(
        np.zeros(len(starts) + 1, np.int64),
        np.empty(size, np.uint32),
        np.ones(size, np.float32),
        np.ones(size, np.float32),
        np.full(size, -1, np.int64),
    )
    slots = new_slots(longest)
    for i in range(len(starts)):
        first = context_features.offsets[i]
        context_features.terms[first + FORM], context_features.terms[first + CASELESS] = forms[i], caseless[i]
        opening, closing = window(gaps, starts[i], ends[i], -1)
        _neighbour(context_features, first + LEFT, terms, starts[i] - 1 if opening < starts[i] else -1, _LEFT_SALT, idf)
        _neighbour(context_features, first + RIGHT, terms, ends[i] if closing > ends[i] else -1, _RIGHT_SALT, idf)
        count = first + FIRST_WORD
        slots[:] = -1
        for low, high in ((lefts[i], starts[i]), (ends[i], rights[i])):
            for token in range(low, high):
                if weight_of(idf, terms[token]) < MIN_IDF:
                    continue
                slot = slot_of(slots, context_features.terms, terms[token])
                if slots[slot] < 0:
                    slots[slot], context_features.terms[count], context_features.tokens[count] = (
                        count,
                        terms[token],
                        token,
                    )
                    context_features.nearness[count] = 0
                    count += 1
                distance = max(starts[i] - 1 - token, token - ends[i])
                near = 1 + _HALVING_DISTANCE / (_HALVING_DISTANCE + distance)
                context_features.nearness[slots[slot]] += (
                    near * (1.0 if opening <= token < closing else _OTHER_SENTENCE)
                ) ** 2
        squares = 1e-9
        for feature in range(first + FIRST_WORD, count):
            context_features.nearness[feature] = np.sqrt(context_features.nearness[feature])
            context_features.values[feature] = context_features.nearness[feature] * weight_of(
                idf, context_features.terms[feature]
            )
            squares += context_features.values[feature] ** 2
        for feature in range(first + FIRST_WORD, count):
            context_features.values[feature] /= np.sqrt(squares)
        context_features.offsets[i + 1] = count
    used = context_features.offsets[-1]
    return ContextFeatures(
        context_features.offsets,
        context_features.terms[:used],
        context_features.values[:used],
        context_features.nearness[:used],
        context_features.tokens[:used],
    )


@inlined
def _neighbour(
    context_features: ContextFeatures, feature: int, terms: Array, token: int, salt: int, idf: Array
) -> None:
    """A neighbour is salted, to be a term apart from the same word further off. A sentence's edge is one too."""
    context_features.tokens[feature] = token
    context_features.terms[feature] = salt if token < 0 else terms[token] ^ salt
    context_features.values[feature] = 0.3 if token < 0 else 0.3 + 0.15 * min(weight_of(idf, terms[token]), 5.0)
