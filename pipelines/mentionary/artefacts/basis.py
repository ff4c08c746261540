"""The basis stays frozen from one dump to the next. Its first two artefacts are the held-out rule and word weights."""

from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import KEY_MASK, Array, scramble
from mentionary.artefacts.artefact import Artefact
from mentionary.storage.json_files import read_json
from mentionary.storage.packs import read_pack
from mentionary.text.word_weights import WordWeights, weigh_by_language

_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.02, 5000
_MIN_ARTICLES_TO_HOLD_OUT = 500
# A wiki of so many articles is pruned in full. A smaller one has the room for more, in proportion.
_THRIFTY_ARTICLES = 30_000
_HELD_OUT_SALT = 0x48454C44


class HeldOutRule(NamedTuple):
    """Says by page id which articles are set aside. Each method takes an array of ids, and returns a mark for each."""

    articles: int  # in the dump that the basis was made from
    held_out_share: float
    thrift: float = 0.0  # how far what its builds store is pruned: from not at all, to 1

    @classmethod
    def for_wiki(cls, articles: int, is_pruned: bool = True) -> Self:
        """Returns the rule for a wiki of so many articles. A small one holds none out."""
        share = min(_HELD_OUT_SHARE, _MAX_HELD_OUT / articles) if articles >= _MIN_ARTICLES_TO_HOLD_OUT else 0.0
        return cls(articles, share, is_pruned * min(1.0, articles / _THRIFTY_ARTICLES))

    def is_held_out(self, page_ids: Array) -> Array:
        """Marks the articles whose links enter no count, profile, edge or model."""
        return _draw(page_ids) < self.held_out_share

    def is_for_fitting(self, page_ids: Array, at_most: int) -> Array:
        """Marks the lower half of the held-out articles, or about `at_most` of them."""
        return _draw(page_ids) < min(self.held_out_share / 2, at_most / self.articles)

    def is_for_measuring(self, page_ids: Array, at_most: int) -> Array:
        """Marks the upper half, on which nothing is ever fitted, or about `at_most` of them."""
        share = self.held_out_share
        return self.is_held_out(page_ids) & (_draw(page_ids) >= max(share / 2, share - at_most / self.articles))


def may_be_held_out(page_ids: Array) -> Array:
    """Marks the articles that a wiki of some size sets aside, for what is learnt before its size is known."""
    return _draw(page_ids) < _HELD_OUT_SHARE


def _draw(page_ids: Array) -> Array:
    return scramble(page_ids ^ np.int64(_HELD_OUT_SALT)) / KEY_MASK


HELD_OUT_RULE = Artefact(
    "extend", lambda build: build.basis / "basis.json", lambda path: HeldOutRule(**read_json(path))
)
WORD_WEIGHTS = Artefact(
    "extend",
    lambda build: build.basis / "words.pack",
    lambda path: WordWeights(**read_pack(path)),
    lambda build: weigh_by_language(build.analyzer, build.site.facts.function_words),
)
