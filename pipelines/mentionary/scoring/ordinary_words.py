"""Editors link `scrapped` in articles on ships, and rightly. So no score tells that elsewhere it is just a verb."""

from dataclasses import dataclass

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.scoring.kernels import word_loops
from mentionary.steps.state import LinkingState


@dataclass(frozen=True)
class DoubtOrdinaryWords:
    """Takes back a spotted word in lower case whose context has too little to do with its entity."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        if not (spotted := state.spotted):
            return
        spans, rows, probabilities = spotted.spans, state.best.rows[: state.asked], spotted.link_probabilities
        if not len(uses := word_loops.ordinary_words(spotted, rows)):
            return
        is_spelt_otherwise = word_loops.are_spelt_otherwise(state.known, spans.phrases, uses, rows)
        words = spans.starts, state.analysis.tokens.terms, self.kb.words.idf
        word_loops.take_back_misfits(probabilities, uses, is_spelt_otherwise, rows, state.known.entities, *words)
