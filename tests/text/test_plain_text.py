import random

import numpy as np
import pytest

from mentionary.text.plain.edits import PlainText, Replacement
from mentionary.text.plain.markup import without_markup


@pytest.mark.parametrize("seed", range(30))
def test_a_character_that_no_round_replaces_maps_to_itself(seed):
    chance, given = random.Random(seed), "".join(chr(0x400 + number) for number in range(40))
    plain = PlainText(given)
    for _ in range(3):
        cuts = sorted(chance.sample(range(len(plain.text) + 1), 6))
        pairs = zip(cuts[::2], cuts[1::2], strict=True)
        plain = plain.replaced(
            Replacement(a, min(b, a + chance.randrange(3)), "x" * chance.randrange(3)) for a, b in pairs
        )
    kept = np.array([place for place, character in enumerate(plain.text) if character != "x"])
    starts, ends = plain.to_given(kept, kept + 1)
    assert [given[start:end] for start, end in zip(starts, ends, strict=True)] == [plain.text[place] for place in kept]
    assert [each.tolist() for each in plain.from_given(starts, ends)] == [kept.tolist(), (kept + 1).tolist()]


@pytest.mark.parametrize(
    ("markup", "text", "words"),
    [
        ("html", '<tr><td title="a > b">Procter &amp; <b>Gam</b>ble</td></tr>', "Procter & Gamble"),
        ("html", "a<script>if (x < y) Java()</script><!-- Rome --> b <style>p {}", "a | b |"),
        ("html", "1 < 2 and 3 > 2 &#233; &nosuch;", "1 < 2 and 3 > 2 é &nosuch;"),
        ("markdown", "# Title\n\nSee [New **York**](https://example.org/Rome_(city)).", "Title See New York."),
        ("markdown", "a\n\n```\nJava\n```\n\nb `Python` snake_case", "a b | snake_case"),
    ],
)
def test_markup_leaves_what_a_reader_sees(markup, text, words):
    assert " ".join(without_markup(text, markup).text.split()) == words
