import bz2
import gzip
import shutil
from dataclasses import replace

import numpy as np
import pytest

from mentionary import Editor, Linker
from mentionary.artefacts.basis import HELD_OUT_RULE
from mentionary.sources.wikipedia.dump_pages import MAX_PAGE_BYTES
from mentionary.updates.catching_up import applying, contributions, merging
from support.dumps import id_of, write_dump
from support.edited_wiki import page_xml, write_export
from support.home import Home, span_of, write_lines
from support.needs import EXAMPLE

BAND = (
    "{{Infobox band}}'''Jaguar''' is a band from [[Oslo]]. Jaguar plays guitar and drums at each concert. "
    "The album of Jaguar has a loud singer."
)
CONCERT = "At the concert, the singer of Jaguar played guitar."


def test_a_new_article_is_a_whole_entity(wiki, home, caught_up):
    band = wiki.edit("Jaguar (band)", BAND)
    wiki.edit("Krakatoa", "Krakatoa is a volcano near [[Java (island)|Java]].")
    table = "CREATE TABLE `page_props` (\n`pp_page` int,\n`pp_propname` text,\n`pp_value` blob\n);\n"
    table += f"INSERT INTO `page_props` VALUES ({band.id},'wikibase_item','Q77');\n"
    (home.folder / "page_props.sql.gz").write_bytes(gzip.compress(table.encode()))
    assert home.title(CONCERT, "Jaguar") != "Jaguar (band)"

    done = caught_up()
    assert (done["release"], done["pages"]["new"], done["pages"]["relinked"]) == (2, 2, 1)
    entity = home.json("entity", "Jaguar (band)")
    assert (entity["page_id"], entity["qid"], entity["type"]) == (band.id, "Q77", "organisation")
    assert (entity["url"], entity["related"]) == ("https://en.wikipedia.org/wiki/Jaguar_(band)", ["Oslo"])
    assert entity["description"] == "Jaguar is a band from Oslo."
    assert home.title(CONCERT, "Jaguar") == "Jaguar (band)"
    assert home.title("The jaguar is a predator of the jungle.", "jaguar") == "Jaguar"
    assert [home.json("search", text)[0]["title"] for text in ("Krak", "Krakatao")] == ["Krakatoa"] * 2
    # The old article's red link now counts.
    assert [(each["title"], each["links"]) for each in home.json("show", "Krakatoa")["senses"]] == [("Krakatoa", 1)]
    for text in "We sailed to Krakatoa.", "we sailed to krakatoa.":
        assert "Krakatoa" in [each.title for each in home.linker().link(text).links]


def test_a_new_title_is_found_by_its_words_and_a_gone_one_is_not(wiki, home, caught_up):
    def candidates():
        (link,) = home.linker().link("Harbour Fjord Ferries Lysaker", [(0, 29)], top_k=9, threshold=0).links
        return [each.title for each in link.candidates]

    wiki.edit("Lysaker Fjord Harbour Museum", "It shows boats.")
    caught_up()
    assert candidates() == ["Lysaker Fjord Harbour Museum"]
    wiki.move("Lysaker Fjord Harbour Museum", "Draft:Museum", redirect=False)
    caught_up()
    assert candidates() == []
    assert home.json("search", "Lysaker") == []


def test_only_the_mentions_whose_evidence_changed_are_retrained(wiki, home, caught_up):
    before = {word: home.model(word) for word in ("Java", "Mercury", "Jaguar")}
    wiki.edit("Oslo", wiki.pages["Oslo"].text.replace("[[Jaguar Cars|", "[[Jaguar|"))
    assert caught_up()["models_trained"] == 1
    assert [word for word in before if home.model(word) != before[word]] == ["Jaguar"]
    assert [(each["release"], each["current"]) for each in home.json("show", "Jaguar")["versions"]] == [
        (1, False),
        (2, True),
    ]
    changes = home.json("diff")["changes"]
    assert (changes["articles edited"]["some"], changes["models changed"]["some"]) == (["Oslo"], ["Jaguar"])

    wiki.edit("Oslo", wiki.pages["Oslo"].text + "\n[[Category:Cities]]")
    assert caught_up()["models_trained"] == 0
    home.ok("rollback", "--mention", "Jaguar")
    assert home.model("Jaguar") == before["Jaguar"]


def test_a_popular_mention_counts_each_change_at_once_and_is_retrained_once_they_add_up(topical, tmp_path):
    home = topical.copy(tmp_path)
    model, links = home.model("Java"), home.json("show", "Java")["senses"][0]["links"]

    def add(numbers):
        pages = {f"Story {number}": "Rice grows on [[Java (island)|Java]]." for number in numbers}
        return home.json("catch-up", write_dump(tmp_path / "new.xml", pages))["models_trained"]

    held_out = home.kb().base[HELD_OUT_RULE].is_held_out(np.array([id_of(f"Story {number}") for number in range(200)]))
    assert (add(range(200)), home.model("Java")) == (0, model)
    assert home.json("show", "Java")["senses"][0]["links"] == links + 200 - held_out.sum()
    assert add(range(200, 400)) == 1
    assert add(range(400, 410)) == 0


def test_a_file_given_twice_an_overlap_and_an_older_revision_change_nothing(wiki, home, caught_up):
    first, second = wiki.edit("Bergen", "Bergen is a village."), wiki.edit("Bergen", "Bergen is a city.")
    files = [
        write_export(home.folder / f"{number}.xml", page_xml(*revisions))
        for number, revisions in enumerate([(second, first), (first,), (second,)])
    ]
    assert home.json("catch-up", files[0])["release"] == 2
    for file, reason in zip(
        files, ("page that the release has already", "older revision", "page that the release has already"), strict=True
    ):
        done = home.json("catch-up", file)
        assert (done["release"], done["dropped"]) == (None, {reason: 1})
    assert home.json("catch-up", *files)["release"] is None
    assert home.json("entity", "Bergen")["description"] == "Bergen is a city."


def test_an_old_page_does_not_take_back_a_title_that_a_newer_one_has(wiki, home, caught_up):
    old = write_export(
        home.folder / "old.xml", page_xml(wiki.pages["Oslo"]), page_xml(replace(wiki.pages["Oslo"], id=9999))
    )
    wiki.delete("Oslo")
    new = wiki.edit("Oslo", "Oslo is a capital.")
    assert caught_up()["titles"] == {"new": ["Oslo"], "deleted": ["Oslo"]}
    assert home.json("catch-up", old)["release"] is None
    assert home.json("entity", "Oslo")["page_id"] == new.id


def test_a_page_with_no_revision_id_goes_by_its_text(home):
    def given(text):
        xml = f"<page><title>Bergen</title><ns>0</ns><id>900</id><revision><text>{text}</text></revision></page>"
        return home.json("catch-up", write_export(home.folder / "typed.xml", xml))["release"]

    assert [given(text) for text in ("It is wet.", "It is wet.", "It is dry.")] == [2, None, 3]


@pytest.mark.parametrize(
    ("form", "size"),
    [(bytes, MAX_PAGE_BYTES), (bz2.compress, 0), (gzip.compress, 0), (lambda data: data.decode().encode("utf-16"), 0)],
)
def test_a_daily_dump_may_have_any_number_of_revisions(wiki, home, form, size):
    revisions = [
        wiki.edit("Bergen", f"Bergen has {number} hills. " + "It rains. " * (size // 1700)) for number in range(180)
    ]
    hidden = page_xml(*revisions).replace(
        "</page>",
        "<revision><id>99999</id><timestamp>2030-01-01T00:00:00Z</timestamp>"
        '<text deleted="deleted" /></revision></page>',
    )
    file = write_export(home.folder / "daily.xml", hidden, page_xml(wiki.edit("File:Rain.png", "Rain.")))
    assert file.stat().st_size > size
    file.write_bytes(form(file.read_bytes()))
    assert home.json("catch-up", file)["dropped"] == {"page that is no article": 1}
    assert home.json("entity", "Bergen")["description"] == "Bergen has 179 hills."


def test_a_long_file_is_taken_in_parts_and_is_still_one_release(wiki, home, caught_up, monkeypatch):
    monkeypatch.setattr(applying, "_CHARACTERS_AT_ONCE", 1)
    wiki.edit("Bergen", "Bergen is west of [[Christiania]].")
    wiki.move("Oslo", "Christiania")
    assert caught_up()["release"] == 2
    assert [home.title("See Oslo.", "Oslo"), home.json("entity", "Christiania")["related"][:1]] == [
        "Christiania",
        ["Bergen"],
    ]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-30], "cut short"),
        (lambda text: text.replace("</mediawiki>", ""), "cut short"),
        (lambda text: text.replace("</revision>", "", 1), "corrupt"),
        (lambda text: text.replace("testwiki", "otherwiki"), "is from otherwiki, but the home holds testwiki"),
        (lambda text: '<!DOCTYPE x [<!ENTITY a "b">]>' + text, "not a MediaWiki XML dump"),
        (lambda text: "", "is empty"),
    ],
)
def test_a_bad_file_is_refused_and_the_release_stays(wiki, home, monkeypatch, spoil, cause):
    monkeypatch.setattr(applying, "_CHARACTERS_AT_ONCE", 1)
    for title in "Bergen", "Bodø":
        wiki.edit(title, "It is a town.")
    file = wiki.export(home.folder / "changes.xml")
    file.write_text(spoil(file.read_text()))
    assert cause in home.error("catch-up", file)
    assert len(home.json("releases")) == 1


def test_a_home_that_cannot_catch_up_says_why(new_home, wiki, tmp_path):
    home, file = new_home(), wiki.dump(tmp_path / "pages.xml")
    assert "There is no release" in home.error("catch-up", file)
    home.ok("catalogue", "load", EXAMPLE / "clients.csv")
    assert "no wiki" in home.error("catch-up", file)
    assert "Give files of changed pages" in home.error("catch-up")
    assert "Give either files" in home.error("catch-up", file, "--title", "Oslo")


def test_a_dry_run_previews_and_a_rollback_undoes(wiki, home):
    wiki.edit("Bergen", "Bergen is a city.")
    file, texts = (
        wiki.export(home.folder / "changes.xml"),
        write_lines(home.folder / "texts.jsonl", [{"text": "We saw Bergen."}]),
    )
    printed = home.ok("catch-up", file, "--dry-run", "--on", texts)
    assert "Dry run, so nothing was published: 1 new" in printed
    assert "We saw [Bergen]." in printed
    assert len(home.json("releases")) == 1
    with home.active():
        assert Editor.open().catch_up(file).release == 2
    assert (home.current()["kind"], home.json("diff")["changes"]["articles added"]["some"]) == ("catch-up", ["Bergen"])
    assert "behind the wiki, which it has as of 2023-11-14" in home.ok("releases")
    home.ok("export", home.folder / "export")
    assert (
        Linker.open(home.folder / "export").link("We saw Bergen.").links
        == home.linker().link("We saw Bergen.").links
        != ()
    )
    home.ok("rollback")
    assert home.title("We saw Bergen.", "Bergen") is None


def test_a_documents_links_do_not_depend_on_its_batch(wiki, home, caught_up):
    wiki.edit("Jaguar (band)", BAND)
    wiki.move("Java (island)", "Jawa")
    caught_up()
    texts, linker = [CONCERT, "Rice grows on Java.", "jaguar sings in oslo", "Mercury and Jawa Island"], home.linker()
    assert [each.links for each in linker.link_many(texts, explain=True)] == [
        linker.link(each, explain=True).links for each in texts
    ]


def test_segments_are_merged_and_cleaned_away(wiki, home, caught_up, monkeypatch):
    monkeypatch.setattr(merging, "_ALWAYS_MERGED_BYTES", 0)
    for number in range(12):
        wiki.edit(f"Town {number}", "It is a town near [[Oslo]].")
        caught_up()
    state = home.current()["caught_up"]
    assert 1 <= len(state["segments"]) <= 2 >= len(state["sources"])
    home.ok("pin", 5)
    linker = home.linker(4)
    assert home.json("cleanup", "--keep", 1)["releases"] == [number for number in range(2, 13) if number != 5]
    kept = [each["caught_up"] for each in home.json("releases") if each["id"] in (5, 13)]
    assert {path.stem for path in home.path.glob("changes/*.pack")} == {
        name for each in kept for name in each["segments"] + each["sources"]
    }
    home.ok("verify")
    assert linker.link("See Town 2.", [(4, 10)]).links[0].title == home.title("See Town 2.", "Town 2") == "Town 2"


def test_a_damaged_segment_is_found_and_a_build_mends_it(built_wiki, wiki, home, caught_up):
    wiki.edit("Bergen", "Bergen is a city.")
    caught_up()
    (file,) = home.path.glob(f"changes/{home.current()['caught_up']['segments'][0]}.pack")
    file.write_bytes(file.read_bytes()[:-9] + bytes(9))
    assert file.name in home.error("verify")
    assert file.name in home.error("link", "See Bergen.")
    home.ok("build", built_wiki[1].folder / "dump.xml")
    assert home.title("See Bergen.", "Bergen") == "Bergen"


def test_a_machine_with_an_empty_cache_catches_up_through_a_store(wiki, home, tmp_path):
    machines = [Home(tmp_path / name, storage_url=home.path.as_uri()) for name in ("one", "other")]
    for machine, source, text in zip(
        machines, (home, machines[0]), ("Bergen is wet.", "Bergen is on [[Java]]."), strict=True
    ):
        machine.path.mkdir()
        shutil.copy(source.path / "registry.sqlite", machine.path)
        wiki.edit("Bergen", text + " It sells [[Jaguar Cars|Jaguar]].")
        assert machine.json("catch-up", wiki.export(tmp_path / "changes.xml"))["models_trained"] == 1
        assert machine.json("entity", "Bergen")["related"] == ["Jaguar Cars"]


def test_a_sense_goes_at_once_though_its_mention_is_not_due(wiki, home, caught_up, monkeypatch):
    wiki.edit("Jaguar (band)", BAND)
    caught_up()
    monkeypatch.setattr(contributions, "_FEW_ARTICLES", 0)
    wiki.move("Jaguar (band)", "Draft:Jaguar", redirect=False)
    assert caught_up()["models_trained"] == 0
    (link,) = home.linker().link(CONCERT, [span_of(CONCERT, "Jaguar")], top_k=9, threshold=0, explain=True).links
    assert {each.title for each in link.candidates} == {"Jaguar", "Jaguar Cars"}
