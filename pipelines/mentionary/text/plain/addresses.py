"""Web and mail addresses hold words, but no mentions. A bare `Amazon.com` is a name."""

import re

import numpy as np

from mentionary.arrays import Array

_ADDRESS = re.compile(
    r"""(?<![\w.+%-])(?:
        (?:[a-z][a-z\d+]{1,15}+://|www\.|(?:[a-z\d-]{1,63}+\.){1,8}+(?-i:[a-z]{2,12}+)/(?=\w))[!#-;=?-~\w]*+
      | (?:mailto:)?[\w.+%-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+)++
    )""",
    re.VERBOSE | re.IGNORECASE,
)


def may_have_addresses(text: str) -> bool:
    """Tells, far sooner than `addresses_in`, that most texts have none."""
    return "/" in text or "@" in text or "www." in text


def addresses_in(text: str) -> tuple[Array, Array]:
    """Returns the starts and the ends of a text's addresses."""
    starts, ends = np.array([each.span() for each in _ADDRESS.finditer(text)], np.int64).reshape(-1, 2).T
    return starts, ends
