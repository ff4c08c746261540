import random
from collections import Counter
from math import log, sqrt

import numpy as np
import pytest

from mentionary.text.abbreviations import defined_abbreviations
from mentionary.text.trigrams import cosines_between, folded, index_trigrams, nearest_names, trigrams_of


def plain_cosines(names, query):
    def trigrams(text):
        return {f" {word} "[at : at + 3] for word in folded(text).split() for at in range(len(word))}

    counts = Counter(trigram for name in names for trigram in trigrams(name))

    def square(some):
        return sum((1 + log((len(names) + 1) / (counts[each] + 1))) ** 2 for each in some)

    own = trigrams(query)
    return [square(own & trigrams(name)) / sqrt(square(own) * square(trigrams(name)) + 1e-18) for name in names]


@pytest.mark.parametrize("seed", range(10))
def test_the_index_agrees_with_the_plain_version(seed):
    chance = random.Random(seed)
    query, *names = ("".join(chance.choices("abÉ -", k=chance.randrange(1, 16))) for _ in range(60))
    index, asked, wanted = index_trigrams(trigrams_of(names)), trigrams_of([query]), plain_cosines(names, query)
    every = np.arange(len(names))
    assert cosines_between(index, asked, 0 * every, every) == pytest.approx(wanted, abs=1e-4)
    (found,) = nearest_names(index, asked, np.ones(len(names), np.float32), 5)
    assert sorted(wanted[name] if name >= 0 else 0 for name in found) == pytest.approx(sorted(wanted)[-5:], abs=1e-4)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("We used magnetic resonance imaging (MRI) twice.", {"MRI": "magnetic resonance imaging"}),
        ("The Bank of Norway (BoN; founded in 1816) agreed.", {"BoN": "Bank of Norway"}),
        ("It is in Coordinated Universal Time (UTC).", {"UTC": "Coordinated Universal Time"}),
        ("He left for the city (USA).", {}),
        ("It rose. Then (IRT) came.", {}),
        ("(AB) opens the text.", {}),
    ],
)
def test_an_abbreviation_is_defined_by_the_words_before_it(text, wanted):
    assert {short: text[slice(*span)] for short, span in defined_abbreviations(text).items()} == wanted
