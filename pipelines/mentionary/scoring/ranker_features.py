"""The ranker knows these features of each candidate: its counts, its mention's model, its title and its profile."""

import numpy as np

from mentionary.arrays import Array
from mentionary.scoring.kernels import ranker_loops
from mentionary.steps.passage import Passage
from mentionary.steps.state import LinkingState

# fmt: off
(
    BIAS, MODEL_LOG, MODEL, HAS_MODEL,
    ARTICLES, ARTICLE_SHARE, ALL_ARTICLES, LINKS, LINK_SHARE, CANDIDATES,
    FORM_ARTICLES, FORM_SHARE, ALL_FORM_ARTICLES, CASELESS_ARTICLES, CASELESS_SHARE, ALL_CASELESS_ARTICLES,
    IS_TITLE, IS_REDIRECT, IS_BARE_TITLE, IS_SHORT_TITLE, IS_SURNAME, IS_LISTED,
    SAME_SPELLING, SAME_CASE, MENTION_IN_TITLE, OTHER_WORDS, OTHER_WORDS_NEAR, OTHER_WORDS_IN_TEXT,
    POPULARITY, HAS_PAGE, IS_PERSON, PROFILE_SIZE, NEAR_COSINE, TEXT_COSINE, NEAR_GAP, TEXT_GAP,
    IS_LOWER_CASE, IS_SHOUTED, LENGTH, TEXT_LENGTH, CUT_LEFT, CUT_RIGHT, CUT_IDF,
    ONLY_SIMILAR, PHRASE_SHARE, TITLE_SHARE, WHOLE_PHRASE, SIMILARITY_GAP, SIMILAR_TITLES,
) = range(49)
# fmt: on
FEATURES = SIMILAR_TITLES + 1


def features_of(state: LinkingState, passage: Passage, idf: Array) -> Array:
    """Returns an array of (shortlist rows, FEATURES), for a passage that has its `model_probabilities`."""
    (aliases, entities), x = state.known, np.zeros((len(passage.shortlist.senses), FEATURES), np.float32)
    ranker_loops.add_similarity(x, passage, state.forms)
    ranker_loops.add_counts(x, passage, aliases)
    ranker_loops.add_entities(x, passage, entities)
    ranker_loops.WordBag(passage.contexts.terms, entities, idf).add_fits(x, passage)
    return x
