"""Where one country is a rugby team, the others likely are too. Such senses have titles that end alike."""

import numpy as np

from mentionary.arrays import owners, run_offsets
from mentionary.coherence.kernels import ending_loops
from mentionary.core.passages import Passages


def agree_on_endings(passages: Passages) -> None:
    """A scorer. It raises the senses whose ending is common in a passage, by expectation maximisation of that share."""
    endings = ending_loops.endings(passages.shortlist, passages.batch.known.entities, passages.contexts)
    if len(rows := endings.nonzero()[0]) < 2:
        return
    rows = rows[np.argsort(endings[rows], kind="stable")]
    uses = owners(passages.shortlist.offsets)[rows]
    by_ending = rows, uses, run_offsets(endings[rows], owners(passages.bounds)[uses])
    ending_loops.reweigh(passages.probabilities, passages.shortlist.offsets, passages.phrases.mentions, *by_ending)
