"""How common a word is in its language, by `wordfreq`. None of its data goes into a release."""

from collections.abc import Callable, Mapping
from functools import cache
from math import log10

from mentionary.text.languages.language import language_of

# On the Zipf scale, the logarithm of a word's uses in a billion.
RARE, SMALL_WORD, FUNCTION_WORD = 2.0, 5.8, 6.5
_IF_NOT_LISTED = 3.0  # for any word of a language that has no list
_CODES = {"simple": "en", "no": "nb", "nn": "nb", "hr": "sh", "bs": "sh", "tl": "fil"}


@cache
def words_of(language: str) -> Mapping[str, float]:
    """Returns the frequency of each word of a language, in lower case. Many languages have none."""
    import wordfreq  # it takes a quarter of a second, and only a catalogue needs it

    code = _CODES.get(language, language)
    return wordfreq.get_frequency_dict(code) if code in wordfreq.available_languages() else {}


def zipf_in(language: str) -> Callable[[str], float]:
    """Returns the function that puts a word, whatever its case, on the Zipf scale: `the` is 7.7, `asthma` 3.7."""
    words, function_words = words_of(language), frozenset(language_of(language).function_words)

    def zipf(word: str) -> float:
        if frequency := words.get(word := word.casefold()):
            return max(RARE, 9 + log10(frequency))
        return RARE if words else FUNCTION_WORD if word in function_words else _IF_NOT_LISTED

    return zipf
