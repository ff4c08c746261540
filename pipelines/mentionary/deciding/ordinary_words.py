"""Which of the words that get linked in a user's texts are ordinary ones, and so likely no mention at all."""

import re
from collections import Counter

from mentionary.text.languages.frequencies import zipf_in

_COMMON = 4.5  # on the Zipf scale, where `disease` is 4.9 and `asthma` 3.7
_WORDS = re.compile(r"[^\W_]+").findall
_BESIDE_A_NUMBER = re.compile(r"(?<=\d )\w{1,3}\b|\b\w{1,3}(?=[.,]? \d)").findall
_USES_OF_DOUBT = 2  # so that one or two uses settle nothing


class OrdinaryWords:
    """Goes by the language, and by how some texts write each word."""

    def __init__(self, language: str) -> None:
        self._zipf, self._spellings, self._beside_numbers = zipf_in(language), Counter[str](), Counter[str]()

    def read(self, text: str) -> None:
        """Counts a text's words."""
        self._spellings.update(_WORDS(text))
        self._beside_numbers.update(_BESIDE_A_NUMBER(text))

    def share_of(self, phrase: str) -> float:
        """Returns about what share of a phrase's uses name nothing. That is 0 for several words.

        In lower case, that is any common word. A word with a capital is ordinary as far as the texts also have it in
        lower case, or if it is short and mostly beside a number, as `Mar` and `PM` are.
        """
        if not (uses := self._spellings[phrase]):
            return 0
        if phrase.islower():
            return float(self._zipf(phrase) >= _COMMON)
        lower = self._spellings[phrase.lower()] if phrase != phrase.lower() else 0
        return max(
            lower / (lower + uses + _USES_OF_DOUBT), (self._beside_numbers[phrase] / (uses + _USES_OF_DOUBT)) ** 3
        )
