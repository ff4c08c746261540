"""The case model says whether the wiki would give a word a capital. It sees the text, but none of its case."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES
from mentionary.learning.mlp import MLP, linear_mlp, load_mlp
from mentionary.spotting import word_statistics as w
from mentionary.spotting.kernels import case_loops
from mentionary.spotting.lexicon import wiki_lexicon
from mentionary.spotting.link_probability import matches
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.analyzer import CASE, CASELESS, WORD, Tokens
from mentionary.text.term_tables import number_terms

# fmt: off
# These hold for the word and for each adjacent neighbour. A name is a known phrase of several words that mostly has
# capitals, and a concept one that mostly has none. Each counts by its link probability.
(
    IS_THERE, CAPITAL_LOGIT, IS_GIVEN_NAME, IS_SURNAME, HAS_NO_CASE,
    STARTS_NAME, IN_NAME, ENDS_NAME, IN_CONCEPT, NAME_LENGTH, NAME_ARTICLES,
    AS_CAPITAL, AS_LOWER, AS_SHOUTED, ARTICLES,
    # The most that any use of the word in the text has.
    EVER_STARTS_NAME, EVER_ENDS_NAME, EVER_AFTER_GIVEN_NAME, EVER_BEFORE_NAME, USES,
    FIRST_STATISTIC,
) = range(21)
# fmt: on
_WORD_FEATURES = FIRST_STATISTIC + w.SEEN + 1
FEATURES = 3 * _WORD_FEATURES  # the word's own come first, so `IS_THERE` is the bias


def usual_case(bias: float = 0) -> MLP:
    """Returns the model that gives each word the case that is usual for it, unless a name or a concept holds it."""
    weights = np.zeros(FEATURES, np.float32)
    weights[[IS_THERE, CAPITAL_LOGIT, STARTS_NAME, ENDS_NAME, IN_CONCEPT]] = bias, 1, 10, 10, -3
    return linear_mlp(weights)


CASE_MODEL = Artefact("train-mentions", lambda build: build.basis / "case.pack", load_mlp)


class CaseEvidence(NamedTuple):
    """This is what the wiki knows of each token, whatever its case."""

    by_word: Array  # (tokens, features of one word)
    word_rows: Array  # of the alias table, or -1
    name_rows: Array  # of the likeliest name that holds the token, or -1

    def features(self, gaps: Array, places: Array) -> Array:
        """Returns an array of (places, FEATURES)."""
        return case_loops.with_neighbours(self.by_word, gaps, places)

    def have_capitals(self, model: MLP, gaps: Array, places: Array) -> Array:
        """Marks the places that a model gives a capital.

        An ordinary word beside a name gets none unless that is sure, or `paris tomorrow` would be an unknown name.
        """
        x = self.features(gaps, places)
        return case_loops.have_capitals(x, model.logits(x))


def case_evidence(base: Base, tokens: Tokens) -> CaseEvidence:
    """Returns the evidence of a text's tokens."""
    (codes, gaps, vocabulary), lexicon = tokens, wiki_lexicon(base)
    x = np.zeros((len(codes), _WORD_FEATURES), np.float32)
    is_given_name = find_all(base[WORD_WEIGHTS].given_names, vocabulary[:, WORD] & 0xFFFFFFFF) >= 0
    case_loops.add_words(x, codes, vocabulary[:, CASE], base[WORD_STATISTICS].of(vocabulary), is_given_name)
    known = matches(tokens, 0, len(codes), lexicon.keys, lexicon.reach)
    rows = case_loops.add_phrases(x, gaps, *known, lexicon, base[ALIASES])
    words, distinct = number_terms(vocabulary[:, CASELESS].astype(np.uint32))
    case_loops.add_other_uses(x, gaps, words[codes], len(distinct))
    return CaseEvidence(x, *rows)
