"""`naming.toml` says in which other ways a language writes a name, and which likenesses are mere chance."""

import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mentionary.text.languages.frequencies import words_of
from mentionary.text.languages.language import names_in
from mentionary.text.languages.normaliser import without_accents

# Unicode misspells one of them.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξοπρστυφχψω"
}
_WORD = re.compile(r"[^\W\d_]+|&")
_LAST_WORD = re.compile(r"(?:,| &| and)? ([\w.]+)$")
_HYPHEN_BEFORE_GREEK = re.compile(r"(?<=[A-Z\d])-(?=[α-ω]\b)")
_ALSO_IN_LOWER_CASE = "plc", "ltd", "inc"
_SHORTEST_RESPELT, _MOST_WORDS, _MOST_UNEVEN = 5, 16, 30


@dataclass(frozen=True, eq=False)
class Naming:
    """What is known of the names in one language."""

    language: str
    legal_forms: tuple[str, ...]  # a firm is the same with or without one
    same_words: tuple[str, ...]  # pairs, each of which can stand for the other
    same_spellings: tuple[str, ...] = ()  # likewise, for parts of a word; `$` is its end
    # Where the stemmer also strips derivations: the pieces that inflections are made of. Any run of them is one.
    inflections: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()  # written onto a name, where there is neither a stemmer nor a wiki to learn them from
    calendar: tuple[str, ...] = ()  # ordinary words that have a capital
    capitalises_nouns: bool = False

    def variants(self, names: Collection[str]) -> dict[str, list[str]]:
        """Returns the other ways to write those of some names that have any: with one word replaced, or all."""
        others = {word: own for word in set(_WORD.findall(" ".join(names))) if (own := self._other_words(word))}
        return {name: _variants(name, others) for name in names if not others.keys().isdisjoint(_WORD.findall(name))}

    def without_legal_forms(self, name: str) -> Iterator[str]:
        """Yields what is left of `Acme Holdings, Inc.` as each legal form is taken off."""
        while (last := _LAST_WORD.search(name)) and self.is_legal_form(last[1]) and last.start() > 1:
            yield (name := name[: last.start()])

    def in_full(self, word: str) -> str:
        """Returns `international` for `intl`, and any other word in lower case as it is."""
        return max(word, self._same_words.get(word, ""), key=len)

    def uninflected(self, word: str) -> str:
        """Returns the same for two words of one stem, unless one is derived from the other."""
        return self._inflection.sub("", without_accents(word.lower())) if self.inflections else ""

    def is_legal_form(self, word: str) -> bool:
        """Tells whether a word is one, with or without dots. `Acme Co` has one, and `Control group` has not."""
        return word.replace(".", "").lower() in self.legal_forms and (not word.islower() or word in _ALSO_IN_LOWER_CASE)

    @cached_property
    def _inflection(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{'|'.join(self.inflections)}){{1,8}}$")

    @cached_property
    def _words(self) -> Mapping[str, float]:
        return words_of(self.language, with_rare=True)

    @cached_property
    def _same_words(self) -> dict[str, str]:
        pairs = [*(pair.split(" = ") for pair in self.same_words), *_GREEK.items()]
        return {one: other for pair in pairs for one, other in (pair, pair[::-1])}

    def _other_words(self, word: str) -> list[str]:
        if (lower := word.lower()) in self._same_words:
            found = [self._same_words[lower]]
        elif self.same_spellings and len(word) >= _SHORTEST_RESPELT and lower in self._words:
            found = list(self._respelt(lower))
        else:
            return []
        return [each.capitalize() if word[0].isupper() and each not in _GREEK else each for each in found]

    def _respelt(self, word: str) -> Iterator[str]:
        """Both spellings have to be words of the language, and about as common: `Boeing` is not `being`."""
        for pair in self.same_spellings:
            parts, end = pair.replace("$", "").split(" = "), "(?=s?$)" if "$" in pair else "(?=..)"
            for old, new in parts, parts[::-1]:
                for at in re.finditer(old + end, word) if old in word else ():
                    other = word[: at.start()] + new + word[at.end() :]
                    ratio = self._words.get(other, 0) / self._words[word]
                    if len(other) >= _SHORTEST_RESPELT and 1 / _MOST_UNEVEN < ratio < _MOST_UNEVEN:
                        yield other


def _variants(name: str, others: dict[str, list[str]]) -> list[str]:
    words = list(_WORD.finditer(name))[-_MOST_WORDS:]
    found = [name[: word.start()] + other + name[word.end() :] for word in words for other in others.get(word[0], ())]
    found.append(_WORD.sub(lambda word: others.get(word[0], [word[0]])[0], name))
    joined = (_HYPHEN_BEFORE_GREEK.sub("", each) for each in (name, *found))  # as in `TNFα`
    return [each for each in dict.fromkeys([*found, *joined]) if each != name]


@cache
def naming_of(language: str) -> Naming:
    """Returns what is known of the names in the language with a wiki's code."""
    data = tomllib.loads(Path(__file__).with_name("naming.toml").read_text(encoding="utf-8"))
    own, facts = data.get(language, {}), dict[str, Any]()
    for table in data["everywhere"], data[own["like"]] if "like" in own else own:
        for key, value in table.items():
            facts[key] = facts.get(key, ()) + names_in(value) if isinstance(value, str) else value
    return Naming(language, **facts)
