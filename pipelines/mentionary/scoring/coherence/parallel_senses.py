"""Where one country is a rugby team, the others likely are too. Such senses have titles that end alike."""

import numpy as np

from mentionary.arrays import owners, run_offsets
from mentionary.scoring.coherence.kernels import ending_loops
from mentionary.steps.state import LinkingState


class AgreeOnEndings:
    """Raises the senses whose ending is common in the passage. That share is found by expectation maximisation."""

    def run(self, state: LinkingState) -> None:
        passage = state.passage
        endings = ending_loops.endings(passage.shortlist, state.known.entities, passage.contexts)
        if len(rows := endings.nonzero()[0]) < 2:
            return
        rows = rows[np.argsort(endings[rows], kind="stable")]
        uses = owners(passage.shortlist.offsets)[rows]
        by_ending = rows, uses, run_offsets(endings[rows])
        ending_loops.reweigh(passage.probabilities, passage.shortlist.offsets, passage.phrases.mentions, *by_ending)
