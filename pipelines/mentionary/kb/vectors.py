"""Words and entities have vectors in one space.

Word vectors are the singular vectors of the entities' profiles. An entity's vector is the weighted sum of its words'
vectors, so each is made alone, and in any space of words.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.artefacts.builds import Build
from mentionary.kb.entities import BYTE_SCALE, EntityTable
from mentionary.kb.kernels import vector_loops
from mentionary.storage.layout import input_path
from mentionary.storage.packs import read_pack

MAX_WORDS, _MAX_LEARNT_WORDS = 200_000, 100_000
_MIN_PROFILES_A_WORD = 2
_SPARE_DIMENSIONS, _POWER_STEPS = 24, 3
# From this thrift on, an entity's vector keeps just the sign of each dimension that is so many deviations from zero.
_THRIFT_TO_PACK, _DEVIATIONS = 0.5, 0.6
_TITLE_WEIGHT = 0.3


class WordVectors(NamedTuple):
    """Only words that are in several profiles, or in a user's file, have one."""

    terms: Array  # sorted
    vectors: Array  # of unit length times `BYTE_SCALE`, as bytes; and then a row of zeros, which is row -1

    @property
    def dimensions(self) -> int:
        return int(self.vectors.shape[1])

    def rows(self, terms: Array) -> Array:
        """Returns each term's row of the vectors, or -1."""
        return find_all(self.terms, terms)

    def of(self, terms: Array) -> Array:
        """Returns each term's unit vector, or zeros."""
        return self.vectors[self.rows(terms)] / np.float32(BYTE_SCALE)


def _words_path(build: Build) -> Path:
    given = build.inputs and build.inputs.word_vectors
    return input_path(build.home, given, "pack") if given else build.basis / "word-vectors.pack"


WORD_VECTORS = Artefact("embed", _words_path, lambda path: WordVectors(**read_pack(path)))
# As `stored_vectors` gives them, with a row for each of the base's entities.
ENTITY_VECTORS = Artefact(
    "embed", lambda build: build.vectors / "entities.pack", lambda path: read_pack(path)["vectors"]
)


def word_vectors_of(base: Base) -> WordVectors | None:
    """Returns the word vectors of a base, unless its build ended before `embed`."""
    return base[WORD_VECTORS] if base.build.inputs else None


def entity_vectors(words: WordVectors, entities: EntityTable) -> Array:
    """Returns an array of (entities, dimensions) as bytes, made from each entity's title and profile."""
    title_weights, profile_weights = (
        np.ones(len(entities.words), np.float32),
        entities.profile_weights.astype(np.float32),
    )
    title = weighted_sums(entities.word_offsets, words.rows(entities.words), title_weights, words.vectors)
    profile = weighted_sums(
        entities.profile_offsets, words.rows(entities.profile_terms), profile_weights, words.vectors
    )
    return to_bytes(_TITLE_WEIGHT * unit(title) + unit(profile))


def stored_vectors(base: Base, entities: EntityTable) -> Array:
    """Returns the vectors of some of a wiki's entities, which have their whole profiles, as its base stores them."""
    vectors = entity_vectors(base[WORD_VECTORS], entities)
    return packed(vectors) if base[HELD_OUT_RULE].thrift >= _THRIFT_TO_PACK else vectors


def packed(vectors: Array) -> Array:
    """Returns vectors of bytes with four dimensions to a byte, each as -1, 0 or 1."""
    if vectors.shape[1] == 1:  # or it could not be told from one that is not packed
        return vectors
    width, bars = -(-vectors.shape[1] // 4), _DEVIATIONS * np.sqrt(np.square(vectors, dtype=np.float32).mean(axis=1))
    signs = np.pad(np.sign(vectors) * (np.abs(vectors) > bars[:, None]), ((0, 0), (0, -vectors.shape[1] % 4)))
    quarters = (signs.view(np.uint8) & 3).reshape(len(vectors), 4, width) << np.arange(0, 8, 2, dtype=np.uint8)[:, None]
    return np.bitwise_or.reduce(quarters, axis=1).view(np.int8)


def word_vectors(terms: Array, vectors: Array) -> WordVectors:
    """Returns some terms' vectors, sorted and scaled to unit length."""
    order = np.argsort(terms)
    padded = np.vstack([unit(vectors[order]), np.zeros(vectors.shape[1])])
    return WordVectors(terms[order].astype(np.uint32), np.rint(BYTE_SCALE * padded).astype(np.int8))


def learn_words(offsets: Array, terms: Array, weights: Array, dimensions: int) -> WordVectors:
    """Returns word vectors learnt from ragged profiles, by a randomised singular value decomposition."""
    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    vocabulary, columns, counts = np.unique(terms, return_inverse=True, return_counts=True)
    kept = np.argsort(-counts, kind="stable")[
        : min(_MAX_LEARNT_WORDS, np.count_nonzero(counts >= _MIN_PROFILES_A_WORD))
    ]
    if not len(kept):
        return word_vectors(vocabulary[:0], np.zeros((0, 1)))
    # Evening out the columns keeps the commonest words from taking all the dimensions.
    values = (weights * counts[columns] ** -0.25).astype(np.float32)
    matrix = csr_array((values, columns, offsets), (len(offsets) - 1, len(vocabulary)))[:, kept]
    _, strengths, directions = randomized_svd(
        matrix, min(dimensions, *matrix.shape), n_oversamples=_SPARE_DIMENSIONS, n_iter=_POWER_STEPS, random_state=0
    )
    vectors = unit(directions.T * np.sqrt(strengths))
    # What all words share would make every entity look like every other.
    return word_vectors(vocabulary[kept], vectors - np.average(vectors, axis=0, weights=counts[kept]))


def weighted_sums(offsets: Array, rows: Array, weights: Array, vectors: Array) -> Array:
    """Returns the weighted sum of each run of rows, as (runs, dimensions)."""
    offsets, rows = offsets.astype(np.int64, copy=False), rows.astype(np.int64, copy=False)
    return vector_loops.weighted_sums(offsets, rows, weights, vectors)


def unit(vectors: Array) -> Array:
    """Returns vectors scaled to unit length along the last axis."""
    return vectors / (np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None] + np.float32(1e-9))


def to_bytes(vectors: Array) -> Array:
    """Returns vectors as signed bytes, which keep only their direction."""
    return np.rint(BYTE_SCALE * vectors / (np.abs(vectors).max(axis=1, keepdims=True) + 1e-9)).astype(np.int8)


def from_bytes(stored: Array) -> Array:
    """Returns the unit vectors that some bytes stand for."""
    return unit(stored.astype(np.float32))
