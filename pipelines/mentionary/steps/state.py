"""Linking is a list of steps. Each takes the state of one document, adds to it, and hands it on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol, Self

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeView
from mentionary.kb.overrides import Override
from mentionary.records import Document, DocumentEntity, Explanation, Link
from mentionary.steps.candidate_scores import BestCandidates, CandidateScores
from mentionary.steps.mentions import ContextEntities, LookUpForms, NameMatches, Spotted, SymbolName
from mentionary.steps.options import Options
from mentionary.steps.passage import Passage
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.plain.edits import PlainText
from mentionary.text.spans import Spans


class Step(Protocol):
    """One step of linking. It is given what it needs when it is made, and never asks which method it is part of."""

    def run(self, state: "LinkingState") -> None:
        """Reads what earlier steps have left in the state, and adds its own results."""


def run_together(states: Sequence["LinkingState"], steps: Iterable[Step]) -> None:
    """Runs each step on all of a batch of documents before the next, while its code and tables are in the CPU's caches.

    A step that holds other steps has a `run_many`, so that it can do the same.
    """
    for step in steps:
        if run_many := getattr(step, "run_many", None):
            run_many(states)
        else:
            for state in states:
                step.run(state)


class LinkingState:
    """All that is known so far of one document. The attributes are listed in the order in which steps set them.

    The spans are first the `asked` ones, which were given or spotted; then possible surnames, up to `wanted`; and then
    names that only serve as antecedents. Whatever is by span follows that order.
    """

    plain: PlainText  # the document's text as a reader sees it
    as_written: Analysis  # of the plain text; users' examples and rules go by this
    analysis: Analysis  # the same tokens, with case and spelling mended
    given: Array | None = None  # (spans, 2): where the given spans are in the plain text
    spotted: Spotted | None = None  # None if the spans were given
    spans: Spans
    asked: int
    wanted: int
    definitions: Mapping[int, tuple[int, int]] = {}  # by an abbreviation's code as written: its long form's tokens
    symbol_names: Mapping[int, SymbolName] = {}  # by span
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
        state.as_written = state.analysis
        state.asked = state.wanted = len(spans.starts)
        return state

    def through(self, steps: Iterable[Step]) -> Self:
        """Runs some steps in order, and returns this state."""
        for step in steps:
            step.run(self)
        return self

    def spot_also(self, others: Spotted, cuts_names: bool = False) -> None:
        """Adds some mentions to the spotted ones, in the place of those that they overlap."""
        if self.spotted and len(others.is_name):
            joined = self.spotted.overlaid(others, cuts_names)
            self.spotted = joined.select(joined.is_name) if self.options.spot == "names" else joined
            self.spans = self.spotted.spans
            self.asked = self.wanted = len(self.spans.starts)

    def text_of(self, spans: Spans, span: int) -> str:
        """Returns the characters of one of some spans."""
        return self.analysis.text[self.analysis.starts[spans.starts[span]] : self.analysis.ends[spans.ends[span] - 1]]
