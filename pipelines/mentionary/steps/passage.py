"""A long text is scored a passage at a time, so that time and memory grow only with its length."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, lengths_of
from mentionary.steps.candidate_scores import CandidateScores
from mentionary.text.context_features import ContextFeatures
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import Phrases


class Shortlist(NamedTuple):
    """The candidates of use i are the rows `offsets[i]:offsets[i + 1]` of the other arrays."""

    offsets: Array
    senses: Array  # positions among the alias table's senses, or -1 for an entity that only has a similar title
    keys: Array
    entities: Array  # rows of the known entities


@dataclass(slots=True)
class Passage:
    """Some of a text's spans, called its uses, with token offsets that count from `origin`."""

    spans: Array  # each use's number among the text's spans
    origin: int
    contexts: Contexts
    phrases: Phrases
    context_features: ContextFeatures
    alias_rows: Array  # -1 for an unknown phrase
    shortlist: Shortlist
    candidate_scores: list[CandidateScores]  # by use
    # Steps set these two, which have a value for each row of the shortlist.
    model_probabilities: Array = field(init=False)  # -1 where no model covers the candidate
    probabilities: Array = field(init=False)

    def by_mention(self, min_candidates: int = 0) -> Iterator[tuple[int, Array]]:
        """Yields each mention's key with its uses."""
        uses, sizes = defaultdict[int, list[int]](list), lengths_of(self.shortlist.offsets).tolist()
        for use, mention in enumerate(self.phrases.mentions.tolist()):
            if sizes[use] >= min_candidates:
                uses[mention].append(use)
        return ((mention, np.array(own)) for mention, own in uses.items())
