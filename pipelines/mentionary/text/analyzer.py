"""The analyzer turns text into integer arrays. Training and linking share it."""

import re
import struct
import unicodedata
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, digest, text_key
from mentionary.text.characters import classify
from mentionary.text.codes import (
    ALL_CAPITALS,
    CAPITALISED,
    CASE,
    LOWER_CASE,
    NO_CASE,
    SECTION,
)
from mentionary.text.kernels import token_loops
from mentionary.text.languages.normaliser import VERSION, Normaliser
from mentionary.text.memo import Memo

# A dot after these ends no sentence: initials, short words with no vowel (Mr, St, Ltd) and some common others.
_ABBREVIATION = re.compile(
    r"[A-Z]|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}|vs?|Gen|Sen|Rep|Gov|Prof|Rev|Col|Capt|Adm|Maj|No|Ste|Mme|Bros"
    r"|ST|MT|MRS?|DR"
)
_ROW = struct.Struct("=5q")
# Builds record a fingerprint of this text's analysis, so it is never edited.
_PROBE = (
    "Dr. J. Smith's generously running ponies left the U.S. in 1999! C++, C# & AT&T; re-use, $5.\n\n"
    "Nationalités, Häusern, Straße, corriendo, abbandonata, meninas, lichamelijke, klokkerne, taloissa, házakban, "
    "copiilor. DİYARBAKIR ılık. Книгами, Мордовиясо; Ὀδυσσεύς; ფოთი; ولبنان المكتبات; 東京のコーヒー。서울은 Ｏｓｌｏ"
)


class Tokens(NamedTuple):
    """Token i is row `codes[i]` of the vocabulary, and follows a gap of kind `gaps[i]`."""

    codes: Array
    gaps: Array
    vocabulary: Array

    @property
    def terms(self) -> Array:
        """The tokens' word keys, cut to 32 bits, which is enough to tell context words apart."""
        return token_loops.terms_of(self.codes, self.vocabulary)

    @property
    def cases(self) -> Array:
        """The case of each token."""
        return self.vocabulary[:, CASE].take(self.codes)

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
    text: str = ""  # the corpus keeps none

    def covering(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """Returns the range of tokens that each character span touches."""
        # Without the casts, NumPy would convert all tokens.
        first = self.ends.searchsorted(starts.astype(self.ends.dtype), side="right")
        return first, np.maximum(first, self.starts.searchsorted(ends.astype(self.starts.dtype)))


class Analyzer:
    """An analyzer tokenises and normalises text by the rules of one normaliser."""

    def __init__(self, normaliser: Normaliser) -> None:
        self.normaliser, self.normal_form = normaliser, normaliser.normal_forms()
        self._row = Memo(self._describe).__getitem__

    def analyze(self, text: str, sections: Array | None = None) -> Analysis:
        """Returns the analysis of a text, or of several that start at some offsets in it, and then share no code."""
        points, classes = classify(text)
        starts, ends, gaps = token_loops.tokenize(points, classes)
        if sections is not None:
            firsts = starts.searchsorted(sections.astype(starts.dtype))
            gaps[firsts[firsts < len(gaps)]] = SECTION
        codes, firsts = token_loops.number_spellings(points, starts, ends, gaps)
        spellings = token_loops.spellings_at(text[:], starts, ends, firsts)
        vocabulary = self.vocabulary_of(spellings)
        token_loops.settle_periods(codes, gaps, vocabulary)
        return Analysis(Tokens(codes, gaps, vocabulary), starts, ends, spellings, text)

    def vocabulary_of(self, spellings: list[str]) -> Array:
        """Returns the row of each of some words."""
        return np.frombuffer(bytearray().join(map(self._row, spellings)), np.int64).reshape(-1, 5)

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
        if not self.normaliser.has_capitals and spelling[0].title() == spelling[0].lower():
            case = NO_CASE  # Unicode has Georgian as lower case, but a name looks like any other word
        keys = text_key(self.normal_form(spelling)), text_key(spelling), text_key(self.normaliser.lower(spelling))
        return _ROW.pack(*keys, case, bool(_ABBREVIATION.fullmatch(spelling)))


@cache
def analyzer_of(normaliser: Normaliser) -> Analyzer:
    """Returns this process's one analyzer for a normaliser, so that each distinct word is normalised once."""
    return Analyzer(normaliser)


def analyzer_for(language: str) -> Analyzer:
    """Returns the analyzer for a language's text where there is no build. A build has its own."""
    return analyzer_of(Normaliser.for_language(language))


def fingerprinted(normaliser: Normaliser) -> Normaliser:
    """Returns a normaliser with the fingerprint of what this code does by it."""
    tokens = analyzer_of(normaliser).analyze(_PROBE).tokens
    return replace(normaliser, fingerprint=digest(normaliser.name, array_digest(*tokens)))


@cache
def is_reproducible(normaliser: Normaliser) -> bool:
    """Tells whether this code reads text as the code did that recorded a normaliser."""
    if not normaliser.fingerprint:
        return normaliser.is_installed
    return normaliser.version <= VERSION and fingerprinted(normaliser) == normaliser
