"""These wikis have just enough links for a word's or a team's context to count."""

import numpy as np
import pytest

from mentionary.coherence.parallel_senses import agree_on_endings
from mentionary.core.batch import UNKNOWN_NAME
from mentionary.core.options import Options
from mentionary.core.passages import passages_of
from mentionary.phases.decide import Decide
from mentionary.records import Document
from support.biographies import biography_pages

NATIONS = ["Wales", "Italy", "Romania"]


@pytest.fixture(scope="module")
def home(new_home):
    ships = "The hull of the cruiser was {} at the naval dockyard."
    pages = {f"Ship {n}": ships.format("[[Ship breaking|scrapped]]" if n % 3 == 0 else "scrapped") for n in range(60)}
    pages |= {f"Engine {n}": "The railway had a [[4-6-4]] locomotive." for n in range(10)}
    pages |= {f"{each} guide": f"See [[{each}]] and [[{each} national rugby team|{each}]]." for each in NATIONS}
    for word, articles in ("breakfast", 600), ("kedgeree", 30):
        meal = "The cook served {} with toast and tea."
        pages |= {f"{word} {n}": meal.format(f"[[{word}]]" if n % 3 == 0 else word) for n in range(articles)}
    pages |= {f"Diary {n}": f"The cook rested on {'Friday' if n % 3 else '[[Friday]]'} at noon." for n in range(600)}
    return new_home(biography_pages(3000) | pages)


def titles(home, text):
    return [link.title for link in home.linker().link(text).links]


def test_an_ordinary_word_needs_its_entitys_context(home):
    assert titles(home, "The hull of the cruiser was scrapped at the dockyard.") == ["Ship breaking"]
    assert titles(home, "The report scrapped a new deal.") == []


def kept_if_seldom_linked(home, text):
    batch = home.snapshot().run([Document(None, text)], Options("local", threshold=0.5))
    batch.mentions.link_probabilities[:] = 0.2
    Decide(home.kb(), None).run(batch)
    return [text[start:end] for start, end in batch.mentions.characters[batch.mentions.dropped <= UNKNOWN_NAME]]


def test_of_two_words_that_are_linked_as_often_the_common_one_is_left_out(home):
    assert kept_if_seldom_linked(home, "The cook served kedgeree with toast and tea.") == ["kedgeree"]
    assert kept_if_seldom_linked(home, text := "The cook served breakfast with toast and tea.") == []
    assert home.title(text, "breakfast") == "Breakfast"


def test_a_weekday_needs_as_much_as_any_common_word(home):
    assert kept_if_seldom_linked(home, text := "The cook rested in Oslo on Friday at noon.") == ["Oslo"]
    assert home.title(text, "Friday") == "Friday"


def test_a_score_is_no_name(home):
    assert titles(home, "The railway had a 4-6-4 locomotive.") == ["4-6-4"]
    assert titles(home, "The railway had a 6-4 6-4 locomotive.") == []


def test_a_team_follows_the_other_teams_and_only_those(home):
    def share_of_last(others):
        text = "Wales, Italy and Romania"
        batch = home.snapshot().run([Document(None, text, ((0, 5), (7, 12), (17, 24)))], Options("prior"))
        (passages,) = passages_of(batch, home.kb().words.idf)
        is_team = np.array(["team" in title for title in batch.known.entities.titles(passages.shortlist.entities)])
        shares = np.repeat([others, others, 0.2], np.diff(passages.shortlist.offsets))
        passages.probabilities = before = np.where(is_team, shares, 1 - shares)
        total = before.sum()
        agree_on_endings(passages)
        assert passages.probabilities.sum() == pytest.approx(total)
        return passages.probabilities[is_team][-1]

    assert share_of_last(0.9) > 0.5 > share_of_last(0.001)
