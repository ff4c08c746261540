"""Snowball's stemmers come from one of two libraries, whose stems differ for a few words.

PyStemmer is compiled. NLTK is some twenty times as slow, and takes a second to import, but the first paper names it.
"""

from collections.abc import Callable
from functools import cache

import Stemmer

_NLTKS_NAMES = {"dutch_porter": "dutch"}


def name_in(library: str, algorithm: str) -> str:
    """Returns what a library calls one of Snowball's algorithms."""
    return _NLTKS_NAMES.get(algorithm, algorithm) if library == "nltk" else algorithm


def stemmer(language: str, library: str) -> Callable[[str], str]:
    """Returns the stemmer that a library has under a name, which is mostly the language's."""
    if library == "pystemmer":
        return Stemmer.Stemmer(language, maxCacheSize=0).stemWord
    from nltk.stem.snowball import SnowballStemmer

    return SnowballStemmer(language).stem


@cache
def version_of(library: str) -> str:
    """Returns the installed version of one of the libraries."""
    from importlib.metadata import version

    return version(library)
