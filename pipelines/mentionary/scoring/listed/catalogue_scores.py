"""These steps give a catalogue's candidates their share of each span's probability."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, owners
from mentionary.candidates.name_matching import IS_EXACT
from mentionary.kb.catalogue.catalogue_layer import MAX_NAMESAKES, Catalogue
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.probabilities import softmax_or_none
from mentionary.scoring.listed.catalogue_ranker import RankedMatches, rank_matches
from mentionary.scoring.listed.contest import claims_against_wiki
from mentionary.steps.state import LinkingState

# Beside a wiki or in raw text, a phrase that is only like a name has many more things that it could be.
_OPEN_HANDICAP = 3.0
_MIN_PROBABILITY = 1e-3


@dataclass(frozen=True)
class ScoreCatalogue:
    """Ranks the catalogue's candidates. Where the wiki knows the phrase too, they have to win it from the wiki's."""

    kb: KnowledgeBase
    catalogue: Catalogue

    def run(self, state: LinkingState) -> None:
        if not (matches := state.name_matches):
            return
        ranked = rank_matches(self.catalogue, state, matches)
        spans, keys = owners(ranked.offsets), self.catalogue.entities.keys[ranked.rows]
        if self.kb.build.is_blank:
            is_doubtful = (ranked.features[:, IS_EXACT] == 0) & (state.spotted is not None)
            probabilities = softmax_or_none(ranked.logits - _OPEN_HANDICAP * is_doubtful, ranked.offsets)
            floors = _MIN_PROBABILITY * np.bincount(spans, probabilities)[spans]  # so a span keeps its best candidate
        else:
            probabilities = self._beside_wiki(state, ranked, spans, keys)
            floors = np.full(len(spans), _MIN_PROBABILITY)
        kept = probabilities >= floors
        _share_out(state, spans[kept], keys[kept], probabilities[kept])
        for span in np.flatnonzero(matches.is_spelt_out).tolist():
            # What the text says of its own abbreviation outranks examples from other texts.
            if (scores := state.candidate_scores[span]).listed and not scores.is_settled:
                scores.taught = None

    def _beside_wiki(self, state: LinkingState, ranked: RankedMatches, spans: Array, keys: Array) -> Array:
        is_exact = ranked.features[:, IS_EXACT] > 0
        is_known = (self.kb.wiki.aliases.rows_of(state.forms.spans.phrases.mentions) >= 0) & ~state.forms.is_cut
        logits = np.where(is_exact, ranked.logits, np.where(is_known[spans], -np.inf, ranked.logits - _OPEN_HANDICAP))
        probabilities = softmax_or_none(logits, ranked.offsets)
        if len(contested := np.flatnonzero(is_exact & is_known[spans])):
            probabilities[contested] *= claims_against_wiki(
                self.kb, state, spans[contested], keys[contested], ranked.features[contested]
            )
        return probabilities


@dataclass(frozen=True)
class CountPopularity:
    """Scores the entities that have a mention as a name by their popularity, unless the wiki has that mention."""

    kb: KnowledgeBase
    catalogue: Catalogue

    def run(self, state: LinkingState) -> None:
        mentions, names = state.forms.spans.phrases.mentions, self.catalogue.names
        spans, found = names.spelling(np.where(self.kb.wiki.aliases.rows_of(mentions) < 0, mentions, -1), MAX_NAMESAKES)
        spans, rows = np.divmod(np.unique(spans << 32 | names.entities[found]), 1 << 32)
        weights = 1 + self.catalogue.popularity[rows]
        _share_out(state, spans, self.catalogue.entities.keys[rows], weights / np.bincount(spans, weights)[spans])


def _share_out(state: LinkingState, spans: Array, keys: Array, probabilities: Array) -> None:
    """The wiki's candidates keep their odds, within what the catalogue's leave."""
    claims, columns = dict[int, dict[int, float]](), (spans, state.known.entities.rows_of(keys), probabilities)
    for span, row, probability in zip(*(column.tolist() for column in columns), strict=True):
        claims.setdefault(span, {})[row] = probability
    for span, own in claims.items():
        scores, rest = state.candidate_scores[span], max(0, 1 - sum(own.values()))
        mixed = {row: rest * probability for row, probability in scores.wiki.items()}
        scores.listed = {row for row, probability in own.items() if probability > mixed.get(row, 0)}
        scores.wiki = mixed | {row: probability + mixed.get(row, 0) for row, probability in own.items()}
