"""Where case says nothing, each word is spelt as the wiki would spell it there. Later steps see only that."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.mlp import MLP
from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.truecasing.case_model import CASE_MODEL, case_evidence, usual_case
from mentionary.spotting.truecasing.uninformative import are_uninformative
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.steps.state import LinkingState
from mentionary.text.analyzer import ALL_CAPITALS, LOWER_CASE, WORD, Analysis, Tokens
from mentionary.text.phrases import describe
from mentionary.text.plain.hashtags import tags_in
from mentionary.text.spans import overlap_any
from mentionary.text.tokenizer import OPEN

_CHUNK_WORDS = 1 << 14
_SEEN_WITH_A_CAPITAL = -2.0  # as a bias: a wiki too small to learn from has not seen most ordinary words


@dataclass(frozen=True)
class RestoreCase:
    """Respells the words of headlines and of lower-case text: `eu` as `EU`, and `RATES` as `rates`."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        state.analysis = self.restored(state.analysis)

    def restored(self, analysis: Analysis) -> Analysis:
        """Returns an analysis with the same words and gaps, in the case that the wiki would give them."""
        tokens = analysis.tokens
        statistics = self.kb.base[WORD_STATISTICS].of_tokens(tokens)
        is_wanted = are_uninformative(tokens.cases, tokens.gaps, statistics)
        if len((tags := tags_in(analysis.text))[0]):
            is_wanted |= overlap_any(analysis.starts, analysis.ends, *tags) & (tokens.cases < ALL_CAPITALS)
        if not np.count_nonzero(is_wanted):
            return analysis
        for layer in self.kb.layers:  # a user's name keeps its capitals
            is_wanted &= (tokens.cases == LOWER_CASE) | ~layer.knows(tokens.vocabulary[tokens.codes, WORD])
        spellings = []
        for first in range(0, len(is_wanted), _CHUNK_WORDS):
            own = slice(first, first + _CHUNK_WORDS)
            part = analysis._replace(tokens=Tokens(tokens.codes[own], tokens.gaps[own], tokens.vocabulary))
            spellings += self._spellings(part, is_wanted[own].nonzero()[0])
        places = is_wanted.nonzero()[0]
        if spellings == [analysis.spellings[code] for code in tokens.codes[places].tolist()]:
            return analysis
        return self.kb.analyzer.recased(analysis, places, spellings)

    @cached_property
    def _model(self) -> MLP:
        if not self.kb.base[SPOTTER_MODEL]:
            return usual_case(_SEEN_WITH_A_CAPITAL)
        return self.kb.base[CASE_MODEL] if not self.kb.build.is_blank else usual_case()

    def _spellings(self, analysis: Analysis, places: Array) -> list[str]:
        tokens, lower = analysis.tokens, self.kb.build.normaliser.lower
        is_a_piece = len(tokens.vocabulary) > 2 * len(tokens.codes)  # of a long text, whose other words are not needed
        evidence = case_evidence(self.kb.base, tokens.part(slice(None))[0] if is_a_piece else tokens)
        words = [lower(analysis.spellings[code]) for code in tokens.codes[places].tolist()]
        known: dict[tuple[str, int, int], str] = {}
        for number in evidence.have_capitals(self._model, tokens.gaps, places).nonzero()[0].tolist():
            use = words[number], evidence.word_rows.item(places[number]), evidence.name_rows.item(places[number])
            if use not in known:
                known[use] = self._with_capitals(*use)
            words[number] = known[use]
        return words

    def _with_capitals(self, word: str, word_row: int, name_row: int) -> str:
        """A word is spelt as in the title of the name around it, or else as the wiki most often links it."""
        if in_name := self._in_title(word, name_row):
            return in_name
        in_title = self._in_title(word, word_row) or word.capitalize()
        if word_row < 0:
            return in_title
        options = list(dict.fromkeys([in_title, word.capitalize(), word.upper(), word[0] + in_title[1:]]))
        options = [each for each in options if each != word] or options
        aliases, numbers = self.kb.wiki.aliases, np.arange(len(options), dtype=np.int32)
        alone = Tokens(numbers, np.full(len(options), OPEN, np.uint8), self.kb.analyzer.vocabulary_of(options))
        own = slice(aliases.form_offsets[word_row], aliases.form_offsets[word_row + 1])
        starts = numbers.astype(np.int64)
        is_spelt_so = describe(alone, starts, starts + 1).forms[:, None] == aliases.forms[own]
        return options[(is_spelt_so @ aliases.form_article_counts[own]).argmax()]

    def _in_title(self, word: str, alias_row: int) -> str | None:
        if alias_row < 0:
            return None
        aliases, entities = self.kb.wiki
        title = entities.title(entities.row_of(aliases.senses.item(aliases.sense_offsets[alias_row])))
        lower = self.kb.build.normaliser.lower
        return next(
            (each for each in title.replace("-", " ").replace(",", "").split() if lower(each) == word != each), None
        )
