"""A corpus that is tiny or in another language would mislead a wiki's build, which then goes on as without one."""

from collections.abc import Mapping

import numpy as np

from mentionary.arrays import Array
from mentionary.text.word_weights import WordWeights

_MIN_TEXTS = 20
# Words such as `the` and `of` are each this share of a wiki. They are a fair part of any text in its language.
_COMMON, _MIN_SHARE_OF_COMMON = 0.005, 0.08


def count_corpus(words: WordWeights, terms: Array, texts: int) -> dict[str, int]:
    """Returns what `corpus_fault` goes by, for some texts with their terms."""
    common = int(np.count_nonzero(words.frequency_of(terms) >= _COMMON))
    return {"texts in the corpus": texts, "words in the corpus": len(terms), "common words in the corpus": common}


def corpus_fault(counts: Mapping[str, int]) -> str | None:
    """Returns why a build with some counts does not use the corpus that it was given."""
    if (texts := counts.get("texts in the corpus")) is None:
        return None
    if texts < _MIN_TEXTS:
        return f"The corpus is too small to learn from, and was not used: it needs {_MIN_TEXTS} texts, and has {texts}."
    if (share := counts["common words in the corpus"] / max(1, counts["words in the corpus"])) < _MIN_SHARE_OF_COMMON:
        return (
            f"The corpus seems to be in another language than the wiki, and was not used: only {share:.0%} of its "
            "words are among the wiki's commonest."
        )
    return None
