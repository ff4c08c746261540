"""An unknown name's form is what all its spellings share. Its id follows from that alone, so no order changes it."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from mentionary.arrays import text_key
from mentionary.entity_types.seeds import honorifics_of
from mentionary.text.languages.frequencies import FUNCTION_WORD, RARE, zipf_in
from mentionary.text.languages.naming import naming_of
from mentionary.text.languages.normaliser import without_accents

_PREFIX = "unknown-"
_IS_ID = re.compile(rf"{_PREFIX}[0-7][0-9a-f]{{15}}").fullmatch
_WORDS, _POSSESSIVE = re.compile(r"&|[^\s,;:/()\[\]<>&\u2010-\u2015-]+").findall, re.compile(r"['’][sS]$")
_NO_LETTERS = re.compile(r"[\W_]+")
# Any few letters are the initials of some name in a large archive.
_FEWEST_INITIALS, _FEWEST_LETTERS, _SHORTEST_FORM = 4, 4, 3
_ARTICLE = 7.5  # on the Zipf scale: `the`, but not `a`


def unknown_id(form: int) -> str:
    """Returns what users see of a form's key."""
    return f"{_PREFIX}{form:016x}"


def form_named(given: str) -> int | None:
    """Returns the key of the form that an `unknown_id` stands for, or None for any other text."""
    return int(given.removeprefix(_PREFIX), 16) if _IS_ID(given := given.strip().lower()) else None


@lru_cache(1 << 15)
def form_of(name: str, language: str) -> int:
    """Returns one key for `Mr. Jo Q. Zorn` and `JO ZORN's`, and one for `Ac-Me Intl Inc` and `Acme International`."""
    return text_key("".join(_telling_words(name, language)) or name)


def short_forms(name: str, type: str | None, others: Collection[str], language: str) -> list[int]:
    """Returns the forms that, in other texts too, are likely short for a name. Its own text also calls it `others`.

    Those are its acronyms, and a part with a rare word. `Smith` is short for too many. A name with a legal
    form, as `Acme Corp`, is whole, which it says by being among its own short forms.
    """
    zipf, words = zipf_in(language), _telling_words(name, language)
    parts = [_telling_words(each, language) for each in others]
    parts += [words[-1:]] if type == "person" else [words[:1]] if type == "organisation" else []
    rare = (own for own in parts if any(len(word) >= _FEWEST_LETTERS and zipf(word) <= RARE for word in own))
    found = {*map("".join, rare), *_acronyms(words, others, language)}
    keys = sorted(text_key(each) for each in found if _SHORTEST_FORM <= len(each) < len("".join(words)))
    return [*keys, form_of(name, language)] if any(naming_of(language).without_legal_forms(name)) else keys


def _acronyms(words: list[str], others: Collection[str], language: str) -> Iterator[str]:
    zipf = zipf_in(language)
    initials = "".join(word[0] for word in words if zipf(word) < FUNCTION_WORD)
    if len(initials) >= _FEWEST_INITIALS and zipf(initials) <= RARE:
        yield initials
    for other in others:
        letters = "".join(_telling_words(other, language))
        # A headline has any word in capitals.
        if other.isupper() and " " not in other and letters not in words and words and letters[:1] == words[0][0]:
            yield letters


@lru_cache(1 << 15)
def _telling_words(name: str, language: str) -> list[str]:
    naming, zipf = naming_of(language), zipf_in(language)
    spelt = (naming.in_full(word.lower().rstrip(".")) for word in _WORDS(_POSSESSIVE.sub("", name.strip())))
    words = list(filter(None, (_NO_LETTERS.sub("", without_accents(word)) for word in spelt)))
    while len(words) > 1 and (words[-1] in naming.legal_forms or words[-1] == naming.in_full("&")):
        words.pop()
    while len(words) > 1 and (words[0] in honorifics_of(language) or zipf(words[0]) >= _ARTICLE):
        words.pop(0)
    has_middle_initial = len(words) == 3 and len(words[1]) == 1 < len(words[0]) and words[1].isalpha()
    return words[::2] if has_middle_initial else words
