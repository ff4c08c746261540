"""Hashtags and broken words can only be read with a release's own vocabulary."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from mentionary.arrays import Array, text_key
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import Markup
from mentionary.text.phrases import mention_key
from mentionary.text.plain.edits import PlainText
from mentionary.text.plain.hashtags import with_tags_parted
from mentionary.text.plain.markup import without_markup
from mentionary.text.plain.typography import Vocabulary, without_typography
from mentionary.text.term_tables import highest_weight


class PlainReader:
    """Reads past markup and typography."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._unseen = kb, cache(partial(highest_weight, kb.words.idf))

    def read(self, text: str, markup: Markup | None = None, guesses: list[int] | None = None) -> PlainText:
        """Returns a text as a reader sees it. The key of each phrase that it looks up is added to `guesses`."""
        words = self.vocabulary(guesses)
        return with_tags_parted(without_typography(without_markup(text, markup), words), words)

    def vocabulary(self, guesses: list[int] | None = None) -> Vocabulary:
        return _Words(self._kb, self._unseen, [] if guesses is None else guesses)


@dataclass(slots=True)
class _Words:
    """A release's `Vocabulary`, for one text."""

    _kb: KnowledgeBase
    _unseen: Callable[[], float]
    _guesses: list[int]

    def is_name(self, phrase: str) -> bool:
        return bool(self._kb.knows(self._keys(phrase))[0])

    def is_users(self, phrase: str) -> bool:
        return bool(self._kb.users_know(self._keys(phrase))[0])

    def is_word(self, word: str) -> bool:
        return self.rarity(word) < self._unseen() or self.is_name(word)

    def rarity(self, word: str) -> float:
        return float(self._kb.words.idf_of(np.array([text_key(self._kb.analyzer.normal_form(word))]))[0])

    def _keys(self, phrase: str) -> Array:
        self._guesses.append(mention_key(" ".join(map(self._kb.analyzer.normal_form, phrase.split()))))
        return np.array(self._guesses[-1:])
