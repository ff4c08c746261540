"""Where a language has no stemmer, its endings are learnt from links such as `[[Мордовия]]со`."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

_LONGEST_ENDING, _SHORTEST_STEM = 8, 4
# An ending must follow so many different words, and this share of all the words that take one.
_MIN_STEMS, _MIN_SHARE_OF_STEMS = 5, 0.005
# In a language whose links seldom inflect, endings would join more names than they find.
_MIN_SHARE_OF_LINKS = 0.05


def learn_endings(pairs: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Returns the endings that editors put on titles. Each pair is the last word of a title and that of its anchor."""
    links = Counter(pairs)
    inflected = [
        (word, written)
        for word, written in links
        if written.startswith(word) and _is_stem(word) and 0 < len(written) - len(word) <= _LONGEST_ENDING
    ]
    stems = Counter(written.removeprefix(word) for word, written in inflected)
    needed = max(_MIN_STEMS, _MIN_SHARE_OF_STEMS * len({word for word, _ in inflected}))
    endings = {ending for ending, count in stems.items() if count >= needed and ending.isprintable()}
    explained = sum(links[word, written] for word, written in inflected if written.removeprefix(word) in endings)
    return tuple(sorted(endings)) if explained >= _MIN_SHARE_OF_LINKS * links.total() else ()


def without_endings(word: str, endings: frozenset[str]) -> str:
    """Returns the shortest stem that any run of endings leaves, so a name that seems to have one meets its forms."""
    cuts = [len(word)]
    for cut in range(len(word) - 1, 0, -1):
        if any(word[cut:later] in endings for later in cuts) and _is_stem(word[:cut]):
            cuts.append(cut)
    return word[: cuts[-1]]


def _is_stem(start: str) -> bool:
    """A Korean syllable counts as its letters."""
    return len(start) >= _SHORTEST_STEM or len(unicodedata.normalize("NFD", start)) >= _SHORTEST_STEM
