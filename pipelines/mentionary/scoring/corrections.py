"""These steps apply a user's examples: for certain in an example's own sentence, and by its words elsewhere."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array
from mentionary.scoring import correction_model
from mentionary.scoring.mention_models.model_format import senses_of
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState
from mentionary.text.context_features import ContextFeatures, read_context_features
from mentionary.text.contexts import Contexts
from mentionary.text.word_weights import WordWeights

# A sentence decides a use by itself if its words favour one of the wiki's senses by so much, in nats.
_CLEAR_LEAD = 2.0
# A smaller claim of the examples overturns nothing, so the sentence need not be asked.
_MIN_CLAIM = 0.1


class ApplyOwnSentences:
    """Settles each use that is in the very sentence of an example, whatever the rest of the text says."""

    def run(self, state: LinkingState) -> None:
        if not state.overrides:
            return
        tokens, spans = state.analysis.tokens, state.spans
        mentions = spans.phrases.mentions.tolist()
        rows = [span for span, mention in enumerate(mentions) if mention in state.overrides]
        sentences = correction_model.sentence_keys(
            Contexts(tokens.terms, tokens.gaps, spans.starts[rows], spans.ends[rows])
        )
        for span, sentence in zip(rows, sentences, strict=True):
            model = state.overrides[mentions[span]].correction_model
            if len(model) and (key := correction_model.taught_in(model, sentence)) is not None:
                state.candidate_scores[span].settle(state.known.entities.row_of(key), correction_model.CERTAINTY)


@dataclass(frozen=True)
class ApplyCorrections:
    """Records what the correction model of each taught mention claims of its other uses in the passage in hand."""

    words: WordWeights

    def run(self, state: LinkingState) -> None:
        if not state.overrides:
            return
        passage, features = state.passage, None
        for mention, uses in passage.by_mention():
            if mention not in state.overrides or not len(model := state.overrides[mention].correction_model):
                continue
            features = features or correction_model.adapt_features(passage.contexts, passage.context_features)
            answers = np.flatnonzero(senses_of(model) != correction_model.DEFERS)
            rows = state.known.entities.rows_of(senses_of(model)[answers]).tolist()
            # The examples are about the phrase itself, and say less about a longer one that holds it.
            weights = np.where(state.forms.is_cut[passage.spans[uses]], 0.5, 1.0)
            probabilities = self._probabilities(model, passage, features, uses)[:, answers] * weights[:, None]
            for use, values in zip(uses.tolist(), probabilities.tolist(), strict=True):
                if not (scores := passage.candidate_scores[use]).is_settled:
                    scores.taught = dict.fromkeys(rows, 0.0)
                    for row, probability in zip(rows, values, strict=True):
                        scores.taught[row] += probability

    def _probabilities(self, model: Array, passage: Passage, features: ContextFeatures, uses: Array) -> Array:
        """A use whose own sentence speaks clearly for the wiki goes by that alone, not by the sentences around it."""
        probabilities = correction_model.apply(model, features, uses)
        claims = probabilities[:, senses_of(model) != correction_model.DEFERS].sum(axis=1)
        if len(claimed := np.flatnonzero(claims >= _MIN_CLAIM)):
            contexts, phrases = passage.contexts.select(uses[claimed]).sentences_only(), passage.phrases
            own = read_context_features(
                contexts, phrases.forms[uses[claimed]], phrases.caseless[uses[claimed]], self.words.idf
            )
            own = correction_model.adapt_features(contexts, own)
            clear = np.flatnonzero(correction_model.wiki_lead(model, own, np.arange(len(claimed))) > _CLEAR_LEAD)
            probabilities[claimed[clear]] = correction_model.apply(model, own, clear)
        return probabilities
