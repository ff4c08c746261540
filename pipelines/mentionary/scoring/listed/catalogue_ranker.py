"""The catalogue's ranker is one linear model for all catalogues. It weighs names, popularity and the document."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, slices_of_size, spread
from mentionary.candidates import name_matching as n
from mentionary.candidates.name_matching import NAME_FEATURES
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.entities import EntityTable
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.learning.probabilities import softmax_or_none
from mentionary.scoring.kernels import fit_loops
from mentionary.steps.mentions import NameMatches
from mentionary.steps.state import LinkingState

BIAS, POPULARITY, DESCRIBED_NEAR, DESCRIBED_IN_TEXT, NAMED_ELSEWHERE, LIKE_OTHERS = range(
    NAME_FEATURES, NAME_FEATURES + 6
)
FEATURES = LIKE_OTHERS + 1
_UNLIKE_AND_LIKE = 0.25, 0.5  # cosines
_PAIRS_AT_ONCE, _WORDS_AT_ONCE = 1 << 15, 1 << 19

# The weight of each feature, in their order: alone, and with an encoder. `benchmarks/catalogue_weights.py` fits them.
_WEIGHTS = {
    "spelling": (4.6, 1.5),
    "is exact": (1.2, 1.0),
    "is spelt so": (0.2, -0.2),
    "query share": (-2.0, -4.3),
    "name share": (1.6, 2.0),
    "same words": (2.4, 3.1),
    "is main": (0.9, 0.9),
    "meaning": (0.0, 7.6),
    "support": (0.7, 0.7),
    "covered share": (2.3, 2.9),
    "examples": (1.3, 1.1),
    "bias": (-8.0, -10.3),
    "popularity": (3.7, 3.7),
    "described near": (2.0, 2.0),
    "described in text": (1.5, 1.5),
    "named elsewhere": (0.4, 0.3),
    "like others": (2.5, 2.5),
}
FEATURE_NAMES, WEIGHTS = tuple(_WEIGHTS), np.array(list(_WEIGHTS.values())).T


@dataclass(frozen=True)
class RankedMatches:
    """The catalogue's candidates of some spans. Span `first + i` has the rows `offsets[i]:offsets[i + 1]`."""

    first: int
    offsets: Array
    rows: Array  # of the catalogue
    features: Array
    logits: Array  # beside 0 for none of them


def rank_matches(catalogue: Catalogue, state: LinkingState, matches: NameMatches) -> Iterator[RankedMatches]:
    """Yields the candidates of some spans at a time. A first round tells the second what the text is about."""
    queries, weights = matches.queries, WEIGHTS[int(catalogue.encoder is not None)]
    firsts, ends = (np.where(queries >= 0, matches.offsets[queries + step], 0) for step in (0, 1))
    parts = slices_of_size(offsets_of(ends - firsts), _PAIRS_AT_ONCE)

    @lru_cache(1)
    def own_features(first: int, end: int) -> tuple[Array, Array, Array, Array]:
        places, offsets = spread(firsts[first:end], ends[first:end]), offsets_of((ends - firsts)[first:end])
        rows, x = matches.rows[places], np.zeros((len(places), FEATURES), np.float32)
        x[:, :NAME_FEATURES], x[:, BIAS] = matches.features[places], 1
        x[:, POPULARITY] = catalogue.prominence(rows)
        if len(catalogue.entities.profile_terms):
            spans = state.spans.select(np.arange(first, end))
            fit_loops.add_descriptions(x, offsets, rows, catalogue.entities, state.analysis.tokens.terms, spans)
        # A popular entity, or one that fits the text, is no likelier for a phrase that is not like its name.
        likeness = np.interp(x[:, [n.SPELLING, n.MEANING, n.IS_EXACT]].max(axis=1), _UNLIKE_AND_LIKE, (0, 1))[:, None]
        x[:, POPULARITY:] *= likeness
        return places, offsets, x, likeness

    votes = np.zeros(len(matches.rows))  # a query has one, however many spans share it
    for part in parts:
        places, offsets, x, _ = own_features(part.start, part.stop)
        np.add.at(votes, places, softmax_or_none(x @ weights, offsets))
    votes /= np.bincount(queries[queries >= 0])[owners(matches.offsets)]
    coherence = _coherence(matches, votes, catalogue.entities)
    for part in parts:
        places, offsets, x, likeness = own_features(part.start, part.stop)
        x[:, NAMED_ELSEWHERE:] = coherence[places] * likeness
        yield RankedMatches(part.start, offsets, matches.rows[places], x, x @ weights)


def _coherence(matches: NameMatches, votes: Array, entities: EntityTable) -> Array:
    """Returns how far the text's other queries mean each match's entity, and entities that are described as it is."""
    rows, queries = matches.rows, owners(matches.offsets)
    named = _sums_by(rows, votes) - votes
    words = np.add(*(each[rows + 1] - each[rows] for each in (entities.profile_offsets, entities.word_offsets)))
    parts = slices_of_size(offsets_of(words)[matches.offsets], _WORDS_AT_ONCE)
    parts = [slice(matches.offsets[part.start], matches.offsets[part.stop]) for part in parts]
    known = np.zeros(0, np.int64)
    totals: Array = np.zeros(0)
    for part in parts:
        pairs, terms, weights = _words_of(entities, rows[part])
        known, numbers = np.unique(np.append(known, terms), return_inverse=True)
        totals = np.bincount(numbers, np.append(totals, votes[part][pairs] * weights))
    alike = np.zeros(len(rows))
    for part in parts:
        pairs, terms, weights = _words_of(entities, rows[part])
        own = _sums_by(terms << 24 | queries[part][pairs], votes[part][pairs] * weights)
        others = np.maximum(0, totals[np.searchsorted(known, terms)] - own)
        alike[part] = np.bincount(pairs, weights * others, len(rows[part]))
    return np.column_stack([np.clip(named, 0, 1), np.log1p(alike)])


def _words_of(entities: EntityTable, rows: Array) -> tuple[Array, Array, Array]:
    """Returns a place in `rows`, a term and a weight for each word of some entities.

    A name counts with the description, since one is often in another's: a town's state, a drug's class.
    """
    firsts, ends = entities.profile_offsets[rows], entities.profile_offsets[rows + 1]
    title_firsts, title_ends = entities.word_offsets[rows], entities.word_offsets[rows + 1]
    words, title_pairs = spread(firsts, ends), owners(offsets_of(title_ends - title_firsts))
    terms = np.append(entities.profile_terms[words], entities.words[spread(title_firsts, title_ends)])
    weights = entities.profile_weights[words] / WEIGHT_SCALE, (title_ends - title_firsts)[title_pairs] ** -0.5
    return np.append(owners(offsets_of(ends - firsts)), title_pairs), terms.astype(np.int64), np.concatenate(weights)


def _sums_by(keys: Array, amounts: Array) -> Array:
    """Returns, for each row, the sum of the amounts of all rows with its key."""
    numbers = np.unique(keys, return_inverse=True)[1]
    return np.bincount(numbers, amounts)[numbers]
