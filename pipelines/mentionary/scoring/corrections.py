"""These steps apply a user's examples: for certain in an example's own sentence, and by its words elsewhere."""

from dataclasses import dataclass

import numpy as np

from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.overrides import Overrides
from mentionary.scoring import correction_model
from mentionary.scoring.coherence.vectors import word_vectors_of
from mentionary.scoring.mention_models.model_format import senses_of
from mentionary.spotting import link_probability
from mentionary.spotting.spotter import TAUGHT_PROBABILITY, MentionFinder
from mentionary.steps.mentions import Spotted
from mentionary.steps.state import LinkingState
from mentionary.text.contexts import Contexts
from mentionary.text.spans import enclosing_rows, token_spans


class SpotOwnSentences:
    """Spots an example's words in its own sentence even inside a longer mention, whose bounds it thus corrects."""

    def __init__(self, overrides: Overrides, spotter: MentionFinder) -> None:
        self._overrides, self._spotter = overrides, spotter

    def run(self, state: LinkingState) -> None:
        if not state.spotted:
            return
        tokens, taught = state.as_written.tokens, self._spotter.taught
        starts, ends, _ = link_probability.spot(tokens, taught, taught, TAUGHT_PROBABILITY)
        is_inside = enclosing_rows(starts, ends, *state.spans[:2]) >= 0
        if is_inside.any():
            spans = token_spans(state.analysis.tokens, starts[is_inside], ends[is_inside])
            sentences = correction_model.sentence_keys(Contexts(tokens.terms, tokens.gaps, spans.starts, spans.ends))
            is_own = list(map(self._is_taught_in, spans.phrases.mentions.tolist(), sentences))
            state.spot_also(Spotted.for_certain(spans.select(np.array(is_own))), cuts_names=True)

    def _is_taught_in(self, mention: int, sentence: int) -> bool:
        if not ((override := self._overrides.get(mention)) and len(override.correction.model)):
            return False
        return correction_model.taught_in(override.correction.model, sentence) not in (None, NIL_KEY)


class ApplyOwnSentences:
    """Settles each use that is in the very sentence of an example, whatever the rest of the text says."""

    def run(self, state: LinkingState) -> None:
        if not state.overrides:
            return
        tokens, spans = state.as_written.tokens, state.spans
        mentions = spans.phrases.mentions.tolist()
        rows = [span for span, mention in enumerate(mentions) if mention in state.overrides]
        sentences = correction_model.sentence_keys(
            Contexts(tokens.terms, tokens.gaps, spans.starts[rows], spans.ends[rows])
        )
        for span, sentence in zip(rows, sentences, strict=True):
            model = state.overrides[mentions[span]].correction.model
            if len(model) and (key := correction_model.taught_in(model, sentence)) is not None:
                state.candidate_scores[span].settle(state.known.entities.row_of(key), correction_model.CERTAINTY)


@dataclass(frozen=True)
class ApplyCorrections:
    """Records what the correction model of each taught mention claims of its other uses in the passage in hand."""

    base: Base

    def run(self, state: LinkingState) -> None:
        passage = state.passage
        for mention, uses in passage.by_mention() if state.overrides else ():
            if mention not in state.overrides or not len((correction := state.overrides[mention].correction).model):
                continue
            answers = np.flatnonzero(senses_of(correction.model) != correction_model.DEFERS)
            rows = state.known.entities.rows_of(senses_of(correction.model)[answers]).tolist()
            written = state.forms.spans.select(passage.spans[uses])
            if state.analysis is not state.as_written:
                written = token_spans(state.as_written.tokens, written.starts, written.ends)
            probabilities = correction_model.apply(
                correction,
                passage.contexts.select(uses),
                written.phrases.forms,
                written.phrases.caseless,
                self.base[WORD_WEIGHTS],
                word_vectors_of(self.base),
            )[:, answers]
            # The examples are about the phrase itself, and say less about a longer one that holds it.
            probabilities[state.forms.is_cut[passage.spans[uses]]] /= 2
            for use, values in zip(uses.tolist(), probabilities.tolist(), strict=True):
                if not (scores := passage.candidate_scores[use]).is_settled:
                    scores.taught = dict.fromkeys(rows, 0.0)
                    for row, probability in zip(rows, values, strict=True):
                        scores.taught[row] += probability
