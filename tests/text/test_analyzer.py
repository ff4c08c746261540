import random
import re
from enum import Enum

import numpy as np
import pytest

from mentionary.text.analyzer import analyzer_for
from mentionary.text.characters import classify
from mentionary.text.codes import SENTENCE, SIDE_WORDS
from mentionary.text.contexts import windows
from mentionary.text.languages import snowball
from mentionary.text.languages.language import language_of, listed_languages
from mentionary.text.phrases import describe, mention_key

ENGLISH = analyzer_for("en")
PLAIN_TOKEN = re.compile(
    r"[^\W\d_](?:\.[^\W\d_](?![^\W_]))+\.?|[^\W\d_](?=\.)|[^\W_]+(?:[+#]++(?![^\W_])|[+#]{2}(?![+#]))?|[&$]"
)


def words(text):
    analysis = ENGLISH.analyze(text)
    return [text[start:end] for start, end in zip(analysis.starts, analysis.ends, strict=True)]


def sentence_openers(text):
    return np.array(words(text))[ENGLISH.analyze(text).tokens.gaps >= SENTENCE].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_tokens_agree_with_a_regular_expression(seed):
    chance = random.Random(seed)
    for _ in range(500):
        text = "".join(chance.choices("abÉZ19 ..+#&$-'\n😀", k=chance.randrange(25)))
        assert words(text) == PLAIN_TOKEN.findall(text), text


@pytest.mark.parametrize("text", ["", "\0", "a\0\0", "\ud83d\ude00 😀", Enum("Texts", {"one": "Oslo"}, type=str).one])
def test_each_character_is_one_code_point(text):
    assert classify(text)[0].tolist() == list(map(ord, text))


def test_equal_spellings_share_a_code():
    text = " ".join(random.Random(0).choices(["a", "A", "ab", "ba", "é", "abc"], k=300))
    analysis = ENGLISH.analyze(text)
    assert [analysis.spellings[code] for code in analysis.tokens.codes] == text.split()
    assert len(analysis.spellings) == 6


@pytest.mark.parametrize(
    ("text", "openers"),
    [
        ("Dr. Smith met J. R. Jones. They left.", ["Dr", "They"]),
        ("It is 3.5 km. Go now! Why? Because.", ["It", "Go", "Why", "Because"]),
        ("One line\nbroken.\n\nnext paragraph", ["One", "next"]),
        ("The U.S. Army came.", ["The"]),
    ],
)
def test_sentences(text, openers):
    assert sentence_openers(text) == openers


@pytest.mark.parametrize(
    "same",
    [("New York", "NEW\r\nYORK", "new-york"), ("Café", "Cafe\u0301", "cafes"), ("U.S.", "US"), ("Ｏｓｌｏ", "Oslo")],
)
def test_spellings_of_one_mention(same):
    assert len({ENGLISH.mention_text(phrase) for phrase in same}) == 1


def test_the_key_of_tokens_is_the_key_of_their_text():
    for phrase in "C++", "the Rolling Stones", "AT&T", "İzmir", "東京":
        tokens = ENGLISH.analyze(phrase).tokens
        keys = describe(tokens, np.array([0]), np.array([len(tokens.codes)])).mentions
        assert keys.tolist() == [mention_key(ENGLISH.mention_text(phrase))]


@pytest.mark.parametrize("name", sorted({language_of(code).stemmer for code in listed_languages()} - {None}))
@pytest.mark.parametrize("library", ["pystemmer", "nltk"])
def test_both_libraries_stem_every_language_that_has_a_stemmer(name, library):
    sample = [
        "running",
        "nationalités",
        "häusern",
        "corriendo",
        "книгами",
        "المكتبات",
        "klokkerne",
        "taloissa",
        "házakban",
        "lichamelijke",
    ]
    assert list(map(snowball.stemmer(snowball.name_in(library, name), library), sample)) != sample


def test_a_context_is_whole_sentences_of_over_fifty_words_a_side():
    gaps = ENGLISH.analyze(("Word " + "word " * 18 + "end. ") * 10).tokens.gaps
    assert SIDE_WORDS == 50
    assert windows(gaps, np.array([105]), np.array([106]), SIDE_WORDS) == (40, 160)
    assert windows(gaps, np.array([105]), np.array([106]), -1) == (100, 120)
