"""A normaliser says how a build's words are made equal. It is part of the basis, so linking goes by the same one."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from mentionary.text.languages import snowball
from mentionary.text.languages.endings import without_endings
from mentionary.text.languages.language import language_of
from mentionary.text.memo import Memo

# Raised when the same text comes to give other tokens or keys. A stored basis must still read as it did.
VERSION = 2

_NO_STEMMER = "case folding"
_SNOWBALL = re.compile(r"snowball-(\w+) \((nltk|pystemmer) (\d+\.\d+)\b.*\)").fullmatch
_FROM_THE_DATA = "has_dotless_i", "has_capitals", "has_compounds", "prefixes"
_ACCENTS = re.compile("[\u0300-\u036f]")
_INVISIBLE = re.compile("[\u00ad\u200c\u200d]")
_LONGEST_STEMMED, _SHORTEST_AFTER_PREFIX = 40, 3


@dataclass(frozen=True)
class Normaliser:
    """All that the language's data said of words when the basis was made, and what was learnt."""

    name: str  # of the stemmer
    version: int = VERSION
    has_dotless_i: bool = False
    has_capitals: bool = True
    has_compounds: bool = False
    prefixes: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()  # learnt from the wiki's links, where there is no stemmer
    fingerprint: str | None = None  # of what the code that made the basis did with a fixed text

    @classmethod
    def for_language(cls, code: str, library: str = "pystemmer") -> Self:
        """Returns the rules that a language's data gives."""
        language = language_of(code)
        name = (
            f"snowball-{snowball.name_in(library, language.stemmer)} ({library} {snowball.version_of(library)})"
            if language.stemmer
            else _NO_STEMMER
        )
        return cls(name, VERSION, **{rule: getattr(language, rule) for rule in _FROM_THE_DATA})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Returns the rules that a build recorded."""
        lists: dict[str, Any] = {name: tuple(stored[name]) for name in ("prefixes", "endings")}
        return cls(**stored | lists)

    @property
    def stemmer(self) -> str | None:
        """Snowball's name for the language, if it has a stemmer."""
        named = _SNOWBALL(self.name)
        return named[1] if named else None

    @property
    def library(self) -> str | None:
        """The package that supplies its stemmer, if it has one."""
        named = _SNOWBALL(self.name)
        return named[2] if named else None

    @property
    def is_installed(self) -> bool:
        """Tells whether the name is that of what is installed. Only a fingerprint can vouch for another version."""
        named = _SNOWBALL(self.name)
        return self.name == _NO_STEMMER or bool(
            named and f"{snowball.version_of(named[2])}.".startswith(f"{named[3]}.")
        )

    @property
    def word_rules(self) -> tuple[object, ...]:
        """Two normalisers that agree in these give each word the same normal form."""
        return self.stemmer, self.library, self.has_dotless_i, self.endings

    def lags_behind(self, code: str) -> bool:
        """Tells whether a new basis for a language would have other rules."""
        newest = self.for_language(code, self.library or "pystemmer")
        return any(getattr(self, rule) != getattr(newest, rule) for rule in ("version", "stemmer", *_FROM_THE_DATA))

    def lower(self, spelling: str) -> str:
        """Returns a spelling in lower case, by the language's own rule."""
        return (spelling.replace("İ", "i").replace("I", "ı") if self.has_dotless_i else spelling).lower()

    def without_prefixes(self, spelling: str) -> list[str]:
        """Returns what is left of a spelling after each prefix that it may start with."""
        return [
            swallowed + spelling[len(prefix) :]
            for prefix, _, swallowed in (each.partition(":") for each in self.prefixes)
            if spelling.startswith(prefix) and len(spelling) - len(prefix) >= _SHORTEST_AFTER_PREFIX
        ]

    def normal_forms(self) -> Callable[[str], str]:
        """Returns the function that puts a word in lower case, stems it, and drops accents and an acronym's dots."""
        stem, has_dotless_i = self._stem(), self.has_dotless_i

        def normal_form(spelling: str) -> str:
            word = spelling.lower().replace(".", "")
            if not word.isascii():
                word = unicodedata.normalize("NFKC", _INVISIBLE.sub("", word)).casefold().replace("♯", "#")
                if has_dotless_i:  # the dot counts as an accent, so that a foreign `I` is no other word
                    word = word.replace("ı", "i").replace("i\u0307", "i")
            if 2 < len(word) <= _LONGEST_STEMMED:
                word = stem(word) or word
            return word if word.isascii() else without_accents(word)

        return normal_form

    def _stem(self) -> Callable[[str], str]:
        if not ((language := self.stemmer) and (library := self.library)):
            endings = frozenset(self.endings)
            return Memo(lambda word: without_endings(without_accents(word), endings)).__getitem__ if endings else str
        if library != "nltk":
            return snowball.stemmer(language, library)
        if language == "arabic":  # NLTK's remembers a flag from one word to the next
            return Memo(lambda word: snowball.stemmer(language, library)(word)).__getitem__
        return Memo(snowball.stemmer(language, library)).__getitem__


def without_accents(word: str) -> str:
    """Returns `Gödöllő` as `Godollo`."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
