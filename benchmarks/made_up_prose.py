"""The wikitext of a made-up wiki. Cython compiles this, since the largest has half a billion words."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import pow

_ENTITIES = cython.declare(cython.double, 12e6)
_NAMES = cython.declare(cython.double, 4e6)
_WORDS = cython.declare(cython.double, 2e7)
_TOPICS = cython.declare(cython.long, 2000)


@cython.final
@cython.cclass
class Writer:
    """Each public method returns the same bytes for the same arguments."""

    _text: bytearray
    _seed: cython.long
    _draws: cython.long

    def article(self, entity: cython.long, words: cython.long) -> bytes:
        self._text, self._seed, self._draws = bytearray(b"'''"), -1 - entity, 0
        self._name(entity, 0)
        self._text += b"'''"
        linked, near, since_link = [entity], entity, 0
        for _ in range(words):
            draw, since_link = self._random(), since_link + 1
            self._text.append(ord(" "))
            if draw < 0.062:
                near, since_link = _rank(self._random(), 30, 1.05, _ENTITIES), 0
                linked.append(near)
                self._link(near)
            elif draw < 0.09:
                self._name(linked[self._below(len(linked))], 0)
            elif draw < 0.3:
                topic = (near if since_link < 8 else entity) % _TOPICS
                self._word(_rank(_uniform(topic, _rank(self._random(), 5, 1.1, 3000)), 300, 1.5, _WORDS), False)
            elif draw < 0.65:
                self._word(_rank(self._random(), 3, 1.0, 100), False)
            elif draw < 0.945:
                self._word(_rank(self._random(), 600, 1.8, _WORDS), False)
            else:
                self._end_sentence(draw, near)
        return bytes(self._text) + b"."

    def title(self, entity: cython.long) -> bytes:
        self._text = bytearray()
        self._title(entity)
        return bytes(self._text)

    def name(self, entity: cython.long) -> bytes:
        self._text = bytearray()
        self._name(entity, 0)
        return bytes(self._text)

    @cython.cfunc
    def _end_sentence(self, draw: float, near: cython.long) -> None:
        self._word(self._below(1000), False)
        self._text += b"."
        if draw > 0.995:
            self._text += b"&lt;ref&gt;{{cite web|url=http://example.org/a|title="
            self._title(near)
            self._text += b"|accessdate=1 May 2010}}&lt;/ref&gt;"
        self._text += b"\n\n" if draw < 0.957 else b" "
        self._word(self._below(20), True)

    @cython.cfunc
    def _link(self, entity: cython.long) -> None:
        """The anchor is the whole name, its last word, or one of a few other names."""
        self._text += b"[["
        self._title(entity)
        self._text += b"|"
        draw = self._random()
        if draw < 0.9:
            self._name(entity, 2 if draw < 0.1 else 0)
        else:
            self._name(_rank(_uniform(entity, 10 + int(draw * 30)), 30, 1.05, _ENTITIES), 0)
        self._text += b"]]"

    @cython.cfunc
    def _title(self, entity: cython.long) -> None:
        self._name(entity, 0)
        if entity % 5 == 0:
            self._text += b" ("
            self._word(entity % 5000, False)
            self._text += b")"

    @cython.cfunc
    def _name(self, entity: cython.long, skipped: cython.long) -> None:
        first = max(skipped, 2 if entity % 5 == 0 else 0 if entity % 5 == 1 else 1)
        for place in range(first, 3):
            if place > first:
                self._text.append(ord(" "))
            self._word(200 + _rank(_uniform(entity, place), 300.0 if place < 2 else 5000.0, 1.5, _NAMES), True)

    @cython.cfunc
    def _word(self, rank: cython.long, has_capital: cython.bint) -> None:
        """Common words are short."""
        consonants: cython.p_char = b"bdfghklmnprstv"
        vowels: cython.p_char = b"aeiou"
        endings: cython.p_char = b"nrstlme"
        first, vowel, shift = consonants[rank % 14], 0, 32 if has_capital else 0
        while rank >= 0:
            vowel = vowels[rank // 14 % 5]
            self._text.append(consonants[rank % 14] - shift)
            self._text.append(vowel)
            rank, shift = rank // 70 - 1, 0
        self._text.append(endings[(first + vowel) % 7])

    @cython.cfunc
    def _random(self) -> float:
        self._draws += 1
        return _uniform(self._seed, self._draws)

    @cython.cfunc
    def _below(self, bound: cython.long) -> cython.long:
        return int(self._random() * bound)


@cython.cfunc
def _rank(uniform: float, shift: float, power: float, size: float) -> cython.long:
    """Below `size`, with a chance in proportion to (rank + shift) ** -power."""
    if power == 1:
        return cython.cast(cython.long, shift * pow(1 + size / shift, uniform) - shift)
    tail = pow(1 + size / shift, 1 - power)
    return cython.cast(cython.long, shift * pow(1 - uniform * (1 - tail), 1 / (1 - power)) - shift)


@cython.cfunc
def _uniform(number: cython.ulong, salt: cython.ulong) -> float:
    """A draw that is always the same."""
    odd: cython.ulong = 0x2545F4914F6CDD1D
    other: cython.ulong = 0x5851F42D4C957F2D
    bits: cython.ulong = number * odd + salt * other + 1
    for _ in range(2):
        bits = (bits ^ bits >> 29) * odd
    return (bits >> 24) / pow(2, 40)
