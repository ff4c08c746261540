"""The catalogue's ranker is one linear model for all catalogues. It weighs names, popularity and the document."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, spread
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
    """These are the catalogue's candidates of each span. Span i has the rows `offsets[i]:offsets[i + 1]`."""

    offsets: Array
    rows: Array  # of the catalogue
    features: Array
    logits: Array  # beside 0 for none of them


def rank_matches(catalogue: Catalogue, state: LinkingState, matches: NameMatches) -> RankedMatches:
    """Returns each span's candidates with their logits. A first round tells the second what the text is about."""
    queries, weights = matches.queries, WEIGHTS[int(catalogue.encoder is not None)]
    firsts, ends = (np.where(queries >= 0, matches.offsets[queries + step], 0) for step in (0, 1))
    places, offsets = spread(firsts, ends), offsets_of(ends - firsts)
    rows, spans = matches.rows[places], owners(offsets)
    x = np.zeros((len(rows), FEATURES), np.float32)
    x[:, :NAME_FEATURES], x[:, BIAS] = matches.features[places], 1
    x[:, POPULARITY] = catalogue.prominence(rows)
    if len(catalogue.entities.profile_terms):
        fit_loops.add_descriptions(x, offsets, rows, catalogue.entities, state.analysis.tokens.terms, state.spans)
    # A popular entity, or one that fits the text, is no likelier for a phrase that is not like its name.
    likeness = np.interp(x[:, [n.SPELLING, n.MEANING, n.IS_EXACT]].max(axis=1, keepdims=True), _UNLIKE_AND_LIKE, (0, 1))
    x[:, POPULARITY:] *= likeness
    says = softmax_or_none(x @ weights, offsets) / np.bincount(queries + 1)[queries[spans] + 1]
    _add_coherence(x, rows, queries[spans], says, catalogue.entities)
    x[:, NAMED_ELSEWHERE:] *= likeness
    return RankedMatches(offsets, rows, x, x @ weights)


def _add_coherence(x: Array, rows: Array, queries: Array, says: Array, entities: EntityTable) -> None:
    """Adds how far the text's other queries mean the same entity, and entities that are described as it is."""
    x[:, NAMED_ELSEWHERE] = np.minimum(1, _from_other_queries(rows, queries, says))
    # An entity's name counts with its description, since one is often in another's: a town's state, a drug's class.
    firsts, ends = entities.profile_offsets[rows], entities.profile_offsets[rows + 1]
    words, pairs = spread(firsts, ends), owners(offsets_of(ends - firsts))
    title_firsts, title_ends = entities.word_offsets[rows], entities.word_offsets[rows + 1]
    title_pairs = owners(offsets_of(title_ends - title_firsts))
    terms = np.append(entities.profile_terms[words], entities.words[spread(title_firsts, title_ends)])
    weights = np.append(
        entities.profile_weights[words] / WEIGHT_SCALE, (title_ends - title_firsts)[title_pairs] ** -0.5
    )
    pairs = np.append(pairs, title_pairs)
    others = _from_other_queries(terms.astype(np.int64), queries[pairs], says[pairs] * weights)
    x[:, LIKE_OTHERS] = np.log1p(np.bincount(pairs, weights * others, len(rows)))


def _from_other_queries(keys: Array, queries: Array, amounts: Array) -> Array:
    """Returns, for each row, the sum of the amounts that the rows of other queries have for its key."""
    by_key, by_both = (np.unique(each, return_inverse=True)[1] for each in (keys, keys << 24 | queries))
    return np.maximum(0, np.bincount(by_key, amounts)[by_key] - np.bincount(by_both, amounts)[by_both])
