"""The lexicon holds the known phrases with their link probabilities, ready for a search in running text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, power_of_two
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.builds import Build
from mentionary.kb.aliases import ALIASES
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack
from mentionary.text.codes import SHAPES

CERTAIN = 255  # a link probability of 1, as a byte


class Lexicon(NamedTuple):
    """A lexicon has a row for each phrase, sorted by key."""

    keys: Array
    probabilities: Array  # by phrase and shape, as bytes
    is_proper: Array  # whether the wiki mostly writes it with capitals
    reach: Array  # by the low bits of the key of two words: the longest phrase that starts with them


def new_reach(phrases: int) -> Array:
    """Returns an empty `reach` for a lexicon of so many phrases."""
    return np.zeros(power_of_two(4 * phrases + 16), np.uint8)


def extend_reach(reach: Array, heads: Array, lengths: Array) -> None:
    """Enters some phrases in a `reach`, by the keys of their first two words."""
    longer = lengths > 1
    np.maximum.at(reach, heads[longer] & (len(reach) - 1), lengths[longer])


_NO_PHRASES = {"chances": np.zeros((0, SHAPES), np.uint8), "is_proper": np.zeros(0, bool)}
REACH = Artefact(
    "train-mentions",
    lambda build: build.models / "reach.pack",
    lambda path: read_pack(path)["reach"],
    lambda _: new_reach(0),
)
LINK_PROBABILITIES = Artefact(
    "train-mentions", lambda build: build.models / "chances.pack", read_pack, lambda _: _NO_PHRASES
)


def wiki_lexicon(base: Base) -> Lexicon:
    """Returns the lexicon of a base. It has a row for each row of the alias table."""
    stored = base[LINK_PROBABILITIES]
    return Lexicon(base[ALIASES].keys, stored["chances"], stored["is_proper"], base[REACH])


def lexicon_of(keys: Array, heads: Array, lengths: Array, probabilities: Array, is_proper: Array) -> Lexicon:
    """Returns the lexicon of a segment's phrases."""
    extend_reach(reach := new_reach(len(keys)), heads, lengths)
    return Lexicon(keys, probabilities, is_proper, reach)


def lexicon_in_any_case(keys: Array, heads: Array, lengths: Array) -> Lexicon:
    """Returns a lexicon that finds some phrases however they are written."""
    return lexicon_of(keys, heads, lengths, np.full((len(keys), SHAPES), CERTAIN, np.uint8), np.ones(len(keys), bool))


def linked_path(build: Build, partition: int) -> Path:
    """Returns the file of a partition's token ranges that count as linked: links, and an article's own name."""
    return numbered(build.annotations, "linked", partition)
