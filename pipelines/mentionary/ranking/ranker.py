"""The ranker is one MLP that all mentions share. It turns a candidate's features into its probability of being right.

The probabilities of a use's candidates add up to less than one. The rest is the probability that none is right.
"""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.artefact import Artefact
from mentionary.core.passages import Passages
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.mlp import MLP, linear_mlp, load_mlp
from mentionary.learning.probabilities import softmax_or_none
from mentionary.ranking import ranker_features as f
from mentionary.ranking.kernels import ranker_loops

# The weights of a wiki too small to hold articles out. Fitting starts from them, and is pulled back to them.
_BUILT_IN = {
    f.BIAS: 0.5, f.MODEL_LOG: 1.0, f.ARTICLES: 0.3, f.FORM_SHARE: 0.2, f.IS_TITLE: 0.5, f.IS_REDIRECT: 0.5,
    f.SAME_SPELLING: 0.5, f.IS_SURNAME: -0.5, f.OTHER_WORDS_NEAR: 1.5, f.OTHER_WORDS_IN_TEXT: 1.0, f.NEAR_COSINE: 3.0,
    f.NEAR_GAP: 3.0, f.TEXT_GAP: 3.0, f.CUT_LEFT: -1.0, f.CUT_RIGHT: -1.0, f.CUT_IDF: -2.0,
    f.ONLY_SIMILAR: -6.0, f.WHOLE_PHRASE: 2.0, f.TITLE_SHARE: 2.5,
}  # fmt: skip

RANKER = Artefact("train-mentions", lambda build: build.models / "ranker.pack", load_mlp)


@dataclass(frozen=True)
class Ranker:
    """A scorer of the wiki's candidates, once the mentions' models have scored them."""

    kb: KnowledgeBase

    def __call__(self, passages: Passages) -> None:
        if len(passages.shortlist.keys):
            logits = self.kb.base[RANKER].logits(features_of(passages))
            passages.probabilities = softmax_or_none(logits, passages.shortlist.offsets)


def features_of(passages: Passages) -> Array:
    """Returns an array of (shortlist rows, FEATURES), for passages that have their `model_probabilities`."""
    (aliases, entities), x = passages.batch.known, np.zeros((len(passages.shortlist.keys), f.FEATURES), np.float32)
    ranker_loops.add_similarity(x, passages, passages.batch.mentions.forms)
    ranker_loops.add_counts(x, passages, aliases)
    ranker_loops.add_entities(x, passages, entities)
    ranker_loops.WordBag(passages, entities).add_fits(x, passages)
    return x


def built_in_ranker() -> MLP:
    """Returns the ranker that a wiki has before any fitting."""
    direct = np.zeros(f.FEATURES, np.float32)
    direct[list(_BUILT_IN)] = list(_BUILT_IN.values())
    return linear_mlp(direct)
