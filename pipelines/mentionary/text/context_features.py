"""What a model sees of one use of a mention: how it is written, its two neighbours, and the words around it."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, inlined
from mentionary.text.contexts import SIDE_WORDS, Contexts, window, windows
from mentionary.text.word_weights import MIN_IDF, new_slots, slot_of, weight_of

# Each use starts with these four cues; its distinct context words follow.
FORM, CASELESS, LEFT, RIGHT, FIRST_WORD = range(5)

_LEFT_SALT, _RIGHT_SALT = 0x9E3779B1, 0x85EBCA77
_OTHER_SENTENCE = 0.6
_HALVING_DISTANCE = 4.0


class Cues(NamedTuple):
    offsets: Array
    terms: Array
    values: Array  # for words: nearness times idf, scaled to unit length
    nearness: Array
    tokens: Array  # where each was read, or -1


@compiled
def read_cues(contexts: Contexts, forms: Array, caseless: Array, idf: Array) -> Cues:
    terms, gaps, starts, ends = contexts
    lefts, rights = windows(gaps, starts, ends, SIDE_WORDS)
    size = longest = 0
    for i in range(len(starts)):
        length = starts[i] - lefts[i] + rights[i] - ends[i]
        size, longest = size + FIRST_WORD + length, max(longest, length)
    cues = Cues(
        np.zeros(len(starts) + 1, np.int64),
        np.empty(size, np.uint32),
        np.ones(size, np.float32),
        np.ones(size, np.float32),
        np.full(size, -1, np.int64),
    )
    slots = new_slots(longest)
    for i in range(len(starts)):
        first = cues.offsets[i]
        cues.terms[first + FORM], cues.terms[first + CASELESS] = forms[i], caseless[i]
        opening, closing = window(gaps, starts[i], ends[i], -1)
        _neighbour(cues, first + LEFT, terms, starts[i] - 1 if opening < starts[i] else -1, _LEFT_SALT, idf)
        _neighbour(cues, first + RIGHT, terms, ends[i] if closing > ends[i] else -1, _RIGHT_SALT, idf)
        count = first + FIRST_WORD
        slots[:] = -1
        for low, high in ((lefts[i], starts[i]), (ends[i], rights[i])):
            for token in range(low, high):
                if weight_of(idf, terms[token]) < MIN_IDF:
                    continue
                slot = slot_of(slots, cues.terms, terms[token])
                if slots[slot] < 0:
                    slots[slot], cues.terms[count], cues.tokens[count] = count, terms[token], token
                    cues.nearness[count] = 0
                    count += 1
                distance = max(starts[i] - 1 - token, token - ends[i])
                near = 1 + _HALVING_DISTANCE / (_HALVING_DISTANCE + distance)
                cues.nearness[slots[slot]] += (near * (1.0 if opening <= token < closing else _OTHER_SENTENCE)) ** 2
        squares = 1e-9
        for cue in range(first + FIRST_WORD, count):
            cues.nearness[cue] = np.sqrt(cues.nearness[cue])
            cues.values[cue] = cues.nearness[cue] * weight_of(idf, cues.terms[cue])
            squares += cues.values[cue] ** 2
        for cue in range(first + FIRST_WORD, count):
            cues.values[cue] /= np.sqrt(squares)
        cues.offsets[i + 1] = count
    used = cues.offsets[-1]
    return Cues(cues.offsets, cues.terms[:used], cues.values[:used], cues.nearness[:used], cues.tokens[:used])


@inlined
def _neighbour(cues: Cues, cue: int, terms: Array, token: int, salt: int, idf: Array) -> None:
    """A neighbour is salted, to be a term apart from the same word further off. A sentence's edge is one too."""
    cues.tokens[cue] = token
    cues.terms[cue] = salt if token < 0 else terms[token] ^ salt
    cues.values[cue] = 0.3 if token < 0 else 0.3 + 0.15 * min(weight_of(idf, terms[token]), 5.0)
