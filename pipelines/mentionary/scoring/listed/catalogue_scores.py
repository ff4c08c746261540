"""These steps give a catalogue's candidates their share of each span's probability."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, highest_in_groups, offsets_of, owners, spread
from mentionary.candidates.name_matching import IS_EXACT
from mentionary.candidates.shortlists import candidates_a_span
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
        for ranked in rank_matches(self.catalogue, state, matches):
            self._score(state, ranked)
        for span in np.flatnonzero(matches.is_spelt_out).tolist():
            # What the text says of its own abbreviation outranks examples from other texts.
            if (scores := state.candidate_scores[span]).listed and not scores.is_settled:
                scores.taught = None

    def _score(self, state: LinkingState, ranked: RankedMatches) -> None:
        places, keys = owners(ranked.offsets), self.catalogue.entities.keys[ranked.rows]
        spans, is_exact = ranked.first + places, ranked.features[:, IS_EXACT] > 0
        is_blank, forms = self.kb.build.is_blank, state.forms
        is_known = (self.kb.wiki.aliases.rows_of(forms.spans.phrases.mentions[spans]) >= 0) & ~forms.is_cut[spans]
        handicaps = np.where(is_known, np.inf, _OPEN_HANDICAP * (not is_blank or state.spotted is not None))
        probabilities = softmax_or_none(ranked.logits - np.where(is_exact, 0, handicaps), ranked.offsets)
        kept = highest_in_groups(places, probabilities, candidates_a_span(state))
        if len(contested := np.flatnonzero(kept & is_exact & is_known)):
            probabilities[contested] *= claims_against_wiki(
                self.kb, state, spans[contested], keys[contested], ranked.features[contested]
            )
        # With no wiki, a span keeps its best candidate.
        kept &= probabilities >= _MIN_PROBABILITY * (np.bincount(places, probabilities)[places] if is_blank else 1)
        _share_out(state, spans[kept], keys[kept], probabilities[kept])


@dataclass(frozen=True)
class CountPopularity:
    """Scores the entities that have a mention as a name by their popularity, unless the wiki has that mention."""

    kb: KnowledgeBase
    catalogue: Catalogue

    def run(self, state: LinkingState) -> None:
        mentions, numbers = np.unique(state.forms.spans.phrases.mentions, return_inverse=True)
        names, mentions = self.catalogue.names, np.where(self.kb.wiki.aliases.rows_of(mentions) < 0, mentions, -1)
        named, found = names.spelling(mentions, MAX_NAMESAKES)
        named, rows = np.divmod(np.unique(named << 32 | names.entities[found]), 1 << 32)
        weights = 1 + self.catalogue.popularity[rows]
        shares, kept = (
            weights / np.bincount(named, weights)[named],
            highest_in_groups(named, weights, candidates_a_span(state)),
        )
        offsets = offsets_of(np.bincount(named[kept], minlength=len(mentions)))
        firsts, ends = offsets[numbers], offsets[numbers + 1]
        pairs = np.flatnonzero(kept)[spread(firsts, ends)]
        _share_out(state, owners(offsets_of(ends - firsts)), self.catalogue.entities.keys[rows[pairs]], shares[pairs])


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
