"""How common a word is in its language, by `wordfreq`. None of its data goes into a release."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from math import log10

from mentionary.text.languages.language import language_of

# On the Zipf scale, the logarithm of a word's uses in a billion.
RARE, SMALL_WORD, FUNCTION_WORD = 2.2, 5.8, 6.5
_IF_NOT_LISTED = 3.0  # for any word of a language that has no list
# Running text has over half of its words above this frequency. Another language's small words give under a third.
_EVERYDAY, _EVERYDAY_SHARE, _SAMPLE_CHARACTERS = 1e-5, 0.4, 1000
_UNSPACED_OR_AGGLUTINATED = "ja", "ko", "zh"  # their lists are of pieces that spaces do not show
_WORDS = re.compile(r"[^\W\d_]{2,}").findall
_CODES = {"simple": "en", "no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "tl": "fil"}


@cache
def words_of(language: str, with_rare: bool = False) -> Mapping[str, float]:
    """Returns the frequency of each word of a language, in lower case. Many languages have none.

    The rare words, which are under one in a million, take ten times the memory of the others.
    """
    import wordfreq  # it takes a quarter of a second, and linking with a wiki alone does without it

    code = _CODES.get(language, language)
    return (
        wordfreq.get_frequency_dict(code, "best" if with_rare else "small")
        if code in wordfreq.available_languages()
        else {}
    )


@cache
def zipf_in(language: str) -> Callable[[str], float]:
    """Returns the function that puts a word, whatever its case, on the Zipf scale: `the` is 7.7, `asthma` 3.7."""
    words, function_words = words_of(language), frozenset(language_of(language).function_words)

    def zipf(word: str) -> float:
        if frequency := words.get(word := word.casefold()):
            return max(RARE, 9 + log10(frequency))
        return RARE if words else FUNCTION_WORD if word in function_words else _IF_NOT_LISTED

    return zipf


def is_in_language(text: str, language: str) -> bool:
    """Tells whether a text has its share of a language's words. With no list of those, any text does."""
    words, sample = words_of(language), _WORDS(text[:_SAMPLE_CHARACTERS].casefold())
    if not words or language in _UNSPACED_OR_AGGLUTINATED:
        return True
    return sum(words.get(word, 0) >= _EVERYDAY for word in sample) >= _EVERYDAY_SHARE * len(sample)
