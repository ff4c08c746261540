import random

import pytest

from support.dumps import write_dump
from support.home import span_of, write_lines

_SENTENCES = {
    "person": "Critics said that {} was born poor and married late.",
    "organisation": "Investors bought shares of {} after its profits rose.",
    "place": "Trains arrive in {} near the northern coast.",
}
_SEEDS = {
    "person": ["[[Category:1950 births]]", "{{Infobox footballer|a=b}}"],
    "organisation": ["{{Infobox company|a=b}}", "[[Category:Banks of Norway]]"],
    "place": ["{{coord|1|N|2|E}}", "[[Category:Towns in Norway]]"],
}
_FRENCH_SEEDS = {
    "person": ["[[Category:Naissance en 1950]]"],
    "organisation": ["{{Infobox Société|a=b}}"],
    "place": ["[[Category:Commune de la Somme]]"],
}


def typed_pages(seeds):
    """For each type there are pages with a seed, one page without, and one entity with no page."""
    chance, pages = random.Random(0), {}
    for kind, sentence in _SENTENCES.items():
        names = ["".join(chance.choices("bdgklmaeiou", k=8)).capitalize() for _ in range(40)]
        pages |= {name: f"It is known. {seeds[kind][number % len(seeds[kind])]}" for number, name in enumerate(names)}
        pages[f"Seeded{kind}"], pages[f"Bare{kind}"] = f"It is known. {seeds[kind][0]}", "It is known."
        for number in range(3):
            linked = *names, f"Seeded{kind}", f"Bare{kind}", f"Absent{kind}"
            pages[f"On {kind} {number}"] = " ".join(sentence.format(f"[[{name}]]") for name in linked)
    misleading = {"organisation": ["2005", "Euro", "Swiss franc", "Monday"], "place": ["1990s", "May 25"]}
    misleading["person"] = ["Ezra Pound", "50 Cent"]
    pages |= {f"On {name}": _SENTENCES[kind].format(f"[[{name}]]") for kind, own in misleading.items() for name in own}
    return pages | {"Bank": "{{Infobox company}} It lends.", "Money": "It is kept in a [[bank]]."}


def types_of(home, prefix):
    return [home.json("entity", f"{prefix}{kind}")["type"] for kind in _SENTENCES]


@pytest.fixture(scope="module")
def typed(new_home):
    return new_home(typed_pages(_SEEDS), keep_missing_targets=True)


@pytest.mark.parametrize("prefix", ["Seeded", "Bare", "Absent"])
def test_types_spread_from_seeds_to_entities_without_one_or_without_a_page(typed, prefix):
    assert types_of(typed, prefix) == list(_SENTENCES)


@pytest.mark.parametrize("title", ["2005", "1990s", "May 25", "Monday", "Euro", "Swiss franc"])
def test_a_date_or_a_currency_is_no_firm_or_place_whatever_its_context(typed, title):
    assert typed.json("entity", title)["type"] == "other"


@pytest.mark.parametrize("title", ["Ezra Pound", "50 Cent"])
def test_a_name_with_a_currency_or_a_number_is_typed_as_any_other(typed, title):
    assert typed.json("entity", title)["type"] == "person"


def test_what_is_linked_in_lower_case_is_a_concept(typed):
    assert typed.json("entity", "Bank")["type"] == "concept"


@pytest.mark.parametrize("kind", _SENTENCES)
def test_an_unknown_name_is_typed_by_its_context(typed, kind):
    text = _SENTENCES[kind].format("Zyxwv")
    (link,) = typed.linker().link(text, [span_of(text, "Zyxwv")])
    assert (link.title, link.type) == (None, kind)


def test_links_are_filtered_by_type_and_types_are_evaluated(typed, tmp_path):
    text = "Trains arrive in Seededplace. Investors bought shares of Seededorganisation."
    assert [link.title for link in typed.linker().link(text, type="Organization")] == ["Seededorganisation"]
    assert len(typed.linker().link(text, type="place, organisation").links) == 2
    assert "no type 'firm'" in typed.error("link", text, "--type", "firm")
    spans = span_of(text, "Seededplace"), span_of(text, "Seededorganisation")
    gold = {"text": text, "links": [{"start": start, "end": end, "type": "place"} for start, end in spans]}
    assert typed.json("evaluate", write_lines(tmp_path / "gold.jsonl", [gold]))[0]["type_accuracy"] == 0.5


def test_french_has_seeds_too(new_home):
    assert types_of(new_home(typed_pages(_FRENCH_SEEDS), {"language": "fr"}), "Bare") == list(_SENTENCES)


def test_a_language_without_seeds_says_so_and_takes_a_users_table(new_home):
    home, seeds = (
        new_home(keep_missing_targets=True),
        {"person": ["[[Category:Tus]]"], "organisation": ["{{Kowethas}}"], "place": ["{{Tre}}"]},
    )
    dump = write_dump(home.folder / "dump.xml", typed_pages(seeds), language="kw")
    built = home.run("build", dump)
    assert "--types" in built.out + built.err
    assert types_of(home, "Seeded") == [None] * 3
    assert "--types FILE" in home.error("link", "A text.", "--type", "person")
    table = home.folder / "types.csv"
    table.write_text(
        "Type;Category;Template;Title;Why\nPerson;Tus;;;\norganization;;Kowethas;;\nplace;;Tre;;\nother;;;Bank;\n"
    )
    built = home.run("build", dump, "--types", table)
    assert (built.code, "'Why' is not used" in built.out + built.err) == (0, True)
    assert (types_of(home, "Absent"), home.json("entity", "Bank")["type"]) == (list(_SENTENCES), "other")
    home.ok("build", write_dump(home.folder / "next.xml", typed_pages(seeds) | {"New": "A page."}, language="kw"))
    assert types_of(home, "Absent") == list(_SENTENCES)
