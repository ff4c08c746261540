"""This step names the words and the counts behind each choice."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mentionary.candidates.shortlists import passages
from mentionary.kb.entities import NIL_KEY
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.records import Explanation, Source
from mentionary.scoring import correction_model
from mentionary.scoring.coherence.vectors import word_vectors_of
from mentionary.scoring.mention_models.model_format import senses_of
from mentionary.scoring.mention_models.model_scores import MentionModels
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState
from mentionary.text.context_features import FIRST_WORD
from mentionary.text.word_weights import MIN_IDF

_WORDS_SHOWN = 6
_MIN_WEIGHT = 0.005

WeightedTokens = list[tuple[int, float]]  # tokens of a passage, each with how much it spoke for a candidate


class Witness(Protocol):
    """Something that went by the words of a context, and can tell which."""

    @property
    def source(self) -> Source | None:
        """The explanation's source where this witness has a say, or None to leave the source as it is."""

    def weights(self, state: LinkingState, passage: Passage, use: int, row: int) -> WeightedTokens | None:
        """Returns the words that spoke for a row of the known entities, or None if it has no say on that one."""


@dataclass(frozen=True)
class ModelWords:
    """The words that a mention's own model went by."""

    models: MentionModels
    source: Source | None = "model"

    def weights(self, state: LinkingState, passage: Passage, use: int, row: int) -> WeightedTokens | None:
        model, key = self.models.model_of(int(passage.phrases.mentions[use])), int(state.known.entities.keys[row])
        if not len(model) or key not in senses_of(model):
            return None
        return self.models.kinds[model.item(0)].word_weights(model, passage, use, key)


class ProfileWords:
    """The words that a context shares with an entity's profile."""

    source = None

    def weights(self, state: LinkingState, passage: Passage, use: int, row: int) -> WeightedTokens:
        profile, features = state.known.entities.profile(row), passage.context_features
        return [
            (features.tokens[word], features.values[word] * profile.get(features.terms[word], 0) / WEIGHT_SCALE)
            for word in range(features.offsets[use] + FIRST_WORD, features.offsets[use + 1])
        ]


@dataclass(frozen=True)
class Explain:
    """Explains the best candidate of each span that may become a link, if the options ask for that."""

    kb: KnowledgeBase
    witnesses: Sequence[Witness]

    def run(self, state: LinkingState) -> None:
        state.explanations = {}
        for passage in passages(state, self.kb.words) if state.options.explain else ():
            explainer = _PassageExplainer(self.kb, state, passage, self.witnesses)
            for use in np.flatnonzero(passage.spans < state.wanted).tolist():
                state.explanations[int(passage.spans[use])] = explainer.explain(use)


@dataclass
class _PassageExplainer:
    kb: KnowledgeBase
    state: LinkingState
    passage: Passage
    witnesses: Sequence[Witness]

    def explain(self, use: int) -> Explanation:
        (aliases, entities), span = self.state.known, int(self.passage.spans[use])
        mention, row = int(self.passage.phrases.mentions[use]), int(self.state.best.rows[span])
        key, title = (NIL_KEY, None) if row == NIL_ROW else (int(entities.keys[row]), sys.intern(entities.title(row)))
        links = total = 0
        if (alias_row := self.passage.alias_rows[use]) >= 0:
            own = aliases.sense_range(alias_row)
            links, total = (
                int(aliases.link_counts[own][aliases.senses[own] == key].sum()),
                int(aliases.link_counts[own].sum()),
            )
        examples = int(np.sum(self.state.overrides[mention].taught == key)) if mention in self.state.overrides else 0
        source, weights = self._decider(use, row, key)
        source = source or ("counts" if links or row == NIL_ROW else "examples" if examples else "name")
        scores = self.passage.candidate_scores[use]
        # Those of the other candidates are let go, since in a long text they outweigh the links.
        supporters, scores.supporters = (scores.supporters or {}).get(key, ()), None
        return Explanation(source, title, links, total, examples, self._strongest(weights), self._via(span), supporters)

    def _decider(self, use: int, row: int, key: int) -> tuple[Source | None, WeightedTokens]:
        """Returns what decided, unless that was the counts or a name, and the words that it went by."""
        scores = self.passage.candidate_scores[use]
        if scores.taught and scores.taught.get(row, 0) > 0.5 * scores.probabilities().get(row, 1):
            if scores.is_settled:
                return "examples" if scores.rule is None else "rule", []
            passage, vectors = self.passage, word_vectors_of(self.kb.base)
            correction = self.state.overrides[int(passage.phrases.mentions[use])].correction
            return "examples", correction_model.word_weights(
                correction, passage.contexts, passage.context_features, use, key, vectors
            )
        if scores.antecedent is not None:
            return "coreference", []
        if row in scores.listed:
            return "catalogue", ProfileWords().weights(self.state, self.passage, use, row)
        source, weights = None, []
        for witness in self.witnesses if row != NIL_ROW else ():
            if (more := witness.weights(self.state, self.passage, use, row)) is not None:
                source = source or witness.source
                weights += more
        return source, weights

    def _via(self, span: int) -> str | None:
        spans, read = self.state.spans, self.state.forms.spans
        if (antecedent := self.state.candidate_scores[span].antecedent) is not None:
            return self.state.text_of(spans, antecedent)
        is_cut = read.starts[span] != spans.starts[span] or read.ends[span] != spans.ends[span]
        return self.state.text_of(read, span) if is_cut else None

    def _strongest(self, weights: WeightedTokens) -> tuple[tuple[str, float], ...]:
        analysis, totals = self.state.analysis, defaultdict[str, float](float)
        terms, function_words = self.passage.contexts.terms, self.kb.build.site.facts.function_words
        for token, weight in weights:
            if token >= 0 and self.kb.words.idf_of(terms[token]) >= MIN_IDF:
                word = analysis.spellings[analysis.tokens.codes[self.passage.origin + token]]
                if word.lower() not in function_words or (word.isupper() and len(word) > 1):
                    totals[word] += float(weight)
        ranked = sorted(totals.items(), key=lambda pair: -pair[1])[:_WORDS_SHOWN]
        return tuple((word, round(weight, 3)) for word, weight in ranked if weight >= _MIN_WEIGHT)
