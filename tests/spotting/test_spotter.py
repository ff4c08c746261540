import random
from itertools import combinations, pairwise

import numpy as np
import pytest

from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.overlaps import best_apart


def found(home, text, spot="names"):
    links = home.linker().link(text, spot=spot).links
    assert all(text[link.start : link.end] == link.mention for link in links)
    assert all(first.end <= second.start for first, second in pairwise(links))
    return [(link.mention, link.title) for link in links]


def test_the_spotter_is_learned_only_where_there_is_enough_to_learn_from(biographies, example):
    assert [bool(home.kb().base[SPOTTER_MODEL]) for home in (biographies, example)] == [True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The deal praised Jane Washington in Oslo today.", [("Jane Washington", None), ("Oslo", "Oslo")]),
        ("The deal met President Karl Zubrinsky on Tuesday.", [("Karl Zubrinsky", None)]),
        ("The Bank of Norway left a volcano in March 3.", [("Bank of Norway", "Bank of Norway")]),
        ("flights to new york with a new deal", [("new york", "New York")]),
        ("SAN MARINO RAISES RATES", [("SAN MARINO", "San Marino")]),
        ("Bergen Buys New Stake For Flights", [("Bergen", "Bergen")]),
        ("The report praised Acme Inc today.", [("Acme Inc", "Acme")]),
        ("", []),
    ],
)
def test_names(biographies, text, expected):
    assert found(biographies, text) == expected


def test_all_has_concepts_and_dates_but_no_nil(biographies):
    text = "The report met Jane Washington near a volcano in March 3 today."
    assert found(biographies, text, "all") == [("volcano", "Volcano"), ("March 3", "March 3")]


def test_a_long_text_is_spotted_as_its_sentences_are(biographies):
    sentence = "The deal praised Jane Washington in New York today. "
    assert found(biographies, sentence * 4000) == found(biographies, sentence) * 4000


def test_examples_outrank_the_spotter_and_other_texts_stay(biographies, tmp_path):
    home, other = biographies.copy(tmp_path), "The deal praised Jane Washington in Oslo on Tuesday."
    taught = {"Tuesday": "The deal met on Tuesday.", "Zub": "The deal met Karl Zub today.", "new deal": "A new deal."}
    before = home.linker().link(other[:-12], spot="names").links
    for phrase, text in taught.items():
        home.teach(phrase, "Taught", [text])
        assert (phrase, "Taught") in found(home, text, "all")
    home.teach("Washington", "Taught", ["The band Washington played."])
    assert home.linker().link(other[:-12], spot="names").links == before


def test_a_tiny_wiki_still_tells_unknown_names(new_home):
    home = new_home({"Trip": "We saw [[Washington (state)|Washington]] and [[New York]]. They visit it yesterday."})
    state = "Washington", "Washington (state)"
    assert found(home, "Jane Washington met Zork. Visit Washington.")[:2] == [("Jane Washington", None), ("Zork", None)]
    assert found(home, "Visit Washington, not Old New York.") == [state, ("New York", "New York")]


def test_any_text_gives_ordered_spans(biographies):
    chance, words = (
        random.Random(0),
        ["Oslo", "OSLO", "new", "York", "Inc", "of", "Bank", "3", "&", ".", "\n\n", "é", "Jane"],
    )
    texts = [" ".join(chance.choices(words, k=chance.randrange(25))) for _ in range(60)]
    assert sum(len(found(biographies, text, spot)) for text in texts for spot in ("all", "names")) > 100


@pytest.mark.parametrize("seed", range(20))
def test_overlaps_are_settled_as_exhaustive_search_does(seed):
    chance = np.random.default_rng(seed)
    starts = np.sort(chance.integers(8, size=8))
    ends, chances = starts + chance.integers(1, 4, size=8), chance.random(8)
    choices = (rows for size in range(9) for rows in combinations(range(8), size))
    allowed = (list(rows) for rows in choices if all(ends[a] <= starts[b] for a, b in pairwise(rows)))
    chosen, shares = best_apart(starts, ends, chances)
    assert chosen.tolist() == max(allowed, key=lambda rows: (chances * (ends - starts))[rows].sum())
    assert all((shares > 0) & (shares <= 1))
