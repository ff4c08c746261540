"""Where a catalogue's name is also a phrase of the wiki's, the entity's description has to win each use of it."""

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.kb.entities import EntityTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.probabilities import sigmoid
from mentionary.scoring.coherence.vectors import entity_vectors, from_bytes, word_vectors_of
from mentionary.scoring.kernels.fit_loops import ProfileFitter
from mentionary.scoring.listed.catalogue_ranker import NAMED_ELSEWHERE
from mentionary.scoring.prototypes import use_vectors
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.context_features import ContextFeatures, read_context_features
from mentionary.text.contexts import Contexts

_BIAS, _ARTICLES, _FIT, _RIVAL_FIT, _COSINE, _RIVAL_COSINE = 0.5, -0.5, 8.0, -4.0, 8.0, -8.0
# A text that also has one of the entity's other names is most likely about it. A name is seldom in lower case.
_NAMED_ELSEWHERE, _LOWER_CASE = 5.0, -3.0


def claims_against_wiki(kb: KnowledgeBase, state: LinkingState, spans: Array, keys: Array, features: Array) -> Array:
    """Returns, for pairs of a span and a catalogue's entity, the probability of that against the wiki's best sense.

    An entity that the wiki has for the phrase too claims nothing, since the wiki's models know it better.
    """
    (aliases, entities), forms, tokens = state.known, state.forms.spans.select(spans), state.analysis.tokens
    rows, by_wiki = entities.rows_of(keys), [state.candidate_scores[span].wiki for span in spans.tolist()]
    senses = [aliases.senses_of(mention) for mention in forms.phrases.mentions.tolist()]
    rivals = np.array([max(each, key=each.__getitem__, default=NIL_ROW) for each in by_wiki])
    contexts = Contexts(tokens.terms, tokens.gaps, forms.starts, forms.ends)
    context_features = read_context_features(contexts, forms.phrases.forms, forms.phrases.caseless, kb.words.idf)
    articles = np.array([sum(sense.articles for sense in each) for each in senses])
    logits = contest_features(kb, entities, rows, rivals, context_features) @ [_FIT, _RIVAL_FIT, _COSINE, _RIVAL_COSINE]
    logits += _BIAS + _ARTICLES * np.log1p(articles) + _NAMED_ELSEWHERE * features[:, NAMED_ELSEWHERE]
    logits += _LOWER_CASE * ((forms.phrases.shapes == p.LOWER) & pick(entities.ends_in_capital, rows))
    is_the_wikis = [any(sense.entity == key for sense in each) for key, each in zip(keys.tolist(), senses, strict=True)]
    return np.where(is_the_wikis, 0, sigmoid(logits))


def contest_features(
    kb: KnowledgeBase, entities: EntityTable, rows: Array, rivals: Array, features: ContextFeatures
) -> Array:
    """Returns how well each use's words fit an entity's profile and its rival's, and then the same by word vectors."""
    both = np.column_stack([rows, np.where(rivals == NIL_ROW, rows, rivals)])
    x = np.zeros((len(rows), 4))
    x[:, :2] = np.sqrt(ProfileFitter(entities, features).fits(both))
    if vectors := word_vectors_of(kb.base):
        directions = from_bytes(entity_vectors(vectors, entities.take(both.ravel()))).reshape(len(rows), 2, -1)
        x[:, 2:] = np.einsum("ud,ued->ue", use_vectors(features, vectors), directions)
    return x
