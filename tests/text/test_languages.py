import re
from dataclasses import replace

import pytest

from mentionary.sources.wikipedia.site import Site, folded
from mentionary.sources.wikipedia.wikitext import Scanner
from mentionary.text.analyzer import analyzer_for, analyzer_of, fingerprinted, is_reproducible
from mentionary.text.codes import CASELESS, NO_CASE
from mentionary.text.languages import snowball
from mentionary.text.languages.endings import learn_endings
from mentionary.text.languages.language import language_of, listed_languages
from mentionary.text.languages.normaliser import VERSION, Normaliser

NAMES = [f"name{letter}" for letter in "abcdefgh"]


@pytest.mark.parametrize("code", [*listed_languages(), "unlisted"])
def test_the_data_of_each_language_is_usable(code):
    facts = language_of(code)
    names = *facts.namespaces, *facts.disambiguation_templates, *facts.hatnotes, *facts.inline_templates
    assert [name for name in names if not name or folded(name) != name] == []
    calls = " ".join(f"{{{{{name}|Aa|Bb|Cc}}}}" for name in facts.inline_templates)
    assert not re.search(r"[<>|]{2}|\[|<", Scanner(Site("", code, "")).scan(calls).text)


def test_turkish_has_its_own_case():
    turkish = analyzer_for("tr")
    assert len({turkish.mention_text(word) for word in ("DİYARBAKIR", "Diyarbakır", "diyarbakir")}) == 1
    assert len(set(turkish.vocabulary_of(["DİYARBAKIR", "Diyarbakır"])[:, CASELESS])) == 1
    assert turkish.mention_text("INDIA") == turkish.mention_text("India")


def test_georgian_words_have_no_case_and_its_headlines_are_read():
    georgian = analyzer_for("ka")
    assert (georgian.analyze("ფოთი oslo").tokens.cases == NO_CASE).tolist() == [True, False]
    assert georgian.mention_text("ფოთი".upper()) == "ფოთი"


def test_a_released_normaliser_keeps_its_ways():
    assert analyzer_of(Normaliser("case folding", version=1)).mention_text("Diyarbakır") == "diyarbakır"


def test_an_arabic_stem_does_not_depend_on_the_words_before_it():
    words = ["كتبوها", "كتبوا"]
    normaliser = Normaliser.for_language("ar")
    assert list(map(normaliser.normal_forms(), words)) == [normaliser.normal_forms()(word) for word in words]


def test_endings_are_those_that_follow_many_titles():
    pairs = [(name, name + ending) for name in NAMES for ending in ("so", "n", "")] + [("namea", "nameaxyz")] * 50
    assert learn_endings(pairs) == ("n", "so")
    assert learn_endings(pairs + [("plain", "plain")] * 1000) == learn_endings([]) == ()


def test_a_name_meets_its_forms_even_if_it_seems_to_have_an_ending():
    normal_form = replace(Normaliser.for_language("myv"), endings=("n", "so", "o")).normal_forms()
    assert {normal_form(word) for word in ("Saransk", "Saranskso", "Saranskon")} == {"saransk"}
    assert normal_form("Tambon") == normal_form("Tambonso")
    assert normal_form("Oslo") == "oslo"


@pytest.mark.parametrize(
    ("code", "library", "version", "fingerprint"),
    [
        ("en", "nltk", "3.10.4", "3f7825591d52f888"),
        ("tr", "nltk", "3.10.4", "ae52124cd4e47f3c"),
        ("ar", "nltk", "3.10.4", "e8d355ce2dba1346"),
        ("en", "pystemmer", "3.1.0", "d06ccba11b6a8fc0"),
        ("ar", "pystemmer", "3.1.0", "1797e39ddba177db"),
    ],
)
def test_what_builds_have_recorded_is_still_reproduced(code, library, version, fingerprint):
    """If this fails, every stored release refuses to open. A change of tokens needs a new `VERSION`."""
    recorded = Normaliser.for_language(code, library)
    recorded = replace(recorded, name=recorded.name.replace(snowball.version_of(library), version), version=2)
    assert fingerprinted(recorded).fingerprint == fingerprint


def test_a_normaliser_that_this_code_lacks_is_told():
    english = Normaliser.for_language("en")
    assert is_reproducible(fingerprinted(replace(english, name="snowball-english (nltk 9.9)")))
    assert not is_reproducible(replace(english, fingerprint="0"))
    assert not is_reproducible(fingerprinted(replace(english, version=VERSION + 1)))
    names = english.name, "case folding", "snowball-english (nltk 3.1.0)", "lemmas"
    assert [is_reproducible(Normaliser(name)) for name in names] == [True, True, False, False]


@pytest.mark.parametrize("library", ["pystemmer", "nltk"])
def test_dutch_joins_inflections_and_keeps_other_words_apart(library):
    dutch = Normaliser.for_language("nl", library)
    same = ("gemeenten", "gemeente"), ("Nederlandse", "Nederlands"), ("Duitse", "Duits"), ("kerken", "kerk")
    others = ("gemeente", "menen"), ("Geleen", "leen"), ("gebouw", "bouw"), ("Geert", "er")
    assert [len(set(map(dutch.normal_forms(), pair))) for pair in (*same, *others)] == [1] * 4 + [2] * 4
    assert not dutch.lags_behind("nl")


@pytest.mark.parametrize(
    ("name", "fingerprint", "stem", "lags"),
    [
        ("snowball-dutch (pystemmer 3.1.0)", "aa31b3068d197e0f", "meen", True),
        ("snowball-dutch (nltk 3.10.4)", "be74194b5e797ab8", "gemeent", False),
    ],
)
def test_a_stored_dutch_basis_keeps_the_stemmer_that_built_it(name, fingerprint, stem, lags):
    stored = Normaliser(name, 2, fingerprint=fingerprint)
    assert (is_reproducible(stored), stored.normal_forms()("gemeenten"), stored.lags_behind("nl")) == (True, stem, lags)
