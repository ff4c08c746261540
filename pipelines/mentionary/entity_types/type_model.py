"""The type model is a logistic regression over hashed features of a name's words and of the words around it.

It chooses among the types of named things, all equally likely beforehand. Letter case alone says what is a concept.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, chunks_of, distinct, find_all, text_keys
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.entity_types.kernels import type_loops
from mentionary.entity_types.type_features import LENGTH_AND_SHAPE, OF_NAME, OF_WORDS, WIDTH
from mentionary.kb.title_tokens import TitleTokens
from mentionary.records import TYPES
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.spotting.word_columns import CAPITAL, SEEN
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.storage.packs import read_pack
from mentionary.text import phrases as p
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import LOWER, OPENING, OPENING_THEN_LOWER, SENTENCE, WORD
from mentionary.text.term_tables import into_slots, slots_of

NAMED_TYPES = TYPES[:-1]
_EPOCHS, _EXAMPLES_AT_ONCE = 3, 250_000
# Only the features that tell the types apart the most are kept. So many fill half of a table.
_MAX_FEATURES = (1 << 17) - 1
_WEIGHT_SCALE = 1024
# Most names in a text are new, so the model has to learn to do without their words, and with no name.
_FIRST_FEATURES, _THEIR_SHARES = (0, OF_WORDS, OF_NAME), (0.5, 0.25, 0.25)


class TypeModel(NamedTuple):
    """A hash table of the most telling features. It has no slot at all for a wiki with no seeds."""

    features: Array = np.zeros(0, np.uint32)
    weights: Array = np.zeros((0, len(NAMED_TYPES)), np.int16)  # by slot and named type, times a scale


TYPE_MODEL = Artefact(
    "train-mentions",
    lambda build: build.models / "types.pack",
    lambda path: TypeModel(**read_pack(path)),
    lambda _: TypeModel(),
)


def type_model_of(base: Base) -> TypeModel | None:
    """Returns a base's type model, if it has one."""
    return model if len((model := base[TYPE_MODEL]).weights) else None


def use_features(base: Base, tokens: Tokens, starts: Array, ends: Array, last_words: Sequence[str]) -> Array:
    """Returns the features of some token ranges that are not empty, as (uses, WIDTH)."""
    firsts, lasts = (tokens.vocabulary[tokens.codes[places]] for places in (starts, ends - 1))
    statistics = np.column_stack([base[WORD_STATISTICS].of(words)[:, [CAPITAL, SEEN]] for words in (firsts, lasts)])
    is_given_name = find_all(base[WORD_WEIGHTS].given_names, firsts[:, WORD] & 0xFFFFFFFF) >= 0
    endings = text_keys([word[-3:].lower() for word in last_words])
    return type_loops.features(
        tokens, starts, ends, (statistics * [3.9, 12, 3.9, 12]).astype(np.int64), is_given_name, endings
    )


def as_in_any_text(features: Array) -> Array:
    """Returns some uses' features, marked as those of a text that may have short forms. Editors link full names."""
    return np.column_stack([features[:, :-1], features[:, LENGTH_AND_SHAPE] + 1])


def without_name(features: Array) -> Array:
    """Returns the features of some uses' contexts alone."""
    return np.ascontiguousarray(features[:, OF_NAME:])


def with_name_of(features: Array, others: Array) -> Array:
    """Returns the features of some uses as if they had the names of others, in their own contexts."""
    return np.column_stack([others[:, :OF_NAME], features[:, OF_NAME:]])


def title_features(base: Base, titles: Sequence[str]) -> tuple[Array, Array]:
    """Returns the features of some titles' names, which have no context, and marks those made of ordinary words."""
    cut = TitleTokens(base.analyzer, titles)
    features, is_ordinary = np.zeros((len(titles), WIDTH), np.int32), np.zeros(len(titles), bool)
    rows = np.flatnonzero(cut.name_ends > cut.starts)
    names, bounds = [without_qualifier(titles[row]) for row in rows.tolist()], (cut.starts[rows], cut.name_ends[rows])
    features[rows, :OF_NAME] = use_features(base, cut.tokens, *bounds, names)[:, :OF_NAME]
    cut.tokens.gaps[bounds[0]] = SENTENCE  # a title always opens with a capital
    is_ordinary[rows] = are_ordinary(base, cut.tokens, *bounds)
    return features, is_ordinary


def are_ordinary(base: Base, tokens: Tokens, starts: Array, ends: Array) -> Array:
    """Marks the token ranges that are in lower case, or would be if they did not open a sentence."""
    shapes, firsts = p.describe(tokens, starts, ends).shapes, tokens.vocabulary[tokens.codes[starts]]
    is_opening = (shapes == OPENING_THEN_LOWER) | ((shapes == OPENING) & (ends - starts == 1))
    return (shapes == LOWER) | (is_opening & (base[WORD_STATISTICS].of(firsts)[:, CAPITAL] < 0.5))


def name_typer(base: Base) -> Callable[[Sequence[str]], list[str]] | None:
    """Returns a function that gives the likeliest type of each of some names, if the base has a type model."""
    return None if (model := type_model_of(base)) is None else partial(_types_of_names, base, model)


def _types_of_names(base: Base, model: TypeModel, names: Sequence[str]) -> list[str]:
    features, is_ordinary = title_features(base, names)
    return [TYPES[number] for number in np.where(is_ordinary, -1, type_logits(model, features).argmax(axis=1))]


def type_logits(model: TypeModel, features: Array) -> Array:
    """Returns the logit of each type, as (uses, types)."""
    if not len(features):
        return np.zeros((0, len(NAMED_TYPES)), np.float32)
    return type_loops.logits(model.weights, slots_of(model.features, features)) / np.float32(_WEIGHT_SCALE)


def fit_type_model(features: Array, labels: Array) -> TypeModel:
    """Returns the model that AdaGrad finds. The same examples give the same weights. It uses up the features."""
    terms = _number_in_place(features)
    random, shape = np.random.default_rng(0), (len(terms), len(NAMED_TYPES))
    weights, squares = np.zeros(shape, np.float32), np.full(shape, 0.1, np.float32)
    # Training adds each type's prior to its logit, so the weights hold only the evidence.
    priors = np.log1p(np.bincount(labels, minlength=len(NAMED_TYPES))).astype(np.float32)
    for _ in range(_EPOCHS):
        firsts = random.choice(_FIRST_FEATURES, len(labels), p=_THEIR_SHARES)
        type_loops.descend(weights, squares, priors, features, labels, random.permutation(len(labels)), firsts)
    # The squares of a feature's errors say how much it was needed.
    kept = np.argsort(-np.ptp(weights, axis=1) * np.sqrt(squares.sum(axis=1)), kind="stable")[:_MAX_FEATURES]
    table, slots = into_slots(terms[kept])
    by_slot = np.zeros((len(table), len(NAMED_TYPES)), np.int16)
    by_slot[slots] = stored_weights(weights[kept])
    return TypeModel(table, by_slot)


def stored_weights(weights: Array) -> Array:
    """Returns some weights as a model has them."""
    return np.rint(np.clip(_WEIGHT_SCALE * weights, -0x7FFF, 0x7FFF)).astype(np.int16)


def _number_in_place(features: Array) -> Array:
    """Replaces each feature by its place among the distinct ones, and returns those. No feature stays 0."""
    chunks = chunks_of(features, _EXAMPLES_AT_ONCE)
    terms = reduce(lambda found, chunk: distinct(found, chunk.ravel()), chunks, np.zeros(1, np.int32)).view(np.uint32)
    for chunk in chunks:
        chunk[:] = find_all(terms, chunk.ravel()).reshape(chunk.shape)
    return terms
