"""Where a catalogue's name is also a phrase of the wiki's, the entity's description has to win each use of it."""

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, pick, spread
from mentionary.core.passages import Passages
from mentionary.kb.catalogue.name_features import NAMED_ELSEWHERE
from mentionary.kb.entities import NIL_ROW, EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.vectors import entity_vectors, from_bytes, word_vectors_of
from mentionary.learning.probabilities import sigmoid
from mentionary.mention_models.prototypes import use_vectors
from mentionary.ranking.kernels.fit_loops import ProfileFitter
from mentionary.text.codes import LOWER
from mentionary.text.context_features import ContextFeatures, read_context_features

_BIAS, _ARTICLES = 0.5, -0.5
_FITS = 8.0, -4.0, 8.0, -8.0  # of the entity's and its rival's profile, and then of their vectors
# A text that also has one of the entity's other names is most likely about it. A name is seldom in lower case.
_NAMED_ELSEWHERE, _LOWER_CASE = 5.0, -3.0


def shares_against_wiki(kb: KnowledgeBase, passages: Passages, uses: Array, keys: Array, features: Array) -> Array:
    """Returns, for pairs of a use and a catalogue's entity, the probability of that against the wiki's best sense.

    An entity that the wiki has for the phrase too claims nothing, since the wiki's models know it better.
    """
    (aliases, entities), phrases, alias_rows = passages.batch.known, passages.phrases, passages.alias_rows[uses]
    rows = entities.rows_of(keys)
    contexts = read_context_features(
        passages.contexts.select(uses), phrases.forms[uses], phrases.caseless[uses], passages.idf
    )
    logits = (fits_of(kb, entities, rows, _best_senses(passages)[uses], contexts) * _FITS).sum(axis=1)
    logits += (
        _BIAS + _ARTICLES * np.log1p(aliases.articles_of(alias_rows)) + _NAMED_ELSEWHERE * features[:, NAMED_ELSEWHERE]
    )
    logits += _LOWER_CASE * ((phrases.shapes[uses] == LOWER) & pick(entities.ends_in_capital, rows))
    firsts, ends = aliases.sense_offsets[alias_rows], aliases.sense_offsets[alias_rows + 1]
    pairs, shares = owners(offsets_of(ends - firsts)), sigmoid(logits)
    shares[pairs[aliases.senses[spread(firsts, ends)] == keys[pairs]]] = 0
    return shares


def fits_of(kb: KnowledgeBase, entities: EntityTable, rows: Array, rivals: Array, features: ContextFeatures) -> Array:
    """Returns how well each use's words fit an entity's profile and its rival's, and then the same by word vectors."""
    both = np.column_stack([rows, np.where(rivals == NIL_ROW, rows, rivals)])
    x = np.zeros((len(rows), 4))
    x[:, :2] = np.sqrt(ProfileFitter(entities, features).fits(both))
    if vectors := word_vectors_of(kb.base):
        directions = from_bytes(entity_vectors(vectors, entities.take(both.ravel()))).reshape(len(rows), 2, -1)
        x[:, 2:] = (use_vectors(features, vectors)[:, None] * directions).sum(axis=2)
    return x


def _best_senses(passages: Passages) -> Array:
    offsets, rows = passages.shortlist.offsets, passages.shortlist.entities
    order = np.lexsort((-passages.probabilities, owners(offsets)))
    return pick(rows[order], np.where(offsets[1:] > offsets[:-1], offsets[:-1], -1), NIL_ROW)
