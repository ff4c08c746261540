"""A word that the wiki has never seen, and that is one slip away from a famous name, is read as that name."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.word_statistics import CAPITAL, WORD_STATISTICS
from mentionary.steps.state import LinkingState
from mentionary.text.analyzer import ALL_CAPITALS, CASE, Tokens
from mentionary.text.phrases import describe

_FAMOUS_ENTITIES, _MOST_WORDS_TRIED = 3000, 1000
_FEWEST_LETTERS, _LONG_WORD = 6, 8
_SURE_NAME = 0.9  # the share of a word's uses that have a capital
_REACH = 3  # of a user's phrase, to each side of the word


@dataclass(frozen=True)
class MendMisspellings:
    """Reads `microsft` as `Microsoft`. A word that a text uses twice is no slip, nor is one of a known name."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        analysis = state.analysis
        codes, gaps, vocabulary = tokens = analysis.tokens
        if not np.count_nonzero(is_suspect := self.kb.base[WORD_STATISTICS].are_unseen(vocabulary)):
            return
        is_suspect &= (np.bincount(codes, minlength=len(vocabulary)) == 1) & (vocabulary[:, CASE] < ALL_CAPITALS)
        mended = {
            place: name
            for place in np.flatnonzero(is_suspect[codes])[:_MOST_WORDS_TRIED].tolist()
            if (name := self._meant(analysis.spellings[codes[place]])) and not self._is_in_a_known_phrase(tokens, place)
        }
        if mended:
            names, codes = list(mended.values()), codes.copy()
            codes[list(mended)] = len(vocabulary) + np.arange(len(names))
            tokens = Tokens(codes, gaps, np.concatenate([vocabulary, self.kb.analyzer.vocabulary_of(names)]))
            state.analysis = analysis._replace(tokens=tokens, spellings=analysis.spellings + names)

    def _meant(self, word: str) -> str | None:
        """Returns the one name that is a slip away. People seldom slip on the first or the last letter."""
        if len(word) < _FEWEST_LETTERS - 1:
            return None
        names = [name for name in self._famous.get(word[0].lower() + word[-1], ()) if _is_one_slip(word, name)]
        if len(names) != 1:
            return None
        share = self.kb.base[WORD_STATISTICS].of(self.kb.analyzer.vocabulary_of(names))[0, CAPITAL]
        return names[0] if share > _SURE_NAME else None

    def _is_in_a_known_phrase(self, tokens: Tokens, place: int) -> bool:
        firsts, lasts = np.meshgrid(place - np.arange(_REACH + 1), place + 1 + np.arange(_REACH + 1))
        starts, ends = np.maximum(firsts, 0).ravel(), np.minimum(lasts, len(tokens.codes)).ravel()
        return bool(self.kb.knows(describe(tokens, starts, ends).mentions).any())

    @cached_property
    def _famous(self) -> dict[str, list[str]]:
        """The capitalised words of the most linked titles, by their first and last letter."""
        entities = self.kb.wiki.entities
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
