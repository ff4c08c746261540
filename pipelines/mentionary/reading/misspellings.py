"""A word that the wiki has never seen, and that is one slip away from a famous name, is read as that name."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mentionary.arrays import ranks_in_runs
from mentionary.core.batch import TokenTable
from mentionary.kb.entities import ENTITIES
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.word_columns import CAPITAL
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text.analyzer import Analysis, Tokens
from mentionary.text.codes import ALL_CAPITALS, CASE
from mentionary.text.memo import Memo
from mentionary.text.phrases import describe

_FAMOUS_ENTITIES, _MOST_WORDS_TRIED = 3000, 1000
_FEWEST_LETTERS, _LONG_WORD = 6, 8
_SURE_NAME = 0.9  # the share of a word's uses that have a capital
_REACH = 3  # of a user's phrase, to each side of the word


class Speller:
    """Reads `microsft` as `Microsoft`. A word that a text uses twice is no slip, nor is one of a known name."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._meant_by = kb, Memo(_FamousNames(kb).meant).__getitem__

    def mended(self, table: TokenTable) -> Analysis:
        """Returns the analysis as written, with new codes for its misspelt words."""
        analysis, statistics = table.as_written, self._kb.base[WORD_STATISTICS]
        codes, gaps, vocabulary = analysis.tokens
        if not (len(statistics.keys) and np.count_nonzero(is_suspect := statistics.are_unseen(vocabulary))):
            return analysis
        is_suspect &= (np.bincount(codes, minlength=len(vocabulary)) == 1) & (vocabulary[:, CASE] < ALL_CAPITALS)
        if len(places := is_suspect[codes].nonzero()[0]) > _MOST_WORDS_TRIED:
            places = places[ranks_in_runs(table.documents[places]) < _MOST_WORDS_TRIED]
        meant = map(self._meant_by, map(analysis.spellings.__getitem__, codes[places].tolist()))
        mended = {
            place: name
            for place, name in zip(places.tolist(), meant, strict=True)
            if name and not self._is_in_a_known_phrase(table, place)
        }
        if not mended:
            return analysis
        names, codes = list(mended.values()), codes.copy()
        codes[list(mended)] = len(vocabulary) + np.arange(len(names))
        tokens = Tokens(codes, gaps, np.concatenate([vocabulary, self._kb.analyzer.vocabulary_of(names)]))
        return analysis._replace(tokens=tokens, spellings=analysis.spellings + names)

    def _is_in_a_known_phrase(self, table: TokenTable, place: int) -> bool:
        left, right = table.offsets[table.documents[place] :][:2]
        firsts, lasts = np.meshgrid(place - np.arange(_REACH + 1), place + 1 + np.arange(_REACH + 1))
        starts, ends = np.maximum(firsts, left).ravel(), np.minimum(lasts, right).ravel()
        return bool(self._kb.knows(describe(table.as_written.tokens, starts, ends).mentions).any())


@dataclass
class _FamousNames:
    _kb: KnowledgeBase

    def meant(self, word: str) -> str | None:
        """Returns the one name that is a slip away. People seldom slip on the first or the last letter."""
        if len(word) < _FEWEST_LETTERS - 1:
            return None
        names = [name for name in self._famous.get(word[0].lower() + word[-1], ()) if _is_one_slip(word, name)]
        if len(names) != 1:
            return None
        share = self._kb.base[WORD_STATISTICS].of(self._kb.analyzer.vocabulary_of(names))[0, CAPITAL]
        return names[0] if share > _SURE_NAME else None

    @cached_property
    def _famous(self) -> dict[str, list[str]]:
        """The capitalised words of the most linked titles, by their first and last letter."""
        entities = self._kb.base[ENTITIES]
        count = min(_FAMOUS_ENTITIES, len(entities.keys))
        titles = entities.titles(np.argpartition(-entities.popularity, count - 1)[:count])
        by_ends = defaultdict(list)
        for word in set(" ".join(titles).split()):
            if len(word) >= _FEWEST_LETTERS and word[0].isupper() and word.isalpha():
                by_ends[word[0].lower() + word[-1]].append(word)
        return by_ends


def _is_one_slip(word: str, name: str) -> bool:
    from rapidfuzz.distance import OSA

    if OSA.distance(word.lower(), name.lower(), score_cutoff=1) != 1:
        return False
    # Another letter often makes another word.
    has_other_letter = len(word) == len(name) and sorted(word.lower()) != sorted(name.lower())
    return not (has_other_letter and word.islower() and len(word) < _LONG_WORD)
