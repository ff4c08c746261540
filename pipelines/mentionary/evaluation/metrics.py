"""Right and wrong answers, and the figures made from them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from statistics import fmean

from mentionary.evaluation.gold import GoldDocument, Span


@dataclass(frozen=True)
class Scores:
    accuracy: float  # the same as recall
    precision: float
    recall: float
    micro_f1: float
    macro_f1: float  # the mean over documents
    mention_mean: float  # the mean accuracy over distinct mentions
    right: int
    answers: int


class Tally:
    def __init__(self, entity_of: Callable[[str], Hashable], mention_of: Callable[[str], str]) -> None:
        self._entity_of, self._mention_of = entity_of, mention_of
        self._totals = Counter[str]()
        self._f1_by_document: list[float] = []
        self._by_mention: dict[str, list[bool]] = defaultdict(list)

    def add(self, document: GoldDocument, answers: Mapping[Span, str]) -> None:
        """`answers` has no NIL."""
        right = linked = 0
        for span, titles in document.titles.items():
            if titles:
                is_right = span in answers and self._entity_of(answers[span]) in map(self._entity_of, titles)
                self._by_mention[self._mention_of(document.text[slice(*span)])].append(is_right)
                right, linked = right + is_right, linked + 1
        given = len(answers.keys() - document.unscored)
        self._totals.update(right=right, linked=linked, given=given)
        if linked or given:
            self._f1_by_document.append(2 * right / (linked + given))

    def scores(self) -> Scores:
        right, linked, given = (self._totals[name] for name in ("right", "linked", "given"))
        return Scores(
            accuracy=right / max(linked, 1),
            precision=right / max(given, 1),
            recall=right / max(linked, 1),
            micro_f1=2 * right / max(linked + given, 1),
            macro_f1=fmean(self._f1_by_document or [0]),
            mention_mean=fmean([fmean(uses) for uses in self._by_mention.values()] or [0]),
            right=right,
            answers=given,
        )
