"""Seeded texts and tables, in which the cases that kernels tell apart come up often."""

from types import SimpleNamespace

import numpy as np

from mentionary.arrays import narrow, offsets_of
from mentionary.text.analyzer import analyzer_for
from mentionary.text.term_tables import term_weights

ENGLISH = analyzer_for("en")
_WORDS = "anna", "bo", "cliff", "dale", "elm", "of", "the", "inc", "may", "x", "27", "3"


def random_analysis(random, words=80):
    pieces = []
    for _ in range(words):
        word = str(random.choice(_WORDS))
        pieces += [
            random.choice([word, word.title(), word.title(), word.upper()]),
            random.choice([*"       ", ", ", "! "]),
        ]
    return ENGLISH.analyze("".join(pieces))


def random_ranges(random, size, count=25, longest=4):
    """They may overlap, and none is empty."""
    starts = np.sort(random.integers(size, size=count))
    return starts, np.minimum(starts + random.integers(1, longest + 1, count), size)


def apart_ranges(random, size):
    """They are in order and do not overlap. Many touch."""
    cuts = np.flatnonzero(random.random(size + 1) < 0.55)
    is_kept = random.random(len(cuts) - 1) < 0.7
    return cuts[:-1][is_kept], cuts[1:][is_kept]


def random_entities(random, terms, count=30):
    """Titles and profiles are drawn from some terms."""
    distinct = np.unique(terms)
    titles = [random.choice(distinct, random.integers(1, 5)) for _ in range(count)]
    profiles = [random.choice(distinct, random.integers(len(distinct)), replace=False) for _ in range(count)]
    return SimpleNamespace(
        keys=np.arange(1, count + 1) << 40,
        titles=[title.tolist() for title in titles],
        words=np.concatenate(titles),
        word_offsets=narrow(offsets_of(list(map(len, titles)))),
        name_lengths=np.array([random.integers(1, len(title) + 1) for title in titles], np.uint8),
        is_person=random.random(count) < 0.2,
        profile_terms=np.concatenate(profiles),
        profile_offsets=narrow(offsets_of(list(map(len, profiles)))),
        profile_weights=random.integers(1, 90, sum(map(len, profiles)), np.uint8),
    )


def profile_of(entities, row):
    own = slice(entities.profile_offsets[row], entities.profile_offsets[row + 1])
    return dict(zip(entities.profile_terms[own].tolist(), entities.profile_weights[own].tolist(), strict=True))


def random_idf(random):
    return random.uniform(0, 4, 256).astype(np.float32)


def as_table(weights, terms=None):
    """Term i has `weights[i]`, or with `terms`, the weight of its low bits."""
    terms = np.arange(len(weights)) if terms is None else np.unique(terms)
    return term_weights(terms, weights[terms % len(weights)], 0)
