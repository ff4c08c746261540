"""Arabic and Hebrew write `and`, `in` and `to` as one word with the next, whose own first letter may look the same."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import KEY_MASK, Array, lengths_of, offsets_of, run_starts, spread
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.analyzer import WORD, Tokens
from mentionary.text.tokenizer import SENTENCE

_LONGEST_PHRASE = 6


@dataclass(frozen=True)
class ReadPastPrefixes:
    """Reads a word without its prefix where a longer known phrase then starts. Its span still covers the prefix.

    A word that the wiki uses more often than what is left of it is taken to have no prefix.
    """

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        analysis, analyzer = state.analysis, self.kb.analyzer
        codes, gaps, vocabulary = tokens = analysis.tokens
        by_row = [analyzer.normaliser.without_prefixes(spelling) for spelling in analysis.spellings]
        if not (rests := [rest for each in by_row for rest in each]):
            return
        rows, bounds = analyzer.vocabulary_of(rests), offsets_of([len(each) for each in by_row])
        places = np.repeat(np.arange(len(codes)), lengths_of(bounds)[codes])
        readings = spread(bounds[codes], bounds[codes + 1])

        words = vocabulary[codes, WORD]
        as_written = self._known_lengths(tokens, np.arange(len(codes)), words)
        reached = np.maximum.accumulate(np.append(0, np.arange(len(codes)) + as_written))
        lengths = self._known_lengths(tokens, places, rows[readings, WORD])
        is_common = self.kb.words.idf_of(rows[readings, WORD]) <= self.kb.words.idf_of(words[places])
        better = np.flatnonzero(
            (lengths > as_written[places]) & (reached[places] <= places) & (is_common | (lengths > 1))
        )
        better = better[np.lexsort((-lengths[better], places[better]))]
        better = better[run_starts(places[better])]
        codes[places[better]] = len(vocabulary) + readings[better]
        state.analysis = state.as_written = analysis._replace(
            tokens=Tokens(codes, gaps, np.concatenate([vocabulary, rows])), spellings=analysis.spellings + rests
        )

    def _known_lengths(self, tokens: Tokens, starts: Array, first_words: Array) -> Array:
        """Returns the length of the longest known phrase at each start, if its first word were the one given."""
        words = np.append(tokens.vocabulary[tokens.codes, WORD], np.zeros(_LONGEST_PHRASE, np.int64))
        gaps = np.append(tokens.gaps, np.full(_LONGEST_PHRASE, SENTENCE))
        keys, lengths, goes_on = first_words, np.zeros(len(starts), np.int64), np.ones(len(starts), bool)
        for length in range(1, _LONGEST_PHRASE + 1):
            lengths[goes_on & self.kb.knows(keys)] = length
            goes_on &= gaps[starts + length] < SENTENCE
            keys = (keys * p.MULTIPLIER + words[starts + length]) & KEY_MASK
        return lengths
