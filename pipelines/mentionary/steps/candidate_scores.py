"""These records hold how likely each candidate of a span is, and which one came first."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from mentionary.arrays import Array

# In place of a row of the known entities, this says that a span means no entity.
NIL_ROW = -1
Probabilities = dict[int, float]  # by row of the known entities


@dataclass(slots=True)
class CandidateScores:
    """The probabilities of one span's candidates. What they leave of 1 is the probability that none is right."""

    wiki: Probabilities = field(default_factory=dict)
    taught: Probabilities | None = None  # what the examples claim, NIL included; `wiki` shares out the rest
    is_settled: bool = False  # by an example in its own sentence, or by a rule
    rule: int | None = None  # the rule that settled it, or that blocked its best candidate
    listed: Collection[int] = ()  # the rows that only the catalogue gives this mention
    antecedent: int | None = None  # the span that this one is short for
    pruned: Collection[int] = ()  # the rows that the mention's pruner would not let through
    supporters: dict[int, tuple[str, ...]] | None = None  # by a candidate's key; only for explanations

    def settle(self, row: int, probability: float, rule: int | None = None) -> None:
        """Makes a row, or NIL_ROW, the answer whatever later evidence says."""
        self.taught, self.is_settled, self.rule = {row: probability}, True, rule

    def probabilities(self) -> Probabilities:
        """Returns the wiki's probabilities mixed with what was taught. Where NIL was taught, there are none."""
        if not self.taught:
            return self.wiki
        if self.taught.get(NIL_ROW, 0) > 0.5:
            return {}
        rest = 1 - sum(self.taught.values())
        mixed = {row: rest * value for row, value in self.wiki.items()}
        return mixed | {row: value + mixed.get(row, 0) for row, value in self.taught.items() if row != NIL_ROW}


class BestCandidates(NamedTuple):
    """The best candidate of each span. Each array has a value for each span."""

    rows: Array  # of the known entities, or NIL_ROW
    probabilities: Array
    runners_up: Array  # the second highest probability
    totals: Array  # of all its candidates' probabilities
    candidate_counts: Array
    sources: Array  # the longest antecedent that has the same best candidate, or else the span itself
