"""A catalogue tells its names from ordinary words and others' names, and finds them as people write them."""

import random

import pytest

from support.catalogues import alone, id_in, ids_in


def rows(*specs, **common):
    return [
        {"id": name, "name": name, "aliases": "|".join(aliases), **common}
        for name, *aliases in (spec.split("|") for spec in specs)
    ]


def town(name, people, land="Tarnland", aliases="", id=None):
    return {"id": id or name, "name": name, "aliases": aliases, "popularity": people, "description": f"town in {land}"}


@pytest.fixture(scope="module")
def places(tmp_path_factory):
    states = {"Alabama": "AL", "Massachusetts": "MA", "Minnesota": "Minn.", "Wisconsin": "Wis."}
    table = [
        *({"id": name, "name": name, "aliases": short, "popularity": 5e6} for name, short in states.items()),
        {"id": "India", "name": "India", "popularity": 1e9},
        *(
            town("Birmingham", people, land, id=f"Birmingham/{land}")
            for people, land in ((1e6, "England"), (2e5, "Alabama"))
        ),
        *(
            town("Cambridge", people, land, id=f"Cambridge/{land}")
            for people, land in ((15e4, "England"), (1e5, "Massachusetts"))
        ),
        town("Milwaukee", 6e5, "Wisconsin"),
        town("Saint Paul", 3e5, "Minnesota"),
        town("London", 9e6, "England"),
        town("Alto", 900, aliases="Al'to"),
        town("Sunday Harbour", 2000, aliases="Sunday"),
        town("Bent Bay City", 9000, aliases="BBC"),
        *(town(name, 4000) for name in ("Us", "Göd", "Paul", "Anderson", "Minden", "Nice", "Hartley", "Police")),
    ]
    return alone(tmp_path_factory.mktemp("places"), table)


@pytest.mark.parametrize(
    "text",
    [
        "Ann Hartley told the BBC on Sunday that the US would thank God.",
        "Police said that it was a nice day. Nice work, they added.",
        "Mr Anderson met Paul Minden, and Minden left.",
    ],
)
def test_ordinary_words_and_other_names_are_not_obscure_towns(places, text):
    assert ids_in(places, text) == []


def test_a_well_known_place_needs_no_evidence_and_an_obscure_one_does(places):
    assert [each for _, each in ids_in(places, "They flew from London to India.")] == ["London", "India"]
    assert [each for _, each in ids_in(places, "cheap flights from milwaukee")] == ["Milwaukee"]
    alone_, borne_out = (
        places.linker().link(text, threshold=0).links[0].score
        for text in ("They drove to Hartley at last.", "They drove to Hartley, a town in Tarnland.")
    )
    assert alone_ < 0.3 < borne_out


def test_a_state_beside_a_town_says_which_it_is(places):
    found = [each for _, each in ids_in(places, "Birmingham, AL to Cambridge, MA")]
    assert found == ["Birmingham/Alabama", "Alabama", "Cambridge/Massachusetts", "Massachusetts"]
    assert id_in(places, "We drove to Birmingham.", "Birmingham") == "Birmingham/England"


def test_a_shouted_line_gives_its_places_and_no_others(places):
    found = {each for _, each in ids_in(places, "MILWAUKEE, WIS. AND ST. PAUL, MINN.")}
    assert {"Milwaukee", "Saint Paul"} <= found <= {"Milwaukee", "Saint Paul", "Wisconsin", "Minnesota"}


@pytest.mark.parametrize("others", [[], ["Juniper Foods", "Pellam", "Oakhurst", "North Ridge", "Tarn"]])
def test_a_row_is_found_in_lower_case_whatever_the_other_rows_are(tmp_path, others):
    names = ["Asthma", "Rubella", "Breast Cancer", "Heart Failure"]
    home = alone(tmp_path, rows(*names, *others))
    assert [each for _, each in ids_in(home, "He had asthma, rubella, breast cancer and heart failure")] == names


def test_an_everyday_word_in_lower_case_is_no_firm(tmp_path):
    home = alone(tmp_path, rows("Apple", "Target Corporation") + rows("Caterpillar", type="organisation"))
    assert ids_in(home, "The target was an apple with a caterpillar.") == []
    assert len(ids_in(home, "It sells to Apple, Target and Caterpillar.")) == 3


def test_a_firm_is_found_with_any_legal_form_or_none(tmp_path):
    home = alone(tmp_path, rows("Tamarind Foods Limited", "Pellam Corporation", "Orrin, Inc.", "Dale & Co."))
    text = "We pay Tamarind Foods Ltd and Pellam Corp. but not Juniper Foods Limited, said Orrin."
    assert ids_in(home, text) == [
        ("Tamarind Foods Ltd", "Tamarind Foods Limited"),
        ("Pellam Corp", "Pellam Corporation"),
        ("Orrin", "Orrin, Inc."),
    ]
    assert [each for _, each in ids_in(home, "It owes Pellam, and Dale and Company.")] == [
        "Pellam Corporation",
        "Dale & Co.",
    ]
    assert ids_in(home, "We pay Juniper Foods Limited.", spot="names") == [("Juniper Foods Limited", None)]


def test_a_name_that_is_first_met_as_a_surname_is_not_the_row(tmp_path):
    home = alone(tmp_path, rows("Pellam"))
    assert ids_in(home, "Nora Pellam won, and the crowd cheered Pellam.") == []
    assert len(ids_in(home, "We pay Pellam, which Nora Pellam founded.")) >= 1


def test_a_word_that_only_resembles_a_firm_or_its_ticker_is_neither(tmp_path):
    firms = "Morton Steel|MS", "Edison Dock|ED", "Brown & Brown", "Waters Corporation", "Boeing", "Texas Tools", "NIKE"
    home = alone(tmp_path, rows(*firms))
    assert ids_in(home, "Then Ms Hill of EDS met Mr Brown in Texas, at Thames Water, with other beings.") == []
    assert [each for _, each in ids_in(home, "It sells to MS and Nike.")] == ["Morton Steel", "NIKE"]


def test_a_greek_letter_is_its_name(tmp_path):
    home = alone(tmp_path, rows("TNF|TNF-alpha", "TGF", "TGFB1|TGF-beta", "alpha-synuclein", "beta-synuclein", "IFN-γ"))
    found = ids_in(home, "Both TNF-α and TGF-β bind α-synuclein, unlike TNFα or IFN-gamma.")
    assert [each for _, each in found] == ["TNF", "TGFB1", "alpha-synuclein", "TNF", "IFN-γ"]


def test_an_inflection_or_another_spelling_is_the_name_and_a_derivation_is_not(tmp_path):
    home = alone(tmp_path, rows("animal", "organ", "university", "tumor", "virus"))
    assert ids_in(home, "The organization studies the universe through animation") == []
    found = ids_in(home, "The universities study the organs of animals, with viruses and tumours.")
    assert [each for _, each in found] == ["university", "organ", "animal", "virus", "tumor"]


def test_a_korean_name_is_found_before_its_particle(tmp_path):
    home = alone(tmp_path, rows("삼성전자", "부산"), "--language", "ko")
    assert [each for _, each in ids_in(home, "삼성전자는 부산에서")] == ["삼성전자", "부산"]


def test_a_ticker_is_found_after_its_sigil_alone(tmp_path):
    home = alone(tmp_path, rows("Visage|V", "Fordham Motors|F", "Intertel|I", "Agile|A", "Allsafe|ALL"))
    assert ids_in(home, "I bought $V and $F. A friend sold $ALL, all of it.") == [
        ("V", "Visage"),
        ("F", "Fordham Motors"),
        ("ALL", "Allsafe"),
    ]


def test_a_defined_abbreviation_may_be_several_tokens(tmp_path):
    home = alone(tmp_path, rows("Ataxia Telangiectasia"))
    found = ids_in(home, "Ataxia-telangiectasia (A-T) is rare. A-T patients are few. A test exists.")
    assert [mention for mention, _ in found] == ["Ataxia-telangiectasia", "A-T", "A-T"]


def test_a_documents_links_do_not_depend_on_its_batch(places):
    words = [
        "Birmingham",
        ",",
        "AL",
        "MA",
        "Cambridge",
        "Minden",
        "Paul",
        "ST.",
        "the",
        "nice",
        "Police",
        "$",
        ".",
        "London",
        "(LN)",
        "LN",
        "town",
        "Tarnland",
        "US",
    ]
    chance = random.Random(0)
    texts = [" ".join(chance.choices(words, k=chance.randrange(12))) for _ in range(150)]
    linker = places.linker()
    together = [each.links for each in linker.link_many(texts, threshold=0)]
    assert together == [linker.link(text, threshold=0).links for text in texts]
    assert sum(map(len, together)) > 100
