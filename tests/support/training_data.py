"""Random training data for one mention."""

import numpy as np

from mentionary.mention_models.training_data import TrainingData
from mentionary.text.codes import SECTION, SENTENCE
from mentionary.text.contexts import Contexts
from mentionary.text.term_tables import term_weights

WORDS = 256
IDF = term_weights(np.arange(WORDS), np.linspace(0, 6, WORDS), 6)


def random_uses(seed, articles=40, senses=3, length=21):
    """Each sense favours some words. An article has one or two uses, of one sense."""
    random = np.random.default_rng(seed)
    by_article = np.append(np.arange(senses), random.integers(senses, size=articles - senses))
    numbers = np.repeat(np.arange(articles), random.integers(1, 3, articles))
    labels, size = by_article[numbers], len(numbers)
    typical = 100 + 20 * labels[:, None] + random.integers(20, size=(size, length))
    terms = np.where(random.random((size, length)) < 0.15, typical, random.integers(WORDS, size=(size, length)))
    gaps = np.zeros((size, length), np.uint8)
    gaps[:, 0], gaps[:, 4] = SECTION, SENTENCE
    starts = np.arange(size) * length + length // 2
    contexts = Contexts(terms.ravel().astype(np.uint32), gaps.ravel(), starts, starts + 1)
    forms = (1000 + (random.random(size) < 0.3 + 0.2 * labels)).astype(np.uint32)
    keys = np.arange(11, 11 + senses)
    return TrainingData(contexts, forms, np.full(size, 2000, np.uint32), numbers, labels, keys, np.bincount(by_article))
