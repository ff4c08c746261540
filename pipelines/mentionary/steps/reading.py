"""The first step of every method reads the text."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, text_key
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.steps.state import LinkingState
from mentionary.text.phrases import mention_key
from mentionary.text.plain.markup import without_markup
from mentionary.text.plain.typography import without_typography


@dataclass(frozen=True)
class ReadText:
    """Cuts the document into tokens, as a reader sees it."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        state.plain = without_typography(without_markup(state.document.text, state.options.markup), _Words(self.kb))
        state.analysis = self.kb.analyzer.analyze(state.plain.text)


@dataclass(frozen=True)
class _Words:
    kb: KnowledgeBase

    def is_name(self, phrase: str) -> bool:
        return bool(self.kb.knows(self._keys(phrase))[0])

    def is_users(self, phrase: str) -> bool:
        return any(layer.knows(self._keys(phrase))[0] for layer in self.kb.layers)

    def rarity(self, word: str) -> float:
        return float(self.kb.words.idf_of(np.array([text_key(self.kb.analyzer.normal_form(word))]))[0])

    def _keys(self, phrase: str) -> Array:
        return np.array([mention_key(" ".join(map(self.kb.analyzer.normal_form, phrase.split())))])
