"""The case model says whether the wiki would give a word a capital. It sees the text, but none of its case."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.learning.mlp import MLP, linear_mlp, load_mlp
from mentionary.reading.case_features import (
    CAPITAL_LOGIT,
    ENDS_NAME,
    FEATURES,
    IN_CONCEPT,
    IS_THERE,
    STARTS_NAME,
    WORD_FEATURES,
)
from mentionary.reading.kernels import case_loops
from mentionary.spotting.link_probability import WikiPhrases
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CASE, CASELESS, WORD


def usual_case(bias: float = 0) -> MLP:
    """Returns the model that gives each word the case that is usual for it, unless a name or a concept holds it."""
    weights = np.zeros(FEATURES, np.float32)
    weights[[IS_THERE, CAPITAL_LOGIT, STARTS_NAME, ENDS_NAME, IN_CONCEPT]] = bias, 1, 10, 10, -3
    return linear_mlp(weights)


CASE_MODEL = Artefact("train-mentions", lambda build: build.basis / "case.pack", load_mlp)


class CaseEvidence(NamedTuple):
    """What the wiki knows of each token, whatever its case."""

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


def case_evidence(base: Base, tokens: Tokens, known: WikiPhrases, documents: Array) -> CaseEvidence:
    """Returns the evidence of some tokens, each of which has the number of its document."""
    x = np.zeros((len(tokens.codes), WORD_FEATURES), np.float32)
    words = tokens.vocabulary.take(tokens.codes, axis=0)
    is_given_name = find_all(base[WORD_WEIGHTS].given_names, words[:, WORD] & 0xFFFFFFFF) >= 0
    case_loops.add_words(x, words[:, CASE], base[WORD_STATISTICS].of(words), is_given_name)
    rows = case_loops.add_phrases(x, tokens.gaps, *known)
    case_loops.add_other_uses(x, tokens.gaps, words[:, CASELESS], documents)
    return CaseEvidence(x, *rows)
