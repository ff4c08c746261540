"""Each character has a class, which is all that the tokeniser needs to know of it."""

import unicodedata

import numpy as np

from mentionary.arrays import Array
from mentionary.text.codes import (
    DIGIT,
    DOT,
    JOINER,
    KATAKANA,
    LOWER_LETTER,
    MARK,
    NEWLINE,
    PUNCTUATION,
    SOLO,
    SPACE,
    STOP,
    SUFFIX,
    UPPER_LETTER,
)
from mentionary.text.kernels import token_loops

_LISTED = {
    ".": DOT,
    "!?。！？।": STOP,
    "-‐‑–'’‘ʼ`´/_・": JOINER,
    "+#♯": SUFFIX,
    "&": SOLO,
    "\n\x0b\x0c\x85\u2028\u2029": NEWLINE,
    "\u00ad\u200c\u200d": MARK,
    "\u200b\u200e\u200f\ufeff": SPACE,
    "ー": KATAKANA,
}
_SPECIAL = {character: kind for characters, kind in _LISTED.items() for character in characters}
# Scripts that put no spaces between words: each character is a token, and a mention is a run of them.
_UNSPACED = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")

# Filled as characters turn up: classifying all of Unicode would add a second to each start.
_classes = np.zeros(0x110000, np.uint8)


def classify(text: str) -> tuple[Array, Array]:
    """Returns the code points of a text, and their classes."""
    # Ten times as fast as encoding it. The slice is a plain str: of a subclass, NumPy would take what str() gives.
    points = np.array([text[:]]).view(np.uint32)[: len(text)]
    classes, unknown = token_loops.look_up_classes(_classes, points)
    if unknown:
        places = np.flatnonzero(classes == 0)
        for point in np.unique(points[places]).tolist():
            _classes[point] = class_of(chr(point))
        classes[places] = _classes[points[places]]
    return points, classes


def class_of(character: str) -> int:
    """Returns the class of one character."""
    if character in _SPECIAL:
        return _SPECIAL[character]
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category[0] == "L":
        if name.startswith(_UNSPACED):
            return SOLO
        if "KATAKANA" in name:
            return KATAKANA
        return UPPER_LETTER if category in ("Lu", "Lt") else LOWER_LETTER
    if category[0] == "M":
        return SPACE if name.startswith("VARIATION SELECTOR") else MARK
    if category[0] == "N":
        return DIGIT
    if category == "Sc":
        return SOLO
    return SPACE if character.isspace() else PUNCTUATION
