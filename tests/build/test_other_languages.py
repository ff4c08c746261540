"""Wikis in other languages link by their own rules, and a build is only ever read by the normaliser that it had."""

import pytest

from mentionary.artefacts import builds
from mentionary.build import plan
from mentionary.text.languages.normaliser import Normaliser
from support.dumps import topical_pages, write_dump

LOCAL = "--until", "train-mentions"
TURKISH = {"Diyarbakır": "Kentte [[iklim]] kurudur.", "İklim": "Örnek: [[Diyarbakır]]."}


@pytest.fixture
def wiki_in(new_home):
    def make(language, pages, *options):
        home = new_home(keep_missing_targets=False)
        home.dump = write_dump(home.folder / "dump.xml", pages, language=language)
        home.ok("build", home.dump, *(options or LOCAL))
        return home

    return make


def listing(*titles):
    return dict.fromkeys(titles, "...") | {"0": ", ".join(f"[[{title}]]" for title in titles)}


def found(home, text, **options):
    return {link.mention: link.title for link in home.linker().link(text, **options)}


def test_turkish(wiki_in):
    assert found(wiki_in("tr", TURKISH), "DİYARBAKIR'da iklim") == {"DİYARBAKIR": "Diyarbakır", "iklim": "İklim"}


def test_georgian(wiki_in):
    home = wiki_in("ka", listing("ფოთი"))
    assert found(home, "ქალაქი ფოთი", spot="names") == {"ფოთი": "ფოთი"}
    assert home.linker().link("ფოთი").links[0].page_id


def test_an_arabic_name_is_found_with_its_prefix(wiki_in):
    pages = listing("لبنان", "العراق", "كندا", "بولندا", "الولايات المتحدة", "ريد") | {"1": "بريد"}
    home = wiki_in("ar", pages)
    expected = {
        "ولبنان": "لبنان", "بلبنان": "لبنان", "للعراق": "العراق", "والعراق": "العراق", "وبكندا": "كندا",
        "بولندا": "بولندا", "بالولايات المتحدة": "الولايات المتحدة",
    }  # fmt: skip
    assert found(home, "، ".join(expected)) == expected
    assert home.title("زار سوريا ولبنان", "ولبنان") == "لبنان"
    assert found(home, "") == found(home, "Oslo") == {}


def test_a_common_hebrew_word_is_not_taken_for_a_prefix_and_a_name(wiki_in):
    home = wiki_in("he", listing("חיפה", "רושה") | {str(number): "ברושה" for number in (1, 2, 3)})
    assert found(home, "ובחיפה ברושה") == {"ובחיפה": "חיפה"}


def test_japanese_mentions_are_found_between_words_but_not_inside_a_compound(wiki_in):
    home = wiki_in("ja", listing("京都", "フランス", "夏目漱石"), "--until", "train-global")
    assert found(home, "夏目漱石はフランスから京都へ。") == {name: name for name in ("夏目漱石", "フランス", "京都")}
    assert found(home, "東京都の夏目漱石像") == {"夏目漱石": "夏目漱石"}
    assert (found(home, ""), found(home, "大阪・京都")) == ({}, {"京都": "京都"})
    home.teach("京都", "京都", ["京都駅に着く。"])
    assert found(home, "京都駅に着く。") == {"京都": "京都"}


def test_endings_are_learnt_with_the_basis_and_then_kept(wiki_in):
    towns = ["Саранск", "Рузаевка", "Темников", "Ардатов", "Инсар", "Ковылкино", "Торбеево", "Атяшево"]
    pages = listing(*towns, "Самара") | {f"{town} ош": f"Эри [[{town}]]со." for town in towns}
    home = wiki_in("myv", pages)
    assert home.title("Мон эрян Самарасо.", "Самарасо") == "Самара"
    write_dump(home.dump, {title: text.replace("]]со", "]]сто") for title, text in pages.items()}, language="myv")
    for options, endings in ((), ("со",)), (("--rebase",), ("сто",)):
        home.ok("build", home.dump, *options)
        assert home.kb().build.normaliser.endings == endings


def test_a_refresh_keeps_a_released_normaliser_and_a_rebase_keeps_the_examples(wiki_in, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(plan, "new_normaliser", lambda *_: Normaliser("case folding"))
        home = wiki_in("tr", TURKISH)
    home.teach("Kızılırmak", "Kızılırmak", ["Kızılırmak uzundur."])
    old = home.kb().build
    assert "--rebase" in str(home.json("build", home.dump)["advice"])
    assert (home.kb().build.basis_id, home.title("DİYARBAKIR", "DİYARBAKIR")) == (old.basis_id, None)
    assert "--rebase" not in str(home.json("build", home.dump, "--rebase")["advice"])
    new = home.kb().build
    assert (new.corpus_id != old.corpus_id, new.basis_id != old.basis_id) == (True, True)
    assert found(home, "DİYARBAKIR ve KIZILIRMAK") == {"DİYARBAKIR": "Diyarbakır", "KIZILIRMAK": "Kızılırmak"}


def test_a_release_of_another_normaliser_does_not_link_and_is_built_anew(wiki_in, monkeypatch):
    home = wiki_in("en", topical_pages(20))
    home.teach("Java", "Java (band)", [band := "The band Java played a concert."])
    old = home.kb().build
    # As after an upgrade that stems words differently.
    monkeypatch.setattr(builds, "is_reproducible", lambda normaliser: normaliser != old.normaliser)
    monkeypatch.setattr(plan, "new_normaliser", lambda *_: Normaliser("case folding"))
    assert "reads words differently" in home.error("link", "Java")
    report = home.json("build", home.dump)
    assert (report["models_reused"], "unchanged pages" in report["figures"]) == (0, False)
    assert (home.kb().build.basis_id != old.basis_id, home.title(band, "Java")) == (True, "Java (band)")


def test_a_new_revision_or_new_language_data_names_a_new_corpus(wiki_in, monkeypatch):
    home = wiki_in("en", topical_pages(20))
    previous, settings = home.kb().build, home.registry().settings

    def corpus_id():
        return plan.make_plan(settings, plan.Request([home.dump]), previous, print).build.corpus_id

    ids = [corpus_id()]
    monkeypatch.setattr(plan, "REVISION", builds.REVISION + 1)
    ids.append(corpus_id())
    monkeypatch.setitem(previous.site.facts.hatnotes, "new", "New")
    assert (ids[0], len({*ids, corpus_id()})) == (previous.corpus_id, 3)


def test_word_vectors_are_asked_for_again_when_words_change(wiki_in, monkeypatch, tmp_path):
    (vectors := tmp_path / "vectors.txt").write_text("java 1 0\norbit 0 1\n")
    home = wiki_in("en", topical_pages(20), "--word-vectors", vectors)
    home.ok("plan", home.dump, "--rebase")
    monkeypatch.setattr(plan, "new_normaliser", lambda *_: Normaliser("case folding"))
    assert "Give --word-vectors again" in home.error("plan", home.dump, "--rebase")


def test_a_run_that_another_revision_planned_does_not_ingest(wiki_in, monkeypatch):
    home = wiki_in("en", topical_pages(20))
    monkeypatch.setattr(plan, "REVISION", builds.REVISION - 1)
    assert "planned by another version" in home.error("build", home.dump)
