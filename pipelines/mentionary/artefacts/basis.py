"""What stays frozen from one dump to the next: the held-out rule, word weights, shared model weights, the spotter."""

from functools import cached_property
from pathlib import Path

import numpy as np

from mentionary.arrays import KEY_MASK, Array, scramble
from mentionary.learning.mlp import Ranker
from mentionary.spotting.proposals import Spotter
from mentionary.spotting.word_statistics import Habits
from mentionary.storage.files import read_json, read_pack, write_json
from mentionary.storage.object_store import exists
from mentionary.text.word_weights import WordWeights

_HELD_OUT_SHARE, _MAX_HELD_OUT = 0.02, 5000
_MIN_ARTICLES_TO_HOLD_OUT = 500
_HELD_OUT_SALT = 0x48454C44


class Basis:
    def __init__(self, folder: Path) -> None:
        self.rule_path = folder / "basis.json"
        self.words_path = folder / "words.pack"
        self.weights_path = folder / "shared-weights.pack"
        self.habits_path = folder / "habits.pack"
        self.spotter_path = folder / "spotter.pack"

    def settle_rule(self, articles: int) -> None:
        if not exists(self.rule_path):
            share = min(_HELD_OUT_SHARE, _MAX_HELD_OUT / articles) if articles >= _MIN_ARTICLES_TO_HOLD_OUT else 0.0
            write_json(self.rule_path, {"articles": articles, "held_out_share": share})

    @cached_property
    def _rule(self) -> dict[str, float]:
        return read_json(self.rule_path)

    @property
    def articles(self) -> int:
        return int(self._rule["articles"])

    def is_held_out(self, page_ids: Array) -> Array:
        return _draw(page_ids) < self._rule["held_out_share"]

    def is_for_fitting(self, page_ids: Array, at_most: int) -> Array:
        """The lower half of the held-out articles."""
        return _draw(page_ids) < min(self._rule["held_out_share"] / 2, at_most / self.articles)

    def is_for_measuring(self, page_ids: Array, at_most: int) -> Array:
        """The upper half, on which nothing is ever fitted."""
        share = self._rule["held_out_share"]
        return self.is_held_out(page_ids) & (_draw(page_ids) >= max(share / 2, share - at_most / self.articles))

    @cached_property
    def words(self) -> WordWeights:
        return WordWeights(**read_pack(self.words_path))

    @cached_property
    def shared_weights(self) -> Array:
        return read_pack(self.weights_path, verify=True)["weights"]

    @cached_property
    def habits(self) -> Habits:
        return Habits(**read_pack(self.habits_path))

    @cached_property
    def spotter(self) -> Spotter | None:
        """None if the wiki was too small to learn one."""
        stored = read_pack(self.spotter_path, verify=True)
        rankers = (Ranker(*(stored[f"{name}.{part}"] for part in Ranker._fields)) for name in Spotter._fields)
        return Spotter(*rankers) if stored else None


def _draw(page_ids: Array) -> Array:
    return scramble(page_ids ^ np.int64(_HELD_OUT_SALT)) / KEY_MASK
