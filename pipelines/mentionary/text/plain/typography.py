"""Word processors and PDFs leave marks in a text that a reader does not see, or reads past."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Protocol

from mentionary.text.plain.edits import PlainText, Replacement

# Unicode's own bound for safe text. Normalising a longer run takes quadratic time.
_MAX_MARKS = 30
_LATIN = "a-zA-Z\u00c0-\u024f"
_CHARACTERS = re.compile(
    "(?P<hidden>\u00ad(?:[ \t]*+\r?\n[ \t]*+)?|[\u2060\ufeff]++"
    f"|(?<=[{_LATIN}])[\u200c-\u200f]++)"  # in other scripts, joiners are part of the spelling
    "|(?P<styled>[\ufb00-\ufb06\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff])"
)
_ANY_CHARACTER = re.compile("[\u00ad\u2060\ufeff\u200c-\u200f\ufb00-\ufb06\uff21-\uff5a\U0001d400-\U0001d7ff]")
_MAYBE_A_MARK = re.compile("[^\x00-\u02ff\u2000-\u20cf]")
_MAYBE_MARKS = re.compile(rf"[^\w\s\x00-\u02ff]{{{_MAX_MARKS + 1},}}+|[\uff9e\uff9f]{{{_MAX_MARKS + 1},}}+")
_BREAK = re.compile("\u200b++|[-\u2010][ \t]*+\r?\n[ \t]*+|[¹²³⁰⁴-⁹]++")
_ANY_BREAK = re.compile("[\u200b\u2010¹²³⁰⁴-⁹]")
_HYPHEN_AT_LINE_END = re.compile("-[ \t]*+\r?\n")
_LETTERS, _LONGEST_WORD = re.compile(r"[^\W\d_¹²³⁰⁴-⁹]*+"), 40


class Vocabulary(Protocol):
    """What reading a text needs to know of a release's words."""

    def is_name(self, phrase: str) -> bool:
        """Tells whether a phrase is a known mention."""

    def is_users(self, phrase: str) -> bool:
        """Tells whether an example, a rule or the catalogue has a phrase."""

    def is_word(self, word: str) -> bool:
        """Tells whether the release has seen a word."""

    def rarity(self, word: str) -> float:
        """Returns a word's inverse document frequency."""


def without_typography(plain: PlainText, vocabulary: Vocabulary) -> PlainText:
    """Returns a text with plain letters, whole words, and no footnote marks."""
    if not plain.text.isascii():
        if _ANY_CHARACTER.search(plain.text):
            plain = plain.replaced(map(_character, _CHARACTERS.finditer(plain.text)))
        if _MAYBE_A_MARK.search(plain.text):
            plain = plain.replaced(_surplus_marks(plain.text))
    # These searches are several times as fast as the patterns that they spare.
    has_breaks = _HYPHEN_AT_LINE_END.search(plain.text) or (not plain.text.isascii() and _ANY_BREAK.search(plain.text))
    return plain.replaced(_breaks(plain.text, vocabulary)) if has_breaks else plain


def _character(found: re.Match[str]) -> Replacement:
    return Replacement(*found.span(), "" if found["hidden"] else unicodedata.normalize("NFKC", found[0]))


def _surplus_marks(text: str) -> Iterator[Replacement]:
    return (Replacement(run.start() + _MAX_MARKS, run.end(), "") for run in _MAYBE_MARKS.finditer(text))


def _breaks(text: str, vocabulary: Vocabulary) -> Iterator[Replacement]:
    for found in _BREAK.finditer(text):
        start, end = found.span()
        before = _letters_at(text[max(0, start - _LONGEST_WORD) : start][::-1])[::-1]
        after = _letters_at(text[end : end + _LONGEST_WORD])
        if found[0][0].isdigit():
            if len(before) > 2 and not vocabulary.is_name(before + found[0]):  # not `km²`, nor `Alien³`
                yield Replacement(start, end, " ")
        elif before and after and _is_one_word(before, found[0], after, vocabulary):
            yield Replacement(start, end, "")


def _letters_at(text: str) -> str:
    return next(_LETTERS.finditer(text))[0]


def _is_one_word(before: str, gap: str, after: str, vocabulary: Vocabulary) -> bool:
    """`Portu-gal` is one word, and `well-known` two: there the parts are each more common than the whole."""
    if (after[0].isupper() and not before.isupper()) or vocabulary.is_users(f"{before} {after}"):
        return False
    if gap[0] == "\u200b" or vocabulary.is_name(before + after):
        return True
    return vocabulary.rarity(before + after) <= max(vocabulary.rarity(before), vocabulary.rarity(after))
