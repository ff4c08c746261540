"""First paper, section 7: a pruner decides whether to keep a mention's answer.

Each goes by the sense that the model chose and by its probability, so each is stored as a table, with a bit for every
sense and bin of probability.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np

from mentionary.arrays import Array
from mentionary.paper.kernels import forest_loops
from mentionary.paper.validation_sets import seeded

BINS = 128
_WORDS_A_SENSE = BINS // 32


def pack(is_kept: Array) -> Array:
    """Returns marks of (senses, BINS) as the stored table."""
    return np.packbits(is_kept.ravel(), bitorder="little").view(np.uint32)


def keeps(table: Array, senses: Array, probabilities: Array) -> Array:
    """Marks the answers that a stored table lets through, given the sense and the probability of each."""
    bins = bins_of(probabilities)
    return table[senses * _WORDS_A_SENSE + bins // 32] >> bins % 32 & 1 > 0


def bins_of(probabilities: Array) -> Array:
    """Returns the bin of each probability. Bins are finest near 1, where most answers are."""
    return np.minimum(BINS * (1 - np.sqrt(1 - np.clip(probabilities, 0, 1))), BINS - 1).astype(np.int64)


def tally(probabilities: Array, labels: Array) -> Array:
    """Counts uses by chosen sense, bin, and wrong or right, from probabilities of (uses, senses)."""
    counts, chosen = np.zeros((probabilities.shape[1], BINS, 2), np.int64), probabilities.argmax(axis=1)
    np.add.at(counts, (chosen, bins_of(probabilities.max(axis=1)), (chosen == labels).astype(np.int64)), 1)
    return counts


def title_likeness(mention: Array, titles: Sequence[Array]) -> Array:
    """Returns, for each title, its longest run of words in the mention, and shared words over all words."""
    words, rows = mention.tolist(), []
    for title in (title.tolist() for title in titles):
        longest = SequenceMatcher(None, words, title, autojunk=False).find_longest_match().size
        rows.append((longest, len({*words} & {*title}) / max(1, len({*words, *title}))))
    return np.array(rows, np.float64)


def per_mention(counts: Array, likeness: Array, seed: int) -> Array:
    """Marks what to keep by sense and bin, by one random forest on the probability and the title's likeness."""
    cells = np.column_stack([np.tile(np.arange(BINS), len(counts)), np.repeat(likeness, BINS, axis=0)])
    return _forest(cells, counts.reshape(-1, 2), seed & 0x7FFFFFFF).reshape(-1, BINS) >= 0.5


def per_candidate(counts: Array, seed: int) -> Array:
    """Marks what to keep by sense and bin, by a random forest for each sense on the probability alone."""
    cells = np.arange(BINS, dtype=np.float64)[:, None]
    return np.array([_forest(cells, each, seed & 0x7FFFFFFF) >= 0.5 for each in counts])


def by_threshold(counts: Array, beta0: float, beta1: float) -> Array:
    """Marks what to keep by Algorithm 1: each sense's most precise threshold that gives up little F-measure."""
    is_kept = np.ones((len(counts), BINS), bool)
    for sense, each in enumerate(counts):
        if len(bins := np.flatnonzero(each.any(axis=1))):
            answers, right = (np.cumsum(column[bins][::-1])[::-1] for column in (each.sum(axis=1), each[:, 1]))
            precision, f = right / answers, 2 * right / (answers + answers[0])
            is_allowed = (f - f[0] >= beta0) & (precision - precision[0] + f - f[0] >= beta1)
            best = np.where(is_allowed, precision, -1).argmax() if is_allowed.any() else np.lexsort((precision, f))[-1]
            is_kept[sense, : bins[best] if best else 0] = False
    return is_kept


# scikit-learn's forests would make `train-mentions` nearly thirty times as long: see the benchmark `libraries`.
def _forest(cells: Array, counts: Array, seed: int) -> Array:
    """Returns each cell's mean share of right answers in its leaves. Trees are grown in full, on bootstrap samples."""
    if not counts[:, 0].any():
        return np.ones(len(cells))
    return forest_loops.Forest(cells, seeded(seed)).votes(np.repeat(np.arange(counts.size), counts.ravel()))
