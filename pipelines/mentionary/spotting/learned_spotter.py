"""The spotter's model says how likely an editor would be to link each proposal, and the best of those are kept."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, find_all, pick
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES
from mentionary.learning.mlp import MLP
from mentionary.learning.probabilities import sigmoid
from mentionary.spotting import proposals, word_statistics
from mentionary.spotting.lexicon import wiki_lexicon
from mentionary.spotting.word_statistics import MAX_SUFFIXES, WORD_STATISTICS
from mentionary.storage.packs import read_pack
from mentionary.tables import Table
from mentionary.text import phrases as p
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, LOWER_CASE, WORD, Tokens
from mentionary.text.tokenizer import OPEN, SENTENCE

# The least probability of a link. Acronyms, and long or unknown runs of capitals, are names even if few editors would
# link them. A known word with a capital may be `Tuesday`.
_NAME_FLOOR, _WORD_FLOOR, _CONCEPT_FLOOR = 0.03, 0.25, 0.1
_COMMON_WORD = 0.35  # about 600 uses
_CHUNK_WORDS = 1 << 14


class SpotterModel(NamedTuple):
    """Two MLPs. Editors leave many names unlinked, so bounds are learnt apart, from just the places with a link."""

    linked: MLP  # whether an editor would link it
    bounded: MLP  # whether a link there has these bounds

    def arrays(self) -> Table:
        """Returns the weights by their stored names."""
        return {
            f"{name}.{part}": values for name, each in self._asdict().items() for part, values in each._asdict().items()
        }


def _load(path: Path) -> SpotterModel | None:
    """Returns None if the wiki was too small to learn a model."""
    if not (stored := read_pack(path, verify=True)):
        return None
    return SpotterModel(*(MLP(*(stored[f"{name}.{part}"] for part in MLP._fields)) for name in SpotterModel._fields))


SPOTTER_MODEL = Artefact("train-mentions", lambda build: build.basis / "spotter.pack", _load)


class Found(NamedTuple):
    """These token ranges do not overlap, and are in order."""

    starts: Array
    ends: Array
    shapes: Array
    are_proper: Array
    link_probabilities: Array  # that an editor would link it
    bound_probabilities: Array  # that these are its bounds

    def select(self, rows: Array) -> "Found":
        """Returns some of the ranges."""
        return Found(*(column[rows] for column in self))


def proposals_in(base: Base, tokens: Tokens) -> tuple[proposals.Proposals, Array, Array]:
    """Returns the phrases that may be mentions, the statistics of each token, and the features by proposal."""
    statistics, lexicon = base[WORD_STATISTICS].of(tokens.vocabulary)[tokens.codes], wiki_lexicon(base)
    found = proposals.propose(tokens, cases := tokens.cases, statistics, lexicon)
    is_given_name = find_all(base[WORD_WEIGHTS].given_names, tokens.vocabulary[:, WORD] & 0xFFFFFFFF) >= 0
    by_token = tokens.gaps, cases, statistics, is_given_name[tokens.codes]
    return found, statistics, proposals.proposal_features(found, *by_token, lexicon, base[ALIASES])


def find_mentions(base: Base, model: SpotterModel, tokens: Tokens) -> Found:
    """Returns the mentions of a text. A long text is taken some sentences at a time."""
    size, parts = len(tokens.codes), []
    if size <= _CHUNK_WORDS:
        return _find(base, model, tokens)
    cuts = [
        cut + int(np.argmax(tokens.gaps[cut : cut + _CHUNK_WORDS // 2] >= SENTENCE))
        for cut in range(0, size, _CHUNK_WORDS)
    ]
    for first, end in pairwise([*cuts, size]):
        part = _find(base, model, tokens.part(slice(first, end))[0])
        parts.append(part._replace(starts=part.starts + first, ends=part.ends + first))
    return Found(*map(np.concatenate, zip(*parts, strict=True)))


def _find(base: Base, model: SpotterModel, tokens: Tokens) -> Found:
    found, statistics, features = proposals_in(base, tokens)
    probabilities, bounded = (sigmoid(part.logits(features)) for part in model)
    first, last, is_long = tokens.cases[found.starts], tokens.cases[found.ends - 1], found.ends - found.starts > 1
    has_capitals = ((first == CAPITALISED) | (first == ALL_CAPITALS)) & ((last == CAPITALISED) | (last == ALL_CAPITALS))
    is_common = (statistics[found.starts, word_statistics.SEEN] > _COMMON_WORD) & (found.shapes != p.OPENING)
    is_new = (found.rows < 0) & ~is_common
    is_surely_name = has_capitals & (is_long | (last == ALL_CAPITALS) | is_new)
    floors = np.where(is_surely_name, _NAME_FLOOR, np.where(first != LOWER_CASE, _WORD_FLOOR, _CONCEPT_FLOOR))
    chosen, shares = proposals.settle(found.starts, found.ends, bounded * (probabilities >= floors), len(tokens.codes))
    starts, ends, rows, shapes = (column[chosen] for column in found)
    are_proper = np.maximum(*statistics[[starts, ends - 1], word_statistics.CAPITAL]) > 0.5
    are_proper &= pick(wiki_lexicon(base).is_proper, rows, True)
    are_proper = (are_proper & (shapes != p.LOWER)) | (has_capitals & is_long)[chosen]
    return _with_suffixes(base, tokens, Found(starts, ends, shapes, are_proper, probabilities[chosen], shares))


def _with_suffixes(base: Base, tokens: Tokens, found: Found) -> Found:
    """Editors often leave `Inc` out of a link, but it is part of the name, and no name by itself."""
    is_suffix = np.append((tokens.gaps == OPEN) & (tokens.cases != LOWER_CASE), False)
    is_suffix[is_suffix] = base[WORD_STATISTICS].are_suffixes(tokens, np.flatnonzero(is_suffix))
    if not is_suffix.any():
        return found
    found = found.select(~(is_suffix[found.starts] & is_suffix[found.ends - 1] & (found.ends - found.starts > 1)))
    following = np.append(found.starts[1:], len(tokens.codes))
    for _ in range(MAX_SUFFIXES):
        found.ends[found.are_proper & is_suffix[found.ends] & (found.ends < following[: len(found.ends)])] += 1
    return found
