"""Arabic and Hebrew write `and`, `in` and `to` as one word with the next, whose own first letter may look the same."""

import numpy as np

from mentionary.arrays import KEY_MASK, Array, lengths_of, offsets_of, run_starts, spread
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.codes import MULTIPLIER, SENTENCE, WORD

_LONGEST_PHRASE = 6


def past_prefixes(kb: KnowledgeBase, analysis: Analysis) -> Analysis:
    """Reads a word without its prefix where a longer known phrase then starts. Its span still covers the prefix.

    A word that the wiki uses more often than what is left of it is taken to have no prefix.
    """
    codes, gaps, vocabulary = tokens = analysis.tokens
    by_row = [kb.analyzer.normaliser.without_prefixes(spelling) for spelling in analysis.spellings]
    if not (rests := [rest for each in by_row for rest in each]):
        return analysis
    rows, bounds = kb.analyzer.vocabulary_of(rests), offsets_of([len(each) for each in by_row])
    places = np.repeat(np.arange(len(codes)), lengths_of(bounds)[codes])
    readings = spread(bounds[codes], bounds[codes + 1])

    words = vocabulary[codes, WORD]
    as_written = _known_lengths(kb, tokens, np.arange(len(codes)), words)
    reached = np.maximum.accumulate(np.append(0, np.arange(len(codes)) + as_written))
    lengths = _known_lengths(kb, tokens, places, rows[readings, WORD])
    is_common = kb.words.idf_of(rows[readings, WORD]) <= kb.words.idf_of(words[places])
    better = np.flatnonzero((lengths > as_written[places]) & (reached[places] <= places) & (is_common | (lengths > 1)))
    better = better[np.lexsort((-lengths[better], places[better]))]
    better = better[run_starts(places[better])]
    codes[places[better]] = len(vocabulary) + readings[better]
    return analysis._replace(
        tokens=Tokens(codes, gaps, np.concatenate([vocabulary, rows])), spellings=analysis.spellings + rests
    )


def _known_lengths(kb: KnowledgeBase, tokens: Tokens, starts: Array, first_words: Array) -> Array:
    """Returns the length of the longest known phrase at each start, if its first word were the one given."""
    words = np.append(tokens.vocabulary[tokens.codes, WORD], np.zeros(_LONGEST_PHRASE, np.int64))
    gaps = np.append(tokens.gaps, np.full(_LONGEST_PHRASE, SENTENCE))
    keys, lengths, goes_on = first_words, np.zeros(len(starts), np.int64), np.ones(len(starts), bool)
    for length in range(1, _LONGEST_PHRASE + 1):
        lengths[goes_on & kb.knows(keys)] = length
        goes_on &= gaps[starts + length] < SENTENCE
        keys = (keys * MULTIPLIER + words[starts + length]) & KEY_MASK
    return lengths
