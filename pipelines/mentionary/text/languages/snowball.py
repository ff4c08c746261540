"""Snowball's stemmers come from one of two libraries, whose stems differ for a few words.

PyStemmer is compiled. NLTK is some twenty times as slow, and takes a second to import, but bases were built with it.
"""

from collections.abc import Callable
from functools import cache
from typing import Literal

import Stemmer

Library = Literal["pystemmer", "nltk"]


def stemmer(language: str, library: str) -> Callable[[str], str]:
    """Returns the stemmer that Snowball has under a language's English name."""
    if library == "pystemmer":
        return Stemmer.Stemmer(language, maxCacheSize=0).stemWord
    from nltk.stem.snowball import SnowballStemmer

    return SnowballStemmer(language).stem


@cache
def version_of(library: str) -> str:
    """Returns the installed version of one of the libraries."""
    from importlib.metadata import version

    return version(library)
