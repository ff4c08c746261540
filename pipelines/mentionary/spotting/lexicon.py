"""The lexicon holds the known phrases with their link probabilities, ready for a search in running text."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, power_of_two
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.builds import Build
from mentionary.kb.aliases import ALIASES
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.overrides import Overrides
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack
from mentionary.text.phrases import SHAPES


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


REACH = Artefact("train-mentions", lambda build: build.models / "reach.pack", lambda path: read_pack(path)["reach"])
LINK_PROBABILITIES = Artefact("train-mentions", lambda build: build.models / "chances.pack", read_pack)


def wiki_lexicon(base: Base) -> Lexicon:
    """Returns the lexicon of a base. It has a row for each row of the alias table."""
    stored = base[LINK_PROBABILITIES]
    return Lexicon(base[ALIASES].keys, stored["chances"], stored["is_proper"], base[REACH])


def taught_lexicon(overrides: Overrides) -> Lexicon:
    """Returns the lexicon of the mentions that users have taught."""
    rows = [overrides.references[key].spotting for key in overrides.mentions.tolist()]
    heads, lengths = np.array([row.head for row in rows], np.int64), np.array([row.length for row in rows], np.uint8)
    extend_reach(reach := new_reach(len(rows)), heads, lengths)
    probabilities = np.array([row.probabilities for row in rows], np.uint8).reshape(-1, SHAPES)
    return Lexicon(overrides.mentions, probabilities, np.array([row.is_proper for row in rows], bool), reach)


def linked_path(build: Build, partition: int) -> Path:
    """Returns the file of a partition's token ranges that count as linked: links, and an article's own name."""
    return numbered(build.annotations, "linked", partition)


def catalogue_lexicon(catalogue: Catalogue) -> Lexicon:
    """Returns the lexicon of a catalogue's names."""
    stored, mentions = catalogue.lexicon, catalogue.names.mentions
    extend_reach(reach := new_reach(len(mentions)), stored["heads"], stored["lengths"])
    return Lexicon(mentions, stored["probabilities"], stored["is_proper"], reach)
