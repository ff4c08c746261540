"""Words and entities have vectors in one space.

Word vectors are the singular vectors of the entities' profiles. An entity's vector is the weighted sum of its words'
vectors, so each is made alone, and in any space of words.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.builds import Build
from mentionary.kb.entities import EntityTable
from mentionary.kb.kernels import vector_loops
from mentionary.storage.layout import input_path
from mentionary.storage.packs import read_pack

MAX_WORDS = 200_000
_MIN_PROFILES_A_WORD = 2
_SPARE_DIMENSIONS, _POWER_STEPS = 24, 3
_BYTE_SCALE = 127
_TITLE_WEIGHT = 0.3


class WordVectors(NamedTuple):
    """Only words that are in several profiles, or in a user's file, have one."""

    terms: Array  # sorted
    vectors: Array  # of unit length, and then a row of zeros, which is row -1

    def rows(self, terms: Array) -> Array:
        """Returns each term's row of the vectors, or -1."""
        return find_all(self.terms, terms)


def _words_path(build: Build) -> Path:
    given = build.inputs and build.inputs.word_vectors
    return input_path(build.home, given, "pack") if given else build.basis / "word-vectors.pack"


WORD_VECTORS = Artefact("embed", _words_path, lambda path: WordVectors(**read_pack(path)))
# As bytes, with a row for each of the base's entities.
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


def word_vectors(terms: Array, vectors: Array) -> WordVectors:
    """Returns some terms' vectors, sorted and scaled to unit length."""
    order = np.argsort(terms)
    padded = np.vstack([unit(vectors[order]), np.zeros(vectors.shape[1])])
    return WordVectors(terms[order].astype(np.uint32), padded.astype(np.float32))


def learn_words(offsets: Array, terms: Array, weights: Array, dimensions: int) -> WordVectors:
    """Returns word vectors learnt from ragged profiles, by a randomised singular value decomposition."""
    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    vocabulary, columns, counts = np.unique(terms, return_inverse=True, return_counts=True)
    kept = np.argsort(-counts, kind="stable")[: min(MAX_WORDS, np.count_nonzero(counts >= _MIN_PROFILES_A_WORD))]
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
    return vector_loops.weighted_sums(offsets, rows.astype(np.int64, copy=False), weights, vectors)


def unit(vectors: Array) -> Array:
    """Returns vectors scaled to unit length along the last axis."""
    return vectors / (np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None] + np.float32(1e-9))


def to_bytes(vectors: Array) -> Array:
    """Returns vectors as signed bytes, which keep only their direction."""
    return np.rint(_BYTE_SCALE * vectors / (np.abs(vectors).max(axis=1, keepdims=True) + 1e-9)).astype(np.int8)


def from_bytes(stored: Array) -> Array:
    """Returns the unit vectors that some bytes stand for."""
    return unit(stored.astype(np.float32))
