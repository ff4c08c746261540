"""The learned spotter: how likely an editor would be to link each proposal, and the best that do not overlap."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, pick
from mentionary.candidates.look_up_forms import MAX_SUFFIXES
from mentionary.learning.mlp import sigmoid
from mentionary.linking.snapshot import Snapshot
from mentionary.spotting import proposals, word_statistics
from mentionary.spotting.casing import Casing, read_casing
from mentionary.spotting.proposals import Spotter
from mentionary.text import phrases as p
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, LOWER_CASE, WORD, Tokens
from mentionary.text.tokenizer import OPEN, SENTENCE

# The least chance of a link. Acronyms, and long or unknown runs of capitals, are names even if few editors would link
# them. A known word with a capital may be `Tuesday`.
_NAME_FLOOR, _WORD_FLOOR, _CONCEPT_FLOOR = 0.03, 0.25, 0.1
_CHUNK_WORDS = 1 << 14


class Found(NamedTuple):
    """Token ranges that do not overlap, in order."""

    starts: Array
    ends: Array
    shapes: Array  # as the words would usually be written, where the text's own case says nothing
    are_proper: Array
    chances: Array  # that an editor would link it
    shares: Array  # that these are its bounds

    def select(self, rows: Array) -> "Found":
        return Found(*(column[rows] for column in self))


def proposals_in(
    snapshot: Snapshot, tokens: Tokens, ignoring_case: bool = False
) -> tuple[proposals.Proposals, Casing, Array]:
    known = snapshot.basis.habits.of(tokens.vocabulary)
    casing = read_casing(known[tokens.codes], tokens.cases, tokens.gaps, ignoring_case)
    found = proposals.propose(tokens, casing, snapshot.lexicon)
    is_given_name = find_all(snapshot.words.given_names, tokens.vocabulary[:, WORD] & 0xFFFFFFFF) >= 0
    usage = proposals.Usage(*(snapshot.dictionary[name] for name in ("senses_offsets", "senses.votes", "senses.names")))
    features = proposals.describe(found, tokens.gaps, casing, is_given_name[tokens.codes], snapshot.lexicon, usage)
    return found, casing, features


def find(snapshot: Snapshot, spotter: Spotter, tokens: Tokens) -> Found:
    """A long text is taken some sentences at a time."""
    size, parts = len(tokens.codes), []
    if size <= _CHUNK_WORDS:
        return _find(snapshot, spotter, tokens)
    cuts = [
        cut + int(np.argmax(tokens.gaps[cut : cut + _CHUNK_WORDS // 2] >= SENTENCE))
        for cut in range(0, size, _CHUNK_WORDS)
    ]
    for first, end in pairwise([*cuts, size]):
        part = _find(snapshot, spotter, tokens.part(slice(first, end))[0])
        parts.append(part._replace(starts=part.starts + first, ends=part.ends + first))
    return Found(*map(np.concatenate, zip(*parts, strict=True)))


def _find(snapshot: Snapshot, spotter: Spotter, tokens: Tokens) -> Found:
    found, casing, features = proposals_in(snapshot, tokens)
    chances, bounded = (sigmoid(part.logits(features)) for part in spotter)
    first, last, is_long = casing.cases[found.starts], casing.cases[found.ends - 1], found.ends - found.starts > 1
    has_capitals = ((first == CAPITALISED) | (first == ALL_CAPITALS)) & ((last == CAPITALISED) | (last == ALL_CAPITALS))
    is_surely_name = has_capitals & (is_long | (last == ALL_CAPITALS) | (found.rows < 0))
    floors = np.where(is_surely_name, _NAME_FLOOR, np.where(first != LOWER_CASE, _WORD_FLOOR, _CONCEPT_FLOOR))
    chosen, shares = proposals.settle(found.starts, found.ends, bounded * (chances >= floors), len(tokens.codes))
    starts, ends, rows, shapes = (column[chosen] for column in found)
    are_proper = np.maximum(*casing.habits[[starts, ends - 1], word_statistics.CAPITAL]) > 0.5
    are_proper &= pick(snapshot.lexicon.is_proper, rows, True)
    # A guess from single words must not make a concept of `new york`, nor a name of an ordinary phrase.
    is_guessed = casing.is_guessed[starts] & (shapes != p.PUNCTUATED)
    shapes = np.where(is_guessed, np.where(are_proper, p.CAPITAL, p.LOWER), shapes).astype(np.uint8)
    are_proper = (are_proper & (shapes != p.LOWER)) | (has_capitals & is_long)[chosen]
    return _with_suffixes(snapshot, tokens, Found(starts, ends, shapes, are_proper, chances[chosen], shares))


def _with_suffixes(snapshot: Snapshot, tokens: Tokens, found: Found) -> Found:
    """Editors often leave `Inc` out of a link, but it is part of the name, and no name by itself."""
    is_suffix = np.append((tokens.gaps == OPEN) & (tokens.cases != LOWER_CASE), False)
    is_suffix[is_suffix] = snapshot.basis.habits.are_suffixes(tokens, np.flatnonzero(is_suffix))
    if not is_suffix.any():
        return found
    found = found.select(~(is_suffix[found.starts] & is_suffix[found.ends - 1] & (found.ends - found.starts > 1)))
    following = np.append(found.starts[1:], len(tokens.codes))
    for _ in range(MAX_SUFFIXES):
        found.ends[found.are_proper & is_suffix[found.ends] & (found.ends < following[: len(found.ends)])] += 1
    return found
