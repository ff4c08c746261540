"""The analyzer turns text into integer arrays. The normal form of a word is defined here, and nowhere else."""

import re
import struct
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, text_key
from mentionary.text import snowball
from mentionary.text.characters import classify
from mentionary.text.memo import Memo
from mentionary.text.tokenizer import BROKEN, OPEN, PERIOD, SENTENCE, number_spellings, tokenize

# Columns of a vocabulary: keys of the normal form, the exact spelling and the lower-cased spelling; and the case.
WORD, FORM, CASELESS, CASE, ABBREVIATION = range(5)
LOWER_CASE, CAPITALISED, ALL_CAPITALS, NO_CASE = range(4)

_ACCENTS = re.compile("[\u0300-\u036f]")
_INVISIBLE = re.compile("[\u00ad\u200c\u200d]")
# A dot after these ends no sentence: initials, short words with no vowel (Mr, St, Ltd) and some common others.
_ABBREVIATION = re.compile(
    r"[A-Z]|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}|vs?|Gen|Sen|Rep|Gov|Prof|Rev|Col|Capt|Adm|Maj|No|Ste|Mme|Bros"
)
_LONGEST_STEMMED = 40
_ROW = struct.Struct("=5q")


class Tokens(NamedTuple):
    """Token i is row `codes[i]` of the vocabulary, and follows a gap of kind `gaps[i]`."""

    codes: Array
    gaps: Array
    vocabulary: Array

    @property
    def terms(self) -> Array:
        """These are the tokens' word keys cut to 32 bits, which is enough to tell context words apart."""
        return self.vocabulary[:, WORD][self.codes].astype(np.uint32)

    @property
    def cases(self) -> Array:
        """These are the tokens' cases."""
        return self.vocabulary[:, CASE][self.codes]

    def spelt_like(self, others: Array) -> Array:
        """Marks each token that is spelt as one of some other tokens is."""
        is_used = np.zeros(len(self.vocabulary), bool)
        is_used[self.codes[others]] = True
        return is_used[self.codes]

    def part(self, tokens: slice) -> tuple["Tokens", Array]:
        """Returns some tokens with a vocabulary of just their words, and the rows that those have here."""
        used, codes = np.unique(self.codes[tokens], return_inverse=True)
        return Tokens(codes.astype(np.int32), self.gaps[tokens], self.vocabulary[used]), used


class Analysis(NamedTuple):
    """An analysis is a text's tokens with their code-point offsets, and the spelling of each vocabulary row."""

    tokens: Tokens
    starts: Array
    ends: Array
    spellings: list[str]

    def covering(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Returns the range of tokens that each character span touches."""
        first = np.searchsorted(self.ends, starts, side="right")
        return first, np.maximum(first, np.searchsorted(self.starts, ends))


class Analyzer:
    """An analyzer tokenises and normalises the text of one language."""

    def __init__(self, language: str) -> None:
        self._stem = Memo(snowball.stemmer(language)).__getitem__
        self._row = Memo(self._describe).__getitem__

    def analyze(self, text: str) -> Analysis:
        """Returns the analysis of a text."""
        points, classes = classify(text)
        starts, ends, gaps = tokenize(points, classes)
        codes, firsts = number_spellings(points, starts, ends)
        spellings = [text[start:end] for start, end in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)]
        vocabulary = np.frombuffer(bytearray().join(map(self._row, spellings)), np.int64).reshape(-1, 5)
        periods = np.flatnonzero(gaps == PERIOD)
        ending = np.where(vocabulary[codes[periods], CASE] == LOWER_CASE, BROKEN, SENTENCE)
        gaps[periods] = np.where(vocabulary[codes[periods - 1], ABBREVIATION], OPEN, ending)
        return Analysis(Tokens(codes, gaps, vocabulary), starts, ends, spellings)

    def normal_form(self, spelling: str) -> str:
        """Returns a word in lower case, stemmed, and without accents or the dots of an acronym."""
        word = spelling.lower().replace(".", "")
        if not word.isascii():
            word = unicodedata.normalize("NFKC", _INVISIBLE.sub("", word)).casefold().replace("♯", "#")
        if 2 < len(word) <= _LONGEST_STEMMED:
            word = self._stem(word) or word
        if not word.isascii():
            word = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
        return word

    def mention_text(self, phrase: str) -> str:
        """Returns the text that names a mention: its words' normal forms, joined by spaces."""
        analysis = self.analyze(phrase)
        return " ".join(self.normal_form(analysis.spellings[code]) for code in analysis.tokens.codes)

    def _describe(self, spelling: str) -> bytes:
        spelling = spelling if spelling.isascii() else unicodedata.normalize("NFC", spelling)
        if spelling[0].isupper():
            case = ALL_CAPITALS if spelling.isupper() and len(spelling) > 1 else CAPITALISED
        else:
            case = LOWER_CASE if spelling.islower() and spelling[0].islower() else NO_CASE
        keys = text_key(self.normal_form(spelling)), text_key(spelling), text_key(spelling.lower())
        return _ROW.pack(*keys, case, bool(_ABBREVIATION.fullmatch(spelling)))


@cache
def analyzer_for(language: str) -> Analyzer:
    """Returns this process's one analyzer for a language, so that each distinct word is normalised once."""
    return Analyzer(language)
