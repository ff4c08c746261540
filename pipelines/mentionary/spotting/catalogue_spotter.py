"""With no wiki, the mentions of a raw text are the catalogue's names, defined abbreviations, and runs of capitals."""

from functools import cached_property

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting import link_probability
from mentionary.spotting.lexicon import Lexicon, catalogue_lexicon, taught_lexicon
from mentionary.steps.mentions import Spotted
from mentionary.text import phrases as p
from mentionary.text.abbreviations import defined_abbreviations
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, Analysis
from mentionary.text.spans import Spans, capitalised_runs, overlap_any, token_spans
from mentionary.text.tokenizer import SENTENCE
from mentionary.text.word_weights import MIN_IDF

_FLOOR = int(link_probability.to_byte(0.5))


class CatalogueSpotter:
    """Finds the mentions of raw text in a release that has a catalogue alone."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def spot(self, analysis: Analysis, wants_names: bool) -> Spotted:
        """Returns mentions that do not overlap, in order."""
        tokens = analysis.tokens
        starts, ends, _ = link_probability.spot(tokens, *self._lexicons, _FLOOR)
        for more_starts, more_ends in self._abbreviations(analysis), self._runs(analysis):
            order = np.argsort(starts)
            is_free = ~overlap_any(more_starts, more_ends, starts[order], ends[order])
            starts, ends = np.append(starts, more_starts[is_free]), np.append(ends, more_ends[is_free])
        # Whatever a user has listed is wanted, in lower case too.
        return Spotted.for_certain(token_spans(tokens, starts, ends)).select(np.argsort(starts))

    def known_phrases(self, analysis: Analysis) -> Spans:
        """Returns the leftmost, longest names."""
        return token_spans(analysis.tokens, *link_probability.spot(analysis.tokens, *self._lexicons, _FLOOR)[:2])

    @cached_property
    def taught(self) -> Lexicon:
        """These are the phrases of the user's examples."""
        return taught_lexicon(self._kb.overrides)

    @cached_property
    def _lexicons(self) -> tuple[Lexicon, Lexicon]:
        return catalogue_lexicon(self._kb.catalogue) if self._kb.catalogue else self.taught, self.taught

    def _abbreviations(self, analysis: Analysis) -> tuple[Array, Array]:
        defined = defined_abbreviations(analysis.text)
        starts = np.flatnonzero(np.array([each in defined for each in analysis.spellings], bool)[analysis.tokens.codes])
        return starts, starts + 1

    def _runs(self, analysis: Analysis) -> tuple[Array, Array]:
        tokens = analysis.tokens
        is_capitalised = np.isin(tokens.cases, (CAPITALISED, ALL_CAPITALS))
        starts, ends = capitalised_runs(tokens, is_capitalised & (self._kb.words.idf_of(tokens.terms) >= MIN_IDF))
        is_name = ((ends - starts > 1) | (tokens.gaps[starts] < SENTENCE)) & (ends - starts <= p.MAX_MENTION_WORDS)
        is_name &= analysis.ends[ends - 1] - analysis.starts[starts] > 1
        return starts[is_name], ends[is_name]
