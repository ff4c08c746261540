import pytest

from mentionary.core.options import Options
from mentionary.records import Document


def restored(home, text):
    tokens = home.snapshot().run([Document(None, text)], Options("prior")).tokens
    written, analysis = tokens.as_written, tokens.analysis
    assert analysis.tokens.terms.tolist() == written.tokens.terms.tolist()
    return " ".join(analysis.spellings[code] for code in analysis.tokens.codes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a new deal in new york", "a new deal in New York"),
        ("the report praised karl zubrinsky in oslo", "the report praised Karl Zubrinsky in Oslo"),
        ("BANK OF NORWAY RAISES RATES", "Bank of Norway raises rates"),
        ("Bergen Buys Stake With Oslo", "Bergen buys stake with Oslo"),
        ("Flights to oslo", "Flights to Oslo"),
    ],
)
def test_case_is_restored_where_it_says_nothing(biographies, text, expected):
    assert restored(biographies, text) == expected


@pytest.mark.parametrize("text", ["The report praised Flights With Rates today", "The deal met Karl near new york"])
def test_case_that_says_something_stays(biographies, text):
    assert restored(biographies, text) == text


def test_a_long_text_is_restored_as_its_parts_are(biographies):
    assert restored(biographies, "a deal in oslo " * 10_000).split() == ["a", "deal", "in", "Oslo"] * 10_000
