"""The phase `decide` chooses each mention's entity by the order of precedence, and says how sure that is."""

from collections.abc import Sequence
from functools import cached_property
from math import log

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.artefacts.artefact import Artefact
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.core.batch import ASKED, IN_AN_ADDRESS, KEPT, NOT_ASKED, UNKNOWN_NAME, Batch, BestCandidates
from mentionary.core.phase import Phase, columns
from mentionary.core.precedence import FIRST_OF_USERS
from mentionary.deciding.calibration import Calibration, adapted, choice_features
from mentionary.deciding.kernels import choice_loops, word_loops
from mentionary.deciding.kernels.mixing_loops import Mixer
from mentionary.entity_types.seeds import weekdays_of
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.probabilities import sigmoid
from mentionary.text.codes import WORD
from mentionary.text.plain.addresses import addresses_in, may_have_addresses
from mentionary.text.spans import overlap_any

# A word is rare from this idf on. In a small wiki, so is any that few articles have.
_RARE_IDF, _ARTICLES_OF_A_RARE_WORD = 5.5, 128


class Decide(Phase):
    """With no `calibration`, which is how the examples that fit one are made, probabilities stand as they are."""

    name = "decide"
    reads = columns(
        batch="known",
        tokens="plains origins offsets analysis terms",
        mentions="offsets documents spans characters roles is_name link_probabilities bound_probabilities forms "
        "alias_rows namesakes antecedents own_shares inherited inherited_probabilities",
        candidates="offsets entities sources probabilities answers is_pruned",
    )
    writes = columns(mentions="best scores is_linked dropped")

    def __init__(
        self, kb: KnowledgeBase, calibration: Artefact[Calibration] | None, adaptation: Sequence[float] | None = None
    ) -> None:
        self._kb, self._calibration, self._adaptation = kb, calibration, adaptation

    def run(self, batch: Batch) -> int:
        mentions = batch.mentions
        best = mentions.best = BestCandidates(*Mixer(mentions, batch.candidates).best_candidates())
        mentions.scores = self._scores(batch)
        mentions.is_linked = (best.answers >= 0) & (mentions.scores.round(4) >= batch.options.threshold)
        if batch.is_raw:
            mentions.dropped = word_loops.reasons_to_drop(batch, self._kb.words.idf, self._rare_idf, self._weekdays)
            if may_have_addresses(batch.tokens.analysis.text):
                mentions.dropped[_are_in_addresses(batch)] = IN_AN_ADDRESS
        else:
            reasons = np.where(mentions.is_linked, KEPT, UNKNOWN_NAME)
            mentions.dropped = np.where(mentions.roles == ASKED, reasons, NOT_ASKED)
        return len(best.answers)

    @cached_property
    def _rare_idf(self) -> float:
        articles = self._kb.base[HELD_OUT_RULE].articles if self._kb.has_wiki else 0
        return min(_RARE_IDF, log((1 + articles) / _ARTICLES_OF_A_RARE_WORD))

    @cached_property
    def _weekdays(self) -> Array:
        names = list(weekdays_of(self._kb.build.site.language))
        return np.unique(self._kb.analyzer.vocabulary_of(names)[:, WORD].astype(np.uint32))

    def _scores(self, batch: Batch) -> Array:
        best, is_pruned = batch.mentions.best, batch.candidates.is_pruned
        calibrator = self._calibration and self._kb.base[self._calibration].calibrator
        scores = sigmoid(calibrator.logits(choice_features(batch))) if calibrator else best.probabilities.copy()
        origins = choice_loops.settle_scores(scores, batch.mentions)
        if self._adaptation or is_pruned is not None:
            is_open = best.deciders[origins] < FIRST_OF_USERS
            if self._adaptation:
                scores[is_open] = adapted(scores[is_open], self._adaptation)
            if is_pruned is not None:  # a short form that follows its long one is not pruned
                scores[is_open & (origins == np.arange(len(origins))) & pick(is_pruned, best.candidates)] = 0
        return scores


def _are_in_addresses(batch: Batch) -> Array:
    pairs = zip(batch.tokens.origins.tolist(), batch.tokens.plains, strict=True)
    found = [origin + np.array(addresses_in(plain.text)) for origin, plain in pairs if may_have_addresses(plain.text)]
    return overlap_any(*batch.mentions.characters.T, *np.hstack([np.zeros((2, 0), np.int64), *found]))
