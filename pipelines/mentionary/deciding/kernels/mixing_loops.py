"""The one place where the sources' claims on a mention are joined, in the order of `core.precedence`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.mentionary.core.batch import INHERITED
from cython.cimports.mentionary.core.precedence import ANTECEDENT, BLOCKED_ROW, CATALOGUE, WIKI
from cython.cimports.mentionary.kb.entities import NIL_ROW
from cython.cimports.mentionary.kernels.views import Index, OutDoubleRows, OutInt64Rows

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.batch import CandidateTable, MentionTable


class Mixer:
    """Mixes one mention at a time. It sees later changes to what the mentions inherit."""

    def __init__(self, mentions: MentionTable, candidates: CandidateTable) -> None:
        self._offsets, self._entities, self._answers = candidates.offsets, candidates.entities, candidates.answers
        self._sources, self._claims = candidates.sources, candidates.probabilities
        self._own_shares, self._inherited = mentions.own_shares, mentions.inherited
        self._inherited_probabilities = mentions.inherited_probabilities
        self._has_merges = candidates.answers is not candidates.entities
        most: Index = 0
        for mention in range(len(self._offsets) - 1):
            most = max(most, self._offsets[mention + 1] - self._offsets[mention])
        self.candidates, self._deciders = np.empty(most + INHERITED, np.int64), np.empty(most + INHERITED, np.int64)
        self.probabilities, self._largest_parts = np.empty(most + INHERITED), np.empty(most + INHERITED)

    def best_candidates(self) -> tuple[Array, ...]:
        """Returns the fields of `BestCandidates`."""
        size = len(self._offsets) - 1
        rows: OutInt64Rows = np.empty((5, size), np.int64)
        numbers: OutDoubleRows = np.zeros((4, size))
        with cython.nogil:
            for mention in range(size):
                self.mix(mention)
                rows[0, mention], rows[1, mention], rows[2, mention] = -1, NIL_ROW, NIL_ROW
                if self.best >= 0:
                    candidate = rows[0, mention] = self.candidates[self.best]
                    rows[1, mention], rows[2, mention] = self._entities[candidate], self._answers[candidate]
                    numbers[0, mention] = self.probabilities[self.best]
                for place in range(self.count):
                    if place != self.best:
                        numbers[1, mention] = max(numbers[1, mention], self.probabilities[place])
                numbers[2, mention], numbers[3, mention] = self.total(), self.count
                rows[3, mention], rows[4, mention] = self.decider, NIL_ROW
                if self._blocked_probability > numbers[0, mention]:
                    rows[4, mention] = self._entities[self._blocked]
        by_row, by_number = rows.base, numbers.base
        return by_row[0], by_row[1], by_row[2], *by_number, by_row[3], by_row[4]

    def answers_of(self, mention: Index) -> dict[int, float]:
        """Returns the probability of each of a mention's answers, by its row of the known entities."""
        self.mix(mention)
        return {self.answer(place): self.probabilities[place] for place in range(self.count)}

    def mix(self, mention: Index) -> cython.void:
        row, end = self._offsets[mention], self._offsets[mention + 1]
        self.count, self._blocked_probability = 0, 0.0
        while row < end and self._sources[row] < ANTECEDENT:
            row = self._take_source(row, end)
        self._inherit(mention)
        while row < end:
            row = self._take_source(row, end)
        self._choose()

    def answer(self, place: Index) -> Index:
        return self._answers[self.candidates[place]] if place >= 0 else NIL_ROW

    def total(self) -> float:
        total = 0.0
        for place in range(self.count):
            total += self.probabilities[place]
        return total

    def probability_of(self, answer: Index) -> float:
        for place in range(self.count):
            if self.answer(place) == answer:
                return self.probabilities[place]
        return 0

    def _take_source(self, first: Index, end: Index) -> Index:
        """Adds the candidates of the source that starts at a row, and returns the row after them."""
        source, last, claimed, blocked = self._sources[first], first, 0.0, 0.0
        while last < end and self._sources[last] == source:
            if self._answers[last] == BLOCKED_ROW:
                blocked += max(self._claims[last], 0.0)
            else:
                claimed += max(self._claims[last], 0.0)
            last += 1
        # A ranker's other candidates keep their odds against each other, and against none of them being right.
        scale = 1 / max(1 - blocked, 1e-9) if source <= CATALOGUE else 1.0
        self._leave(1 - claimed * scale)
        earlier = self.count
        for row in range(first, last):
            if self._answers[row] != BLOCKED_ROW:
                if self._claims[row] >= 0:
                    self._add(row, min(1.0, self._claims[row] * scale), source, earlier)
            elif self._claims[row] * scale > self._blocked_probability:
                self._blocked, self._blocked_probability = row, self._claims[row] * scale
        return last

    def _inherit(self, mention: Index) -> cython.void:
        if self._own_shares[mention] < 1:
            self._leave(self._own_shares[mention])
        earlier = self.count
        for rank in range(INHERITED):
            if self._inherited[mention, rank] >= 0:
                self._add(
                    self._inherited[mention, rank], self._inherited_probabilities[mention, rank], ANTECEDENT, earlier
                )

    def _leave(self, share: float) -> cython.void:
        share = max(share, 0.0)
        self._blocked_probability *= share
        for place in range(self.count):
            self.probabilities[place] *= share
            self._largest_parts[place] *= share

    def _add(self, candidate: Index, probability: float, source: Index, earlier: Index) -> cython.void:
        """Unless entities are merged, only the `earlier` answers, which are of other sources, can be the same."""
        place: Index = self.count
        for other in range(self.count if self._has_merges else earlier):
            if self.answer(other) == self._answers[candidate]:
                place = other
                break
        if place == self.count:
            self.count, self.probabilities[place], self._largest_parts[place] = place + 1, 0, -1
        self.probabilities[place] += probability
        if probability > self._largest_parts[place]:
            self.candidates[place], self._largest_parts[place], self._deciders[place] = candidate, probability, source

    def _choose(self) -> cython.void:
        """Of two that are level, the earlier wins. Where NIL has most of the probability, no answer is left."""
        kept: Index = 0
        top = 0.0
        self.best, self.decider = -1, WIKI
        for place in range(self.count):
            if self.answer(place) == NIL_ROW:
                if self.probabilities[place] > 0.5:
                    self.count, self.best, self.decider = 0, -1, self._deciders[place]
                    return
                continue
            if self.probabilities[place] > top:
                self.best, self.decider, top = kept, self._deciders[place], self.probabilities[place]
            self.candidates[kept], self.probabilities[kept] = self.candidates[place], self.probabilities[place]
            kept += 1
        self.count = kept
