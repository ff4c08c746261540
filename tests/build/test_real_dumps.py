"""What a build makes of the files, marks and namespaces that real dumps have."""

import gzip
import json

import pytest

from mentionary.build import plan
from mentionary.kb.entities import ENTITIES
from support.dumps import dump, header, id_of, page, topical_pages, write_dump
from support.mirror import page_props
from support.needs import real_data

LOCAL = "--until", "train-mentions"
PAGES = topical_pages(20)
QIDS = {id_of(title): f"Q{number}" for number, title in enumerate(PAGES, 1)}
TEMPLATES = {
    "Box": "<includeonly>{{#ifeq:{{{type}}}|setindex||__DISAMBIG__}}</includeonly>",
    "Senses": "{{box|type=all}}",
    "Sns": "#REDIRECT [[Template:Senses]]",
    "Surnames": "{{Box|type=setindex}}",
    "SNS": "A note.<noinclude>Unlike {{senses}}, it has no __DISAMBIG__.</noinclude><!-- __DISAMBIG__ -->",
    "Loop": "{{Loop}}",
}


def entities(home):
    table = home.kb().base[ENTITIES]
    return {table.title(row): table.qids.item(row) for row in range(len(table.keys)) if table.page_ids[row]}


def with_templates(path, pages, templates):
    body = [page(*each) for each in pages.items()]
    body += [page(f"Template:{name}", code, namespace=10) for name, code in templates.items()]
    path.write_text(header() + "".join(body) + "</mediawiki>")
    return path


def test_disambiguation_templates_are_learnt_from_each_dumps_own(new_home, monkeypatch):
    monkeypatch.setattr(plan, "PARTITION_BYTES", 200)
    home = new_home(gate_shrink=1)
    names = "box", "Template:senses", "sns|x", "surnames", "SNS", "loop", "Italic disambiguation"
    pages = {f"Page {number}": f"See [[Oslo]]. {{{{{name}}}}}" for number, name in enumerate(names)}
    home.ok("build", with_templates(home.folder / "a.xml", pages, TEMPLATES), *LOCAL)
    assert set(entities(home)) == {"Page 3", "Page 4", "Page 5", "Page 6"}
    report = home.json("build", with_templates(home.folder / "b.xml", pages, TEMPLATES | {"Senses": "None."}))
    assert (report["figures"]["unchanged pages"], set(pages) - set(entities(home))) == (7, {"Page 0"})


@pytest.mark.slow
def test_the_latgalian_wikipedia_has_seven_disambiguation_pages(new_home):
    assert new_home().json("build", real_data("dumps/ltgwiki.xml.bz2"), *LOCAL)["figures"]["disambiguation pages"] == 7


def test_page_props_decides_for_all_but_the_pages_that_are_newer(new_home):
    home, listing = new_home(), "{{disambiguation}} [[Oslo]]"
    pages = {"Denied": listing, "Marked": "[[Oslo]]", "Unlisted": listing, "Last": "[[Oslo]]", "Newer": listing}
    table = gzip.decompress(page_props({1: "Q1", 4: "Q4"})).replace(b"VALUES ", b"VALUES (2,'disambiguation','',NULL),")
    (home.folder / "testwiki-1-page_props.sql.gz").write_bytes(gzip.compress(table))
    ids = {title: number for number, title in enumerate(pages, 1)}
    home.ok("build", write_dump(home.folder / "dump.xml", pages, ids=ids), *LOCAL)
    assert entities(home) == {"Denied": 1, "Unlisted": 0, "Last": 4}


def test_the_page_props_of_another_wiki_is_ignored_with_a_note(new_home):
    home = new_home()
    (home.folder / "dewiki-20260101-page_props.sql.gz").write_bytes(page_props(QIDS))
    assert "is not from testwiki" in home.run("build", write_dump(home.folder / "dump.xml", PAGES), *LOCAL).err
    assert set(entities(home).values()) == {0}


def test_wikidata_ids_outlive_page_props_and_the_gate_counts_them(new_home):
    home = new_home()
    (table := home.folder / "testwiki-1-page_props.sql.gz").write_bytes(page_props(QIDS))
    home.ok("build", write_dump(home.folder / "first.xml", PAGES), *LOCAL)
    before = entities(home)
    table.unlink()
    moved = {title.replace("Article 0", "Moved"): text for title, text in PAGES.items()} | {"Article 0": "New."}
    write_dump(second := home.folder / "second.xml", moved, ids={"Moved": id_of("Article 0"), "Article 0": 1})
    checks = {check["name"]: check for check in home.json("build", second)["gate"]["checks"]}
    assert entities(home) == before | {"Moved": before["Article 0"], "Article 0": 0}
    assert (checks["Wikidata ids"]["current"], checks["Wikidata ids"]["candidate"]) == (26, 26)
    assert home.json("build", second)["stages"]["ingest"]["reused"]
    table.write_bytes(page_props({id_of("Jaguar"): "Q5"}))
    assert "Wikidata ids fell from 26 to 1" in home.error("build", second)


def test_a_release_with_no_mentions_is_refused(new_home):
    home = new_home(gate_shrink=1)
    empty = write_dump(home.folder / "empty.xml", dict.fromkeys(PAGES, ""))
    assert "no mentions" in home.error("build", empty, *LOCAL)
    assert home.json("releases") == []
    home.ok("build", write_dump(home.folder / "whole.xml", PAGES), *LOCAL)
    assert "no mentions" in home.error("build", empty)
    assert home.current()["id"] == 1


@pytest.mark.parametrize(("language", "name"), [("es", "Anexo"), ("eu", "Zerrenda")])
def test_content_namespaces_are_kept(new_home, language, name):
    home = new_home(keep_missing_targets=False)
    text = dump({"Lima": f"Los [[{name.lower()}:ríos|ríos]]."}, language=language, namespaces={104: name, 102: "Otro"})
    more = page(f"{name}:Ríos", "De [[Lima]].", namespace=104) + page("Otro:Ríos", "De [[Lima]].", namespace=102)
    (home.folder / "dump.xml").write_text(text.replace("</mediawiki>", more + "</mediawiki>"))
    if language == "eu":  # of which nothing is known
        reply = {
            "query": {"namespaces": {"104": {"id": 104, "*": name, "content": ""}, "102": {"id": 102, "*": "Otro"}}}
        }
        (home.folder / "testwiki-1-siteinfo-namespaces.json.gz").write_bytes(gzip.compress(json.dumps(reply).encode()))
    home.ok("build", home.folder / "dump.xml", *LOCAL)
    assert (set(entities(home)), home.title("Los ríos", "ríos")) == ({"Lima", f"{name}:Ríos"}, f"{name}:Ríos")
