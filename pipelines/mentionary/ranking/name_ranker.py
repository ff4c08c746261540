"""One linear model ranks the candidates of all catalogues, by their names, their popularity and the passage."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, pick, spread, sum_runs
from mentionary.core.passages import Claims, Passages
from mentionary.core.precedence import CATALOGUE
from mentionary.kb.catalogue import name_features as n
from mentionary.kb.catalogue.catalogue_layer import MAX_NAMESAKES
from mentionary.kb.catalogue.name_index import NameMatches
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.mlp import linear_mlp
from mentionary.learning.probabilities import sigmoid, softmax_or_none
from mentionary.ranking.appositions import are_beside_their_descriptions
from mentionary.ranking.kernels import match_loops
from mentionary.ranking.prior import logits_of_being_names
from mentionary.ranking.shared_names import shares_against_wiki
from mentionary.text.languages.frequencies import zipf_in

_UNLIKE_AND_LIKE = 0.25, 0.5  # cosines
# Beside a wiki or in raw text, a phrase that is only like a name has many more things that it could be.
_OPEN_HANDICAP = 3.0
# With no wiki, a user gives a span because it is likely a row's. So is a name with some words joined to it.
_GIVEN_BONUS, _HELD_BONUS = 1.4, 2.0
# In raw text it loses more in a large table, and where it is a long form. Nor does popularity help it.
# So it does for the phrase's other words, and on the Zipf scale for a phrase of common words: `Mr Brown`, `Texas`.
_OTHER_WORDS, _EACH_COMMONNESS, _RARE_WORD = 3.0, 4.0, 3.8
_EACH_OBSCURITY, _AS_A_LONG_FORM, _EACH_PROMINENCE = 3.0, 3.0, 6.0
# What the rest of the text adds to the logit that a spotted phrase is meant as a candidate's name.
_BORNE_OUT = {n.BESIDE: 4.0, n.DESCRIBED_NEAR: 2.0, n.LIKE_OTHERS: 0.5, n.KIN: 1.0, n.NAMED_ELSEWHERE: 1.0}
_MIN_PROBABILITY = 1e-3
_ROWS_AT_ONCE = 1 << 16  # a long text of namesakes has millions
# The weight of each feature, in their order: alone, and with an encoder. `benchmarks/catalogue_weights.py` fits them.
_WEIGHTS = {
    "spelling": (4.6, 1.5),
    "is exact": (1.2, 1.0),
    "is spelt so": (0.2, -0.2),
    "query share": (-2.0, -4.3),
    "name share": (1.6, 2.0),
    "same words": (2.4, 3.1),
    "is main": (0.9, 0.9),
    "is loose": (-1.2, -1.2),
    "meaning": (0.0, 7.6),
    "support": (0.7, 0.7),
    "covered share": (2.3, 2.9),
    "examples": (1.3, 1.1),
    "popularity": (6.0, 6.0),
    "described near": (2.0, 2.0),
    "described in text": (1.5, 1.5),
    "beside": (3.0, 3.0),
    "named elsewhere": (0.4, 0.3),
    "like others": (2.5, 2.5),
    "kin": (6.0, 6.0),
    "bias": (-8.0, -10.3),
}
FEATURE_NAMES, WEIGHTS = tuple(_WEIGHTS), np.array(list(_WEIGHTS.values()), np.float32).T.copy()


class RankedMatches(NamedTuple):
    """The catalogue's candidates of some passages. Use i has the rows `offsets[i]:offsets[i + 1]`."""

    offsets: Array
    keys: Array
    features: Array
    logits: Array  # beside 0 for none of them


@dataclass(frozen=True)
class NameRanker:
    """A scorer of the catalogue's candidates. Where the wiki knows a phrase too, they have to win it."""

    kb: KnowledgeBase

    def __call__(self, passages: Passages) -> None:
        if not (matches := passages.batch.matches):
            return
        offsets, keys, x, logits = rank_matches(passages, matches)
        uses, is_exact, has_wiki = owners(offsets), x[:, n.IS_EXACT] > 0, self.kb.has_wiki
        is_shared = (
            self.kb.wiki_knows(passages.phrases.mentions) & ~passages.batch.mentions.forms.is_cut[passages.mentions]
        )[uses]
        handicaps = np.full(len(keys), 0 if has_wiki or passages.batch.is_raw else -_GIVEN_BONUS, np.float32)
        handicaps[~is_exact & is_shared] = np.inf
        if (has_wiki or passages.batch.is_raw) and len(rows := (~is_exact & ~is_shared).nonzero()[0]):
            handicaps[rows] = self._handicaps(passages, uses[rows], keys[rows], x[rows])
        probabilities = softmax_or_none(logits - handicaps, offsets)
        if len(rows := (is_shared & (probabilities >= _MIN_PROBABILITY)).nonzero()[0]):
            probabilities[rows] *= shares_against_wiki(self.kb, passages, uses[rows], keys[rows], x[rows])
        support = sum(weight * x[:, feature] for feature, weight in _BORNE_OUT.items())
        del x, logits
        probabilities *= sigmoid(logits_of_being_names(passages)[uses] + support)
        # With no wiki, a use keeps its best candidate.
        is_kept = probabilities >= _MIN_PROBABILITY * (1 if has_wiki else np.bincount(uses, probabilities)[uses])
        passages.claims.append(Claims(CATALOGUE, uses[is_kept], keys[is_kept], probabilities[is_kept]))

    def _handicaps(self, passages: Passages, uses: Array, keys: Array, x: Array) -> Array | float:
        """Returns what some candidates' logits lose, whose names are only like their phrases."""
        batch, catalogue = passages.batch, self.kb.catalogue
        if not (batch.name_uses and catalogue):
            return _OPEN_HANDICAP
        rows, is_defined = catalogue.entities.rows_of(keys), batch.mentions.is_spelt_out[passages.mentions]
        handicaps = _OPEN_HANDICAP + _EACH_OBSCURITY * catalogue.obscurity(rows) + _AS_A_LONG_FORM * is_defined[uses]
        handicaps += _EACH_PROMINENCE * np.maximum(0, x[:, n.PROMINENCE]) + _OTHER_WORDS * (1 - x[:, n.QUERY_SHARE])
        handicaps += (
            _EACH_COMMONNESS * np.maximum(0, self._rarest_words(passages) - _RARE_WORD)[uses] * ~is_defined[uses]
        )
        # The name that a longer range holds, or that an acronym is.
        held = pick(batch.name_uses.mentions, batch.name_uses.rows_at(*passages.contexts[2:]))
        places, named = catalogue.names.spelling(held, MAX_NAMESAKES)
        is_held = np.isin(uses << 32 | rows, places << 32 | catalogue.names.entities[named])
        handicaps[((held != 0) & ~is_defined)[uses]] = 0
        handicaps[is_held] = -_HELD_BONUS * ~is_defined[uses[is_held]]
        return handicaps

    def _rarest_words(self, passages: Passages) -> Array:
        """Returns how common each use's rarest word is."""
        analysis, (_, _, starts, ends) = passages.batch.tokens.analysis, passages.contexts
        zipf, offsets = zipf_in(self.kb.build.site.language), offsets_of(ends - starts)
        zipfs = [zipf(analysis.spellings[code]) for code in analysis.tokens.codes[spread(starts, ends)].tolist()]
        return np.minimum.reduceat([*zipfs, np.inf], offsets[:-1])


def may_claim(matches: NameMatches) -> Array:
    """Marks the queries for which, beside a wiki, some context could make a match count. None of them is a name."""
    x = np.zeros((len(matches.rows), n.FEATURES), np.float32)
    x[:, : n.PROMINENCE], x[:, n.BIAS] = matches.features[:, : n.PROMINENCE], 1
    # Where a name is unlike the phrase, the context counts for nothing.
    highest = sigmoid(x @ WEIGHTS[int(matches.has_meaning)] - _OPEN_HANDICAP)
    is_possible = (_likeness(x)[:, 0] > 0) | (highest >= 0.99 * _MIN_PROBABILITY)
    return sum_runs(is_possible, matches.offsets) > 0


def _likeness(x: Array) -> Array:
    return np.interp(x[:, [n.SPELLING, n.MEANING, n.IS_EXACT]].max(axis=1), _UNLIKE_AND_LIKE, (0, 1))[:, None]


def rank_matches(passages: Passages, matches: NameMatches) -> RankedMatches:
    """A first round tells the second what each passage is about."""
    queries, model = passages.batch.mentions.queries[passages.mentions], linear_mlp(WEIGHTS[int(matches.has_meaning)])
    firsts, ends = pick(matches.offsets, queries), pick(matches.offsets[1:], queries)
    places, offsets = spread(firsts, ends), offsets_of(ends - firsts)
    rows, x = matches.rows[places], np.zeros((len(places), n.FEATURES), np.float32)
    x[:, n.BIAS] = 1
    for first in range(0, len(places), _ROWS_AT_ONCE):
        own = slice(first, first + _ROWS_AT_ONCE)
        x[own, : n.NAME_FEATURES] = matches.features[places[own]]
    if len(matches.entities.profile_terms):
        match_loops.add_descriptions(x, offsets, rows, matches.entities, passages)
    x[:, n.BESIDE] = are_beside_their_descriptions(passages, matches, queries, offsets)
    # A popular entity, or one that fits the text, is no likelier for a phrase that is not like its name.
    likeness = _likeness(x)
    x[:, n.PROMINENCE : n.NAMED_ELSEWHERE] *= likeness
    order, first_round = np.lexsort((queries, owners(passages.bounds))), softmax_or_none(model.logits(x), offsets)
    first_round *= sigmoid(logits_of_being_names(passages))[owners(offsets)]
    agreement = match_loops.Agreement(
        offsets, rows, first_round, order, queries[order], matches.entities, matches.hierarchy
    )
    agreement.add_to(x, passages.bounds)
    x[:, n.NAMED_ELSEWHERE : n.BIAS] *= likeness
    return RankedMatches(offsets, matches.entities.keys[rows], x, model.logits(x))
