"""The last step of every method turns the scored spans into links."""

from dataclasses import dataclass
from heapq import nlargest
from operator import attrgetter

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import ENTITY_FIELDS, Candidate, Link
from mentionary.steps.candidate_scores import NIL_ROW
from mentionary.steps.mentions import Spotted
from mentionary.steps.state import LinkingState

# A phrase that editors seldom link is a mention only if the linker is sure of it.
_MIN_PROBABILITY_OF_BOTH = 0.05
_shown = attrgetter(*ENTITY_FIELDS)


@dataclass(frozen=True)
class MakeLinks:
    """Makes one link for each given span, or else one for each spotted mention that is worth showing."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        maker = _LinkMaker(state, self.kb)
        if state.spotted is None:
            state.links = tuple(maker.link(span, *offsets) for span, offsets in enumerate(state.document.spans or ()))
            return
        spans = _mentions(state, state.spotted)
        starts, ends = (
            state.analysis.starts[state.spans.starts[spans]],
            state.analysis.ends[state.spans.ends[spans] - 1],
        )
        links = map(maker.link, spans.tolist(), starts.tolist(), ends.tolist())
        state.links = tuple(link for link in links if link.title is not None or state.options.spot == "names")


def _mentions(state: LinkingState, spotted: Spotted) -> Array:
    """Returns the spans that turned out to be mentions, in the order of the text."""
    probabilities = spotted.link_probabilities
    is_likely = probabilities * state.scores[: state.asked] >= _MIN_PROBABILITY_OF_BOTH
    are_surnames = [_is_surname(state, span) for span in range(state.asked, state.wanted)]
    spans = np.flatnonzero(np.append(spotted.is_name | (probabilities == 1) | is_likely, are_surnames))
    return spans[np.argsort(state.spans.starts[spans])]


def _is_surname(state: LinkingState, span: int) -> bool:
    row = state.best.rows[span]
    is_short_form = state.candidate_scores[span].antecedent is not None and row != NIL_ROW
    return is_short_form and bool(state.known.entities.is_person[row])


class _LinkMaker:
    def __init__(self, state: LinkingState, kb: KnowledgeBase) -> None:
        self._state, self._kb = state, kb
        self._rows, self._rounded = state.best.rows.tolist(), state.scores.round(4).tolist()
        self._described: dict[int, tuple[str, int | None, str | None, str | None]] = {}

    def link(self, span: int, start: int, end: int) -> Link:
        state, row, score = self._state, self._rows[span], self._rounded[span]
        mention, explanation = state.document.text[start:end], state.explanations.get(span)
        candidates = self._candidates(span) if state.options.top_k else None
        if row == NIL_ROW or score < state.options.threshold:
            return Link(start, end, mention, candidates=candidates, explanation=explanation)
        return Link(start, end, mention, *self._describe(row), score, candidates, explanation)

    def _candidates(self, span: int) -> tuple[Candidate, ...]:
        """The others keep their order and proportions, below the best one's score and within what it leaves."""
        state = self._state
        probabilities, best, score = (
            state.candidate_scores[span].probabilities(),
            state.best.probabilities[span],
            state.scores[span],
        )
        scale = float(min(score / max(best, 1e-9), (1 - score) / max(1 - best, 1e-9)))
        return tuple(
            Candidate(*self._describe(row), round(probabilities[row] * scale, 4) if rank else self._rounded[span])
            for rank, row in enumerate(nlargest(state.options.top_k, probabilities, key=probabilities.__getitem__))
        )

    def _describe(self, row: int) -> tuple[str, int | None, str | None, str | None]:
        if row not in self._described:
            self._described[row] = _shown(self._kb.entity_at(self._state.known.entities, row))
        return self._described[row]
