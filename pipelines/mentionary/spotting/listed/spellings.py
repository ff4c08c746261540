"""What a phrase's spelling alone says: is it the catalogue's name, or an ordinary word, or somebody else's name?

A row's share of the table's popularity says how often its name should turn up. The language says how often those words
do turn up. The wider the gap, the more of their uses mean something else. The weights were chosen on the -dev sets.
"""

import re
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from mentionary.kb.catalogue.catalogue_layer import Spelling
from mentionary.kb.catalogue.name_table import COMMON, LEARNT, PROPER, SHORTENED
from mentionary.text.languages.frequencies import SMALL_WORD, zipf_in
from mentionary.text.languages.naming import naming_of
from mentionary.text.languages.normaliser import without_accents

_WORDS = re.compile(r"[^\W_]+").findall
_APOSTROPHE = re.compile(r"\w['’]\w\w").search
_LONGEST_ACRONYM, _SHORTEST_WORD = 5, 4
# On the Zipf scale: a name of a row that is not obscure, the step for each further word, and an everyday word.
_EXPECTED, _EACH_WORD, _EVERYDAY_WORD, _EVERYDAY_BESIDE_A_NAME = 4.3, 1.2, 4.0, 3.3
# The rest are logits. The second is lost for each power of ten that a phrase is commoner than expected.
_AS_EXPECTED, _GAP, _SUREST, _LEARNT = 2.0, 1.6, 2.6, 1.5
# A well-known name is written more often than its share says, so with its capitals it may have a wider gap.
_USUAL_GAP, _GAP_WITH_CAPITALS = 1.75, 2.2
# These count for each of the first two powers of ten of obscurity: a large table has some row for any likeness.
_ALIAS, _ACRONYM, _INFLECTED, _OTHER_ACCENTS, _ONE_WORD = 1.0, 1.0, 1.0, 1.5, 0.3
_A_SURNAME_TOO = 0.5  # for one word with a capital
_SHORTENED, _A_DATE, _OTHER_CASE = 0.5, 4.0, 3.0
_LOWER_CASE, _PROPER_IN_LOWER_CASE, _EVERYDAY_IN_LOWER_CASE = 0.3, 4.0, 3.0


class Logits(NamedTuple):
    """That a phrase is meant as the name, in each of the places that `Surroundings` tells apart."""

    in_mid_sentence: float
    opening_a_sentence: float
    whatever_its_case: float  # in a headline, or a query
    after_a_sigil: float = -inf  # as in `$F`


NO_NAME = Logits(-inf, -inf, -inf)


class SpellingJudge:
    """Compares phrases with the names that have the same normal form."""

    def __init__(self, language: str) -> None:
        self._naming, self._zipf = naming_of(language), zipf_in(language)

    def logits(self, phrase: str, names: Iterable[Spelling]) -> Logits:
        """Returns those of the names that suit a phrase best."""
        by_name = (self._compared(phrase, name) for name in names)
        return Logits(*map(max, zip(NO_NAME, *by_name, strict=True)))

    def _compared(self, phrase: str, name: Spelling) -> Logits:
        words, of_name = _WORDS(phrase.replace(".", "")), _WORDS(name.text.replace(".", ""))
        letters, name_letters = "".join(words), "".join(of_name)
        if not letters or letters.isdigit() or self._is_another_word(phrase, words, name.text, of_name):
            return NO_NAME
        is_acronym = name_letters.isupper() and len(name_letters) <= _LONGEST_ACRONYM
        as_a_ticker = _SUREST if is_acronym and letters == name_letters else -inf
        if len(phrase) == 1 and phrase.isascii():  # any text is full of single letters
            return NO_NAME._replace(after_a_sigil=as_a_ticker)
        if name.kind & LEARNT:
            return Logits(_LEARNT, _LEARNT, -_LEARNT, as_a_ticker) if letters == name_letters else NO_NAME
        zipf = self._zipf_of(words)
        gap = zipf - _EXPECTED + name.obscurity
        chance = _ALIAS * (not name.is_main) + _ACRONYM * is_acronym + _ONE_WORD * (len(words) == 1)
        cost = _SHORTENED * bool(name.kind & SHORTENED) + _A_DATE * (letters.lower() in self._naming.calendar)
        if is_inflected := _plain(letters) != _plain(name_letters):
            chance += _INFLECTED
            is_ordinary = name.kind & COMMON or name.text.islower()
            cost += (
                0 if is_ordinary or len(letters) > len(name_letters) else _cost_of_cutting(name, letters, name_letters)
            )
        elif letters.lower() != name_letters.lower():
            chance += _OTHER_ACCENTS
        cost += chance * min(name.obscurity, 2)
        logit = min(_SUREST, _AS_EXPECTED - _GAP * gap) - cost
        if not is_acronym:
            with_capitals = max(logit, min(_SUREST, _GAP_WITH_CAPITALS * (_USUAL_GAP - gap)) - cost)
            with_capitals = logit if is_inflected else with_capitals
            with_capitals -= _A_SURNAME_TOO * (len(words) == 1) * min(name.obscurity, 2)
            return self._by_case(logit, with_capitals, zipf, words, name)
        if letters.removesuffix("s") == name_letters:
            return Logits(logit, logit, logit - _OTHER_CASE * (zipf > _EXPECTED + 1), as_a_ticker)
        if letters.upper() != name_letters:
            return NO_NAME
        # A list in capitals has `NIKE` for `Nike`. `Ms` is never `MS`, but a query may have `ibm`.
        may_be_a_word = name.is_main and len(letters) >= _SHORTEST_WORD and not letters.islower()
        logit -= _EVERYDAY_IN_LOWER_CASE * max(0, zipf - _EVERYDAY_WORD)
        elsewhere = logit - _LOWER_CASE if may_be_a_word else -inf
        return Logits(elsewhere, elsewhere, logit - _OTHER_CASE * (len(letters) < _SHORTEST_WORD - 1))

    def _by_case(self, logit: float, with_capitals: float, zipf: float, words: list[str], name: Spelling) -> Logits:
        letters = "".join(words)
        if letters.upper() == letters.lower():  # a script without case
            return Logits(logit, logit, logit)
        in_lower_case = logit - _cost_of_lower_case(name, zipf)
        either = (with_capitals + in_lower_case) / 2
        if letters.isupper():
            is_like_an_acronym = len(words) == 1 and len(letters) < _LONGEST_ACRONYM and not name.text.isupper()
            with_capitals -= 2 * _OTHER_CASE * is_like_an_acronym
            return Logits(with_capitals, with_capitals, either)
        if words[-1].islower():
            return Logits(in_lower_case, in_lower_case, either)
        if len(words) > 1:
            return Logits(with_capitals, with_capitals, either)
        return Logits(either if self._naming.capitalises_nouns else with_capitals, either, either)

    def _is_another_word(self, phrase: str, words: list[str], name: str, of_name: list[str]) -> bool:
        """`animation` is not `animal`, though they have one stem, and `AL to` is not `Al'to`."""
        if _APOSTROPHE(name) and "'" not in phrase.replace("’", "'"):
            return True
        uninflected = self._naming.uninflected
        return len(words) == len(of_name) and list(map(uninflected, words)) != list(map(uninflected, of_name))

    def _zipf_of(self, words: list[str]) -> float:
        """A phrase is as common as its rarest word, and less so for each other word that says something."""
        rarest, *others = sorted(map(self._zipf, words))
        return rarest - _EACH_WORD * sum(each < SMALL_WORD for each in others)


def _plain(letters: str) -> str:
    return without_accents(letters.lower())


def _cost_of_cutting(name: Spelling, letters: str, name_letters: str) -> float:
    """A text may have `valve` for `Valves`, but not `Water` for `Waters Corp.`, nor `synopsis` for `Synopsys`."""
    return _ALIAS if len(letters) < len(name_letters) and not name.kind & PROPER else 2 * _OTHER_CASE


def _cost_of_lower_case(name: Spelling, zipf: float) -> float:
    """A rare word in lower case is the thing itself, or its name typed carelessly. An everyday one seldom is."""
    if name.text.rpartition(" ")[2].islower() or name.kind & COMMON:
        return 0
    if name.kind & PROPER:
        return _PROPER_IN_LOWER_CASE + _EVERYDAY_IN_LOWER_CASE * max(0, zipf - _EVERYDAY_BESIDE_A_NAME)
    return _LOWER_CASE + _EVERYDAY_IN_LOWER_CASE * max(0, zipf - _EVERYDAY_WORD)
