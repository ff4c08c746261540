"""An outcome says what became of a gold mention or an answer. Every figure of an evaluation follows from those."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from mentionary.arrays import Array
from mentionary.evaluation.gold import GoldDocument, Span
from mentionary.records import standard_type

NOT_SPOTTED, NO_CANDIDATE, WRONG_CANDIDATE, PRUNED, SPURIOUS = CAUSES = (
    "not spotted", "no candidate", "wrong candidate", "pruned", "spurious",
)  # fmt: skip
BINS = 15


class Guess(NamedTuple):
    """A guess is a linker's best candidate for a span, even if its score is under the threshold."""

    title: str | None
    score: float | None
    has_right_candidate: bool = True  # as far as is known
    type: str | None = None
    is_within_reach: bool = True  # whether the right candidate is among the top k


class Outcome(NamedTuple):
    """An outcome is one span's guess, with the cause of its error if it is one."""

    document: GoldDocument
    span: Span
    guess: Guess
    is_right: bool  # of the guess
    cause: str | None  # of the error, if it is one


class Outcomes:
    """What became of one gold set's mentions, gathered a document at a time."""

    def __init__(self, entity_of: Callable[[str], Hashable], threshold: float, shows_nil: bool) -> None:
        """With `shows_nil`, a span that is under the threshold still counts as spotted."""
        self.all: list[Outcome] = []
        self.threshold = threshold
        self._f1_by_document: list[float] = []
        self._entity_of, self._shows_nil, self._counts = entity_of, shows_nil, Counter[str]()

    def is_answer(self, guess: Guess) -> bool:
        """Tells whether a guess is an entity that reaches the threshold."""
        return guess.title is not None and (guess.score is None or guess.score >= self.threshold)

    def add(self, document: GoldDocument, guesses: dict[Span, Guess]) -> None:
        """Adds the outcome of each span that a document or its guesses have."""
        for span, kind in document.types.items():
            self._counts.update(typed=1, type_right=span in guesses and _is_same_type(guesses[span].type, kind))
        guesses = {span: guess for span, guess in guesses.items() if span not in document.unscored}
        gold = {span: set(map(self._entity_of, titles)) for span, titles in document.titles.items()}
        guessed = {span: self._entity_of(guess.title) for span, guess in guesses.items() if guess.title}
        answers = {span for span, guess in guesses.items() if self.is_answer(guess)}
        for span in sorted({*gold, *guesses}):
            is_right, guess = guessed.get(span) in gold.get(span, ()), guesses.get(span, Guess(None, None))
            if not gold.get(span):
                cause = SPURIOUS if span in answers else None
            elif is_right:
                cause = None if span in answers else PRUNED
            elif span not in guesses:
                cause = NOT_SPOTTED
            else:
                cause = WRONG_CANDIDATE if guess.title and guess.has_right_candidate else NO_CANDIDATE
            self.all.append(Outcome(document, span, guess, is_right, cause))
        linked, nil = ({span for span in gold if bool(gold[span]) == is_linked} for is_linked in (True, False))
        self._count("spotting", set(gold), set(guesses) if self._shows_nil else answers, lambda *_: True)
        right = self._count("end_to_end", linked, answers, lambda own, answer: guessed[answer] in gold[own])
        if linked or answers:
            self._f1_by_document.append(2 * right / (len(linked) + len(answers)))
        unmatched = nil - {each for each, other in _overlapping(nil, answers - linked)}
        self._counts.update(nil=len(nil), nil_right=len(unmatched))

    def headline(self, mention_of: Callable[[str], str]) -> dict[str, Any]:
        """Returns accuracy, precision and F1 on exact spans. `mention_of` gives the normal form of a span's text."""
        right, linked, given = (self._counts[f"end_to_end {name}"] for name in ("exact", "gold", "given"))
        by_mention = defaultdict(list)
        for document, span, _, _, cause in self.all:
            if document.titles.get(span):
                by_mention[mention_of(document.text[slice(*span)])].append(cause is None)
        shares = _shares(right, given, linked)
        return {
            "accuracy": shares["recall"],
            "precision": shares["precision"],
            "recall": shares["recall"],
            "micro_f1": shares["f1"],
            "macro_f1": fmean(self._f1_by_document or [0]),
            "mention_mean": fmean([fmean(uses) for uses in by_mention.values()] or [0]),
            "right": right,
            "answers": given,
        }

    def figures(self) -> dict[str, Any]:
        """Returns the figures for raw text, the calibration error and the errors by cause."""
        counts = self._counts
        scores, is_right = self.scored(self.threshold)
        return {
            task: {
                match: _shares(counts[f"{task} {match}"], counts[f"{task} given"], counts[f"{task} gold"])
                for match in ("exact", "overlap")
            }
            for task in ("spotting", "end_to_end")
        } | {
            "nil_accuracy": counts["nil_right"] / counts["nil"] if counts["nil"] else None,
            "type_accuracy": counts["type_right"] / counts["typed"] if counts["typed"] else None,
            "calibration_error": calibration_error(scores, is_right) if len(scores) else None,
            "errors": dict.fromkeys(CAUSES, 0) | Counter(each.cause for each in self.all if each.cause),
        }

    @property
    def linked(self) -> int:
        """So many gold mentions have an entity."""
        return self._counts["end_to_end gold"]

    def scored(self, threshold: float = 0) -> tuple[Array, Array]:
        """Returns the score of each guess that has one, and whether the guess is right."""
        kept = [each for each in self.all if each.guess.title and each.guess.score is not None]
        scores, is_right = (
            np.array([each.guess.score for each in kept]),
            np.array([each.is_right for each in kept], bool),
        )
        return scores[scores >= threshold], is_right[scores >= threshold]

    def _count(self, task: str, gold: set[Span], given: set[Span], agrees: Callable[[Span, Span], bool]) -> int:
        """Matches each span once, exact matches first, and returns the number of those."""
        exact = {span for span in gold & given if agrees(span, span)}
        found, used = set[Span](), set[Span]()
        for right, answer in _overlapping(gold - exact, given - exact):
            if right not in found and answer not in used and agrees(right, answer):
                found.add(right)
                used.add(answer)
        sizes = {"gold": len(gold), "given": len(given), "exact": len(exact), "overlap": len(exact) + len(found)}
        self._counts.update({f"{task} {name}": size for name, size in sizes.items()})
        return len(exact)


def _is_same_type(guess: str | None, gold: str) -> bool:
    """A gold set of names may have no `concept`, so that counts as `other`."""
    guessed, right = (standard_type(each).lower() for each in (guess or "", gold))
    return guessed == right or (guessed, right) == ("concept", "other")


def reliability(scores: Array, is_right: Array) -> list[tuple[float, float, int]]:
    """Returns, for bins of equal size, the mean score, the share that is right, and the size."""
    # Shuffled first, so that equal scores are not binned in the order of the documents.
    shuffled = np.random.default_rng(0).permutation(len(scores))
    bins = np.array_split(shuffled[np.argsort(scores[shuffled], kind="stable")], BINS)
    return [(float(scores[rows].mean()), float(is_right[rows].mean()), len(rows)) for rows in bins if len(rows)]


def calibration_error(scores: Array, is_right: Array) -> float:
    """Returns the mean gap between the scores and the share of them that is right."""
    return sum(abs(score - share) * size for score, share, size in reliability(scores, is_right)) / len(scores)


def precision_recall(scores: Array, is_right: Array, linked: int) -> tuple[Array, Array, Array]:
    """Returns each distinct score, the highest first, with the precision and recall of that threshold."""
    distinct, numbers = np.unique(-scores, return_inverse=True)
    right = np.cumsum(np.bincount(numbers, is_right))
    return -distinct, right / np.cumsum(np.bincount(numbers)), right / max(linked, 1)


def _overlapping(firsts: set[Span], seconds: set[Span]) -> Sequence[tuple[Span, Span]]:
    ordered = sorted(seconds)
    reached = list(accumulate((end for _, end in ordered), max))
    return [
        (first, second)
        for first in sorted(firsts)
        for second in ordered[bisect_left(reached, first[0] + 1) : bisect_left(ordered, (first[1], 0))]
        if second[1] > first[0]
    ]


def _shares(right: int, given: int, gold: int) -> dict[str, float]:
    return {"precision": right / max(given, 1), "recall": right / max(gold, 1), "f1": 2 * right / max(given + gold, 1)}
