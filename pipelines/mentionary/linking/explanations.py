"""The words and counts behind a choice."""

import numpy as np

from mentionary.arrays import Array, find
from mentionary.candidates.shortlists import Passage
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.linking.snapshot import Known, Snapshot
from mentionary.paper import learning_model
from mentionary.records import Explanation, Source
from mentionary.scoring import correction_model
from mentionary.scoring.mention_models import linear_model
from mentionary.steps.candidate_scores import NIL, Belief
from mentionary.tables import items_of, string_at
from mentionary.text.analyzer import Analysis
from mentionary.text.context_features import FIRST_WORD, LEFT, Cues

_WORDS_SHOWN = 6
_MIN_WEIGHT = 0.005


class Explainer:
    """For the spans of one passage."""

    def __init__(self, snapshot: Snapshot, known: Known, analysis: Analysis, passage: Passage) -> None:
        self._snapshot, self._known, self._analysis, self._passage = snapshot, known, analysis, passage
        self._lesson_cues: Cues | None = None

    def explain(self, use: int, belief: Belief, via: str | None, reads_words: bool) -> Explanation:
        known, mention, chances = self._known, int(self._passage.phrases.mentions[use]), belief.chances()
        best = max(chances, key=chances.__getitem__, default=NIL)
        key = correction_model.NIL if best == NIL else int(known.entities["key"][best])
        links = total = 0
        if (entry := find(known.entries["key"], mention)) >= 0:
            counts = items_of(known.entries, "senses.links", entry)
            links, total = int(counts[items_of(known.entries, "senses", entry) == key].sum()), int(counts.sum())
        examples = int(np.sum(known.overrides[mention].taught == key)) if mention in known.overrides else 0

        source: Source = "counts" if links or best == NIL else "examples" if examples else "name"
        weights: list[tuple[int, float]] = []
        if belief.taught and belief.taught.get(best, 0) > 0.5 * chances.get(best, 1):
            self._lesson_cues = self._lesson_cues or correction_model.adapt_cues(
                self._passage.contexts, self._passage.cues
            )
            source, weights = (
                "examples",
                _linear_weights(known.overrides[mention].lesson, self._lesson_cues, use, key, FIRST_WORD),
            )
        elif belief.antecedent is not None:
            source = "coreference"
        elif best != NIL and reads_words:
            model = self._snapshot.model(mention)
            if len(model) and key in linear_model.senses_of(model):
                source, weights = "model", self._model_weights(model, use, key)
            if self._snapshot.build.recipe.preset != "paper":
                weights += self._profile_weights(use, best)
        title = None if best == NIL else string_at(known.entities, "title", best)
        supporters = (belief.supporters or {}).get(key, ())
        return Explanation(source, title, links, total, examples, self._strongest(weights), via, supporters)

    def _model_weights(self, model: Array, use: int, key: int) -> list[tuple[int, float]]:
        if model[0] == linear_model.PAPER:
            return learning_model.word_weights(model, self._passage.contexts.select(slice(use, use + 1)), key)
        return _linear_weights(model, self._passage.cues, use, key, LEFT)

    def _profile_weights(self, use: int, entity: int) -> list[tuple[int, float]]:
        terms, weights = (
            items_of(self._known.entities, name, entity).tolist() for name in ("profile", "profile.weight")
        )
        profile, cues = dict(zip(terms, weights, strict=True)), self._passage.cues
        return [
            (cues.tokens[cue], cues.values[cue] * profile.get(cues.terms[cue], 0) / WEIGHT_SCALE)
            for cue in range(cues.offsets[use] + FIRST_WORD, cues.offsets[use + 1])
        ]

    def _strongest(self, weights: list[tuple[int, float]]) -> tuple[tuple[str, float], ...]:
        totals: dict[str, float] = {}
        for token, weight in weights:
            if token >= 0:
                word = self._analysis.spellings[self._analysis.tokens.codes[self._passage.origin + token]]
                totals[word] = totals.get(word, 0) + float(weight)
        ranked = sorted(totals.items(), key=lambda pair: -pair[1])[:_WORDS_SHOWN]
        return tuple((word, round(weight, 3)) for word, weight in ranked if weight >= _MIN_WEIGHT)


def _linear_weights(model: Array, cues: Cues, use: int, key: int, first_kind: int) -> list[tuple[int, float]]:
    """What each cue adds to a sense's lead over its closest rival."""
    senses, scores = linear_model.senses_of(model), linear_model.score(model, cues, cues.values, np.array([use]))[0]
    own, rival = np.where(senses == key, scores, -np.inf).argmax(), np.where(senses != key, scores, -np.inf).argmax()
    first, end = cues.offsets[use] + first_kind, cues.offsets[use + 1]
    # A use with no cue gives the biases; then a use for each cue alone.
    alone = cues._replace(offsets=np.append(first, np.arange(first, end + 1)))
    logits = linear_model.score(model, alone, cues.values, np.arange(end - first + 1))
    leads = logits[:, own] - (logits[:, rival] if rival != own else 0)
    return list(zip(cues.tokens[first:end].tolist(), (leads[1:] - leads[0]).tolist(), strict=True))
