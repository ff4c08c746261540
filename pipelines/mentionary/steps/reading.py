"""The first step of every method reads the text."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mentionary.arrays import Array, text_key
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import Markup
from mentionary.steps.state import LinkingState
from mentionary.text.phrases import mention_key
from mentionary.text.plain.edits import PlainText
from mentionary.text.plain.hashtags import with_tags_parted
from mentionary.text.plain.markup import without_markup
from mentionary.text.plain.typography import without_typography
from mentionary.text.term_tables import highest_weight


class ReadText:
    """Cuts the document into tokens, as a reader sees it."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._analyzer, self._words = kb.analyzer, _Words(kb)

    def run(self, state: LinkingState) -> None:
        state.plain = self.plain(state.document.text, state.options.markup)
        state.analysis = state.as_written = self._analyzer.analyze(state.plain.text)

    def plain(self, text: str, markup: Markup | None = None) -> PlainText:
        """Returns a text as a reader sees it."""
        return with_tags_parted(without_typography(without_markup(text, markup), self._words), self._words)


@dataclass(frozen=True)
class _Words:
    kb: KnowledgeBase

    def is_name(self, phrase: str) -> bool:
        return bool(self.kb.knows(self._keys(phrase))[0])

    def is_users(self, phrase: str) -> bool:
        return any(layer.knows(self._keys(phrase))[0] for layer in self.kb.layers)

    def is_word(self, word: str) -> bool:
        return self.rarity(word) < self._unseen or self.is_name(word)

    def rarity(self, word: str) -> float:
        return float(self.kb.words.idf_of(np.array([text_key(self.kb.analyzer.normal_form(word))]))[0])

    @cached_property
    def _unseen(self) -> float:
        return highest_weight(self.kb.words.idf)

    def _keys(self, phrase: str) -> Array:
        return np.array([mention_key(" ".join(map(self.kb.analyzer.normal_form, phrase.split())))])
