"""Hashtags and handles run words together. They are parted by underscores, so that each stays one tag."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from mentionary.arrays import NO_ROWS, Array
from mentionary.text.plain.edits import PlainText, Replacement
from mentionary.text.plain.typography import Vocabulary

_TAG = re.compile(r"[#@](?<![\w#@&/=][#@])(?=[^\W\d_])\w{2,60}+(?!\w)")
_MOST_TAGS, _MOST_WORDS, _MOST_LETTERS, _FEWEST_LETTERS = 32, 4, 30, 2


def tags_in(text: str) -> tuple[Array, Array]:
    """Returns the starts and the ends of a text's hashtags and handles."""
    if not ("#" in text or "@" in text):
        return NO_ROWS, NO_ROWS
    starts, ends = np.array([each.span() for each in _TAG.finditer(text)], np.int64).reshape(-1, 2).T
    return starts, ends


def with_tags_parted(plain: PlainText, vocabulary: Vocabulary) -> PlainText:
    """Returns a text in which `#manchesterunited` is `#manchester_united`."""
    return plain.replaced(_partings(plain.text, vocabulary)) if "#" in plain.text or "@" in plain.text else plain


def _partings(text: str, vocabulary: Vocabulary) -> Iterator[Replacement]:
    cuts: dict[str, list[int]] = {}
    for tag in _TAG.finditer(text):
        if tag[0] not in cuts and len(cuts) < _MOST_TAGS:
            cuts[tag[0]] = _cuts(tag[0][0], tag[0][1:], vocabulary)
        yield from (Replacement(at, at, "_") for at in (tag.start() + 1 + cut for cut in cuts.get(tag[0], ())))


def _cuts(sign: str, letters: str, vocabulary: Vocabulary) -> list[int]:
    """A tag is cut into the words of a known name. Failing that, a hashtag is cut before its capitals."""
    if "_" in letters or len(letters) > _MOST_LETTERS or vocabulary.is_users(letters):
        return []
    whole = [[letters]] if vocabulary.is_name(letters) else []
    names = whole or [words for words in _readings(letters, vocabulary) if vocabulary.is_name(" ".join(words))]
    if names:
        fewest = min(names, key=len)
        return list(accumulate(map(len, fewest[:-1])))
    capitals = [at for at, pair in enumerate(pairwise(letters), 1) if pair[0].islower() and pair[1].isupper()]
    return capitals if sign == "#" else []


def _readings(letters: str, vocabulary: Vocabulary, most: int = _MOST_WORDS) -> Iterator[list[str]]:
    """Yields each way to read some letters as words. The last may be one that only a user's name has."""
    yield [letters]
    for cut in range(_FEWEST_LETTERS, len(letters) - _FEWEST_LETTERS + 1) if most > 1 else ():
        if vocabulary.is_word(letters[:cut]):
            yield from ([letters[:cut], *rest] for rest in _readings(letters[cut:], vocabulary, most - 1))
