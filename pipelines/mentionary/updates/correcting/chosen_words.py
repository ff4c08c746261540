"""The words of a text that a user has chosen to correct, and what examples and rules see there."""

from collections import Counter

import numpy as np

from mentionary.errors import MentionaryError
from mentionary.io.documents import checked
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.mention_models.correction_model import sentence_keys
from mentionary.reading.plain_reader import PlainReader
from mentionary.records import Markup
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import MAX_MENTION_WORDS, describe
from mentionary.text.plain.edits import PlainText
from mentionary.text.plain.markup import without_markup
from mentionary.text.plain.typography import without_typography
from mentionary.text.spans import Spans, token_spans

_KEPT_AROUND = 1500  # characters on each side, for an example


class ChosenWords:
    """Some whole words of a text. They are `excerpt[start:end]`, which is without markup."""

    def __init__(self, kb: KnowledgeBase, text: str, markup: Markup | None, start: int, end: int) -> None:
        checked(None, text, [(start, end)])
        self._kb, reader = kb, PlainReader(kb)
        prose = without_markup(text, markup)
        start, end = _within(prose, start, end)
        first = max(0, start - _KEPT_AROUND)
        self.excerpt, self.start, self.end = prose.text[first : end + _KEPT_AROUND], start - first, end - first

        # A rule is for a hashtag as it is written, and an example for its words.
        self._written = without_typography(PlainText(prose.text), reader.vocabulary())
        self.phrase = " ".join(self._written.text[slice(*_within(self._written, start, end))].split())
        read = reader.read(self.excerpt)
        start, end = _within(read, self.start, self.end)
        self.analysis = analysis = kb.analyzer.analyze(read.text)
        self._first, self._last = (each.item() for each in analysis.covering(np.array([start]), np.array([end])))
        if not 0 < self._last - self._first <= MAX_MENTION_WORDS:
            raise MentionaryError(f"A mention has 1 to {MAX_MENTION_WORDS} words. Choose other bounds.")
        if analysis.starts[self._first] < start or analysis.ends[self._last - 1] > end:
            raise MentionaryError(f"{self.phrase!r:.80} cuts through a word. Choose whole words.")

    @property
    def own(self) -> Spans:
        """Their one span of `analysis`."""
        return token_spans(self.analysis.tokens, np.array([self._first]), np.array([self._last]))

    @property
    def longer(self) -> Spans:
        """The spans that hold them, and more."""
        spans = self._overlapping()
        holds = (spans.starts <= self._first) & (spans.ends >= self._last)
        return spans.select(holds & (spans.ends - spans.starts > self._last - self._first))

    def overlapping_uses(self) -> set[tuple[int, int]]:
        """Returns the `use` that an example has if it shares a word with them, in this sentence."""
        spans, tokens = self._overlapping(), self.analysis.tokens
        sentences = sentence_keys(Contexts(tokens.terms, tokens.gaps, spans.starts, spans.ends))
        return set(zip(spans.phrases.mentions.tolist(), sentences, strict=True))

    def spellings(self) -> dict[str, int]:
        """Returns how often the whole text has the phrase in each spelling that a rule in any case would take."""
        analysis, words = self._kb.analyzer.analyze(self._written.text), self._kb.analyzer.mention_text(self.phrase)
        starts = np.arange(len(analysis.starts) - words.count(" "))
        ends = starts + words.count(" ") + 1
        is_same = describe(analysis.tokens, starts, ends).mentions == self._kb.mention_key(self.phrase)
        bounds = zip(analysis.starts[starts[is_same]].tolist(), analysis.ends[ends[is_same] - 1].tolist(), strict=True)
        return dict(Counter(" ".join(analysis.text[start:end].split()) for start, end in bounds).most_common())

    def _overlapping(self) -> Spans:
        firsts = np.arange(max(0, self._first - MAX_MENTION_WORDS + 1), self._last)
        starts, lengths = (each.ravel() for each in np.meshgrid(firsts, np.arange(MAX_MENTION_WORDS) + 1))
        fits = (starts + lengths > self._first) & (starts + lengths <= len(self.analysis.starts))
        return token_spans(self.analysis.tokens, starts[fits], (starts + lengths)[fits])


def _within(plain: PlainText, start: int, end: int) -> tuple[int, int]:
    starts, ends = plain.from_given(np.array([start]), np.array([end]))
    return starts.item(), ends.item()
