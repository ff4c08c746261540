"""A mention with far more senses than a shortlist holds."""

import pytest

from support.dumps import topical_pages

COMMON, RARE, UNLINKED = range(40), range(40, 70), range(70, 100)


def about(number):
    return " ".join(f"{kind}{number}" for kind in ("mill", "creek", "fair", "bridge"))


@pytest.fixture(scope="module")
def home(new_home):
    pages = {f"Washington (town {n})": f"A town with {about(n)}." for n in (*COMMON, *RARE, *UNLINKED)}
    for n in (*COMMON, *RARE):
        for use in range(60 if n == 0 else 4 if n in COMMON else 1):
            pages[f"Trip {n} {use}"] = f"They saw [[Washington (town {n})|Washington]] and its {about(n)}."
    return new_home(topical_pages(20) | pages)


@pytest.mark.parametrize("method", ["local", "full"])
def test_context_finds_every_sense_however_rare(home, method):
    linker, numbers = home.linker(), (*COMMON, *RARE, *UNLINKED)
    links = [linker.link(f"Washington has {about(n)}.", [(0, 10)], method=method).links[0] for n in numbers]
    assert [link.title for link in links] == [f"Washington (town {n})" for n in numbers]


def test_with_no_telling_word_the_usual_sense_stays(home):
    assert home.title("Washington is far away.", "Washington", threshold=0) == "Washington (town 0)"
