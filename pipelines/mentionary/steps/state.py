"""Linking is a list of steps. Each takes the state of one document, adds to it, and hands it on."""

from collections.abc import Iterable
from typing import Protocol, Self

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeView
from mentionary.kb.overrides import Override
from mentionary.records import Document, DocumentEntity, Explanation, Link
from mentionary.steps.candidate_scores import BestCandidates, CandidateScores
from mentionary.steps.mentions import ContextEntities, LookUpForms, NameMatches, Spotted
from mentionary.steps.options import Options
from mentionary.steps.passage import Passage
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.plain.edits import PlainText
from mentionary.text.spans import Spans


class Step(Protocol):
    """One step of linking. It is given what it needs when it is made, and never asks which method it is part of."""

    def run(self, state: "LinkingState") -> None:
        """Reads what earlier steps have left in the state, and adds its own results."""


class LinkingState:
    """All that is known so far of one document. The attributes are listed in the order in which steps set them.

    The spans are first the `asked` ones, which were given or spotted; then possible surnames, up to `wanted`; and then
    names that only serve as antecedents. Whatever is by span follows that order.
    """

    plain: PlainText  # the document's text as a reader sees it
    analysis: Analysis  # of the plain text
    given: Array | None = None  # (spans, 2): where the given spans are in the plain text
    spotted: Spotted | None = None  # None if the spans were given
    spans: Spans
    asked: int
    wanted: int
    other_phrases: Spans  # the text's other likely mentions, which can give evidence
    is_spelt_out: Array  # by span: whether the text has its initials as an acronym
    context_entities: ContextEntities | None = None
    forms: LookUpForms
    name_matches: NameMatches | None = None
    known: KnowledgeView
    overrides: dict[int, Override]  # by mention
    candidate_scores: list[CandidateScores]  # by span
    passage: Passage  # the one in hand, for the steps inside `ByPassage`
    best: BestCandidates
    scores: Array  # by span: the probability that its best candidate is right
    explanations: dict[int, Explanation]  # by span
    links: tuple[Link, ...]
    subjects: list[int]  # by link: its row of the known entities or, if it is NIL, the span that has its name in full
    entities: tuple[DocumentEntity, ...] | None = None

    def __init__(self, document: Document, options: Options) -> None:
        self.document, self.options = document, options

    @classmethod
    def of_spans(cls, tokens: Tokens, spans: Spans) -> Self:
        """Returns the state of a text that is at hand only as tokens, as the corpus's articles are in training."""
        state, no_offsets = cls(Document(None, ""), Options("prior")), np.zeros(0, np.int64)
        state.analysis, state.spans = Analysis(tokens, no_offsets, no_offsets, []), spans
        state.asked = state.wanted = len(spans.starts)
        return state

    def through(self, steps: Iterable[Step]) -> Self:
        """Runs some steps in order, and returns this state."""
        for step in steps:
            step.run(self)
        return self

    def text_of(self, spans: Spans, span: int) -> str:
        """Returns the characters of one of some spans."""
        return self.analysis.text[self.analysis.starts[spans.starts[span]] : self.analysis.ends[spans.ends[span] - 1]]
