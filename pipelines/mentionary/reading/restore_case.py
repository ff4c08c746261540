"""Where case says nothing, each word is spelt as the wiki would spell it there. Later steps see only that."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mentionary.arrays import Array, spread
from mentionary.core.batch import TokenTable
from mentionary.kb.aliases import AliasTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.mlp import MLP
from mentionary.reading.case_model import CASE_MODEL, case_evidence, usual_case
from mentionary.reading.kernels import headline_loops
from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.link_probability import wiki_phrases
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.codes import ALL_CAPITALS, LOWER_CASE, OPEN, WORD
from mentionary.text.phrases import describe
from mentionary.text.plain.hashtags import tags_in
from mentionary.text.spans import overlap_any

_CHUNK_WORDS = 1 << 14
_SEEN_WITH_A_CAPITAL = -2.0  # as a bias: a wiki too small to learn from has not seen most ordinary words


class CaseRestorer:
    """Respells the words of headlines and of lower-case text: `eu` as `EU`, and `RATES` as `rates`."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb

    def restored(self, table: TokenTable, analysis: Analysis) -> Analysis:
        """Returns an analysis with the same words and gaps, in the case that the wiki would give them."""
        tokens, statistics = analysis.tokens, self.kb.base[WORD_STATISTICS]
        if not len(statistics.keys):
            return analysis
        cases = tokens.cases
        is_wanted = headline_loops.CaseJudge(cases, tokens.gaps, statistics.of_tokens(tokens)).marks()
        if len((tags := tags_in(analysis.text))[0]):
            is_wanted |= overlap_any(analysis.starts, analysis.ends, *tags) & (cases < ALL_CAPITALS)
        if not len(places := is_wanted.nonzero()[0]):
            return analysis
        is_users = self.kb.users_know(tokens.vocabulary[tokens.codes[places], WORD])
        is_wanted[places[is_users & (cases[places] != LOWER_CASE)]] = False  # a user's name keeps its capitals
        changes: dict[int, str] = {}
        for own in _stretches(table, places):
            changes |= self._changes(analysis, own, table.documents[own], is_wanted[own].nonzero()[0])
        return self._recased(table, analysis, changes) if changes else analysis

    @cached_property
    def _model(self) -> MLP:
        return self.kb.base[CASE_MODEL] if self.kb.base[SPOTTER_MODEL] else usual_case(_SEEN_WITH_A_CAPITAL)

    def _changes(self, analysis: Analysis, own: Array, documents: Array, places: Array) -> dict[int, str]:
        """Returns the new spelling of each token that gets one. `places` are among the tokens `own`."""
        codes, gaps, vocabulary = analysis.tokens
        tokens, lower = Tokens(codes[own], gaps[own], vocabulary), self.kb.build.normaliser.lower
        phrases = wiki_phrases(self.kb.wiki, tokens)
        evidence = case_evidence(self.kb.base, tokens, phrases, documents)
        have_capitals = evidence.have_capitals(self._model, tokens.gaps, places)
        may_change = have_capitals | (tokens.cases[places] != LOWER_CASE)
        places, changes, known = places[may_change], {}, dict[tuple[str, int, int], str]()
        by_place = (
            own[places],
            tokens.codes[places],
            have_capitals[may_change],
            *(rows[places] for rows in evidence[1:]),
        )
        for token, code, has_capital, word_row, name_row in zip(*(each.tolist() for each in by_place), strict=True):
            word = lower(written := analysis.spellings[code])
            if has_capital:
                use = word, word_row, name_row
                word = known[use] = known.get(use) or self._with_capitals(phrases.aliases, *use)
            if word != written:
                changes[token] = word
        return changes

    def _recased(self, table: TokenTable, analysis: Analysis, changes: dict[int, str]) -> Analysis:
        """Each token stays the word that it was, and shares its code with the document's others that are spelt so."""
        (codes, gaps, vocabulary), places, spellings = analysis.tokens, list(changes), analysis.spellings.copy()
        new_codes, known = [], dict[int, dict[str, int]]()
        for document, spelling in zip(table.documents[places].tolist(), changes.values(), strict=True):
            own = known[document] = known.get(document) or table.codes_in(document, analysis)
            new_codes.append(own.setdefault(spelling, len(spellings)))
            if new_codes[-1] == len(spellings):
                spellings.append(spelling)
        words, codes = vocabulary[codes[places], WORD], codes.copy()
        vocabulary = np.concatenate([vocabulary, self.kb.analyzer.vocabulary_of(spellings[len(vocabulary) :])])
        codes[places], vocabulary[new_codes, WORD] = new_codes, words
        return analysis._replace(tokens=Tokens(codes, gaps, vocabulary), spellings=spellings)

    def _with_capitals(self, aliases: AliasTable, word: str, word_row: int, name_row: int) -> str:
        """A word is spelt as in the title of the name around it, or else as the wiki most often links it."""
        if in_name := self._in_title(aliases, word, name_row):
            return in_name
        in_title = self._in_title(aliases, word, word_row) or word.capitalize()
        if word_row < 0:
            return in_title
        options = list(dict.fromkeys([in_title, word.capitalize(), word.upper(), word[0] + in_title[1:]]))
        options = [each for each in options if each != word] or options
        numbers = np.arange(len(options), dtype=np.int32)
        alone = Tokens(numbers, np.full(len(options), OPEN, np.uint8), self.kb.analyzer.vocabulary_of(options))
        own = slice(aliases.form_offsets[word_row], aliases.form_offsets[word_row + 1])
        starts = numbers.astype(np.int64)
        is_spelt_so = describe(alone, starts, starts + 1).forms[:, None] == aliases.forms[own]
        return options[(is_spelt_so @ aliases.form_article_counts[own]).argmax()]

    def _in_title(self, aliases: AliasTable, word: str, alias_row: int) -> str | None:
        if alias_row < 0:
            return None
        title = self.kb.wiki.title_of(aliases.senses.item(aliases.sense_offsets[alias_row]))
        lower = self.kb.build.normaliser.lower
        return next(
            (each for each in title.replace("-", " ").replace(",", "").split() if lower(each) == word != each), None
        )


def _stretches(table: TokenTable, places: Array) -> Iterator[Array]:
    """Yields the tokens of the documents that have some places. A long one, which is alone, comes in pieces."""
    if len(table.offsets) > 2:
        documents = np.unique(table.documents[places])
        yield spread(table.offsets[documents], table.offsets[documents + 1])
    else:
        size = len(table.documents)
        yield from (np.arange(first, min(size, first + _CHUNK_WORDS)) for first in range(0, size, _CHUNK_WORDS))
