"""What users give follows the wiki's changes, and the changes outlive builds."""

import random
import re
import time
from unittest import mock

import pytest

from mentionary.kb.overrides import Override
from mentionary.registry.packing import packed_overrides
from mentionary.registry.queries import Registry
from support.airflow import wait_for
from support.dumps import dump, topical_pages
from support.edited_wiki import page_xml, write_export
from support.forked import Command
from support.home import labelled, span_of, write_lines
from support.service import serving

TROUPE = ["The comedy sketch of Python had a parrot.", "Python made a comedy film with a sketch."]


def test_examples_rules_and_catalogue_rows_follow_a_move(wiki, home, caught_up):
    (home.folder / "rows.csv").write_text("id,name,wikipedia\nC-1,Tigerstaden,Oslo\nC-2,Rain Town,Bergen\n")
    home.ok("catalogue", "load", home.folder / "rows.csv")
    home.teach("the capital", "Oslo", ["We flew to the capital by night."])
    home.ok("rule", "always", "OSL", "Oslo")
    home.ok("rule", "block", "Jaguar Cars")
    wiki.move("Oslo", "Christiania", redirect=False)
    wiki.edit("Oslo", "Oslo is a play.")
    wiki.move("Jaguar Cars", "Jaguar Land Rover")
    bergen = wiki.edit("Bergen", "Bergen is a city.")
    caught_up()
    for text, mention in (
        ("We flew to the capital by night.", "the capital"),
        ("To OSL.", "OSL"),
        ("In Tigerstaden.", "Tigerstaden"),
    ):
        assert home.title(text, mention) == "Christiania"
    assert home.title("The Jaguar saloon has an engine and a gearbox.", "Jaguar") != "Jaguar Land Rover"
    assert [home.json("entity", id)[field] for id, field in (("C-1", "title"), ("C-2", "page_id"))] == [
        "Christiania",
        bergen.id,
    ]


def test_a_users_entity_becomes_the_article_of_its_title_and_outlives_that(wiki, home, caught_up):
    def link():
        return home.linker().link(TROUPE[0], [span_of(TROUPE[0], "Python")]).links[0]

    home.teach("Python", "Monty Python", TROUPE)
    home.ok("rule", "always", "the Pythons", "Monty Python")
    assert (link().title, link().url) == ("Monty Python", None)
    page = wiki.edit("Monty Python", "Monty Python is a comedy troupe.")
    caught_up()
    assert (link().title, link().page_id) == ("Monty Python", page.id)
    assert home.linker().link("See the Pythons.", [(4, 15)]).links[0].page_id == page.id
    assert [each["page_id"] for each in home.json("search", "Monty")] == [page.id]
    wiki.move("Monty Python", "Draft:Monty Python", redirect=False)
    caught_up()
    assert (link().title, link().page_id) == ("Monty Python", None)


def test_a_taught_mention_gains_the_wikis_new_senses_and_others_are_left_alone(wiki, home, caught_up):
    home.teach("Java", "Java (coffee)", ["A cup of Java with milk and sugar."])
    home.teach("Python", "Monty Python", TROUPE)
    wiki.edit("Java (dance)", "Java is a dance. Couples waltz the Java to an accordion.")
    caught_up()
    assert {"Java (dance)", "Java (coffee)"} < {each["title"] for each in home.json("show", "Java")["senses"]}
    assert home.title("A cup of Java with milk and sugar.", "Java") == "Java (coffee)"
    assert home.json("diff")["changes"]["mentions retrained"]["some"] == ["Java"]
    # Later corrections keep the changed pages, and can name them.
    home.teach("the waltz", "Java (dance)", ["They danced the waltz."])
    assert home.linker().link("They danced the waltz.", [(12, 21)]).links[0].url.endswith("Java_(dance)")


def test_a_refresh_drops_what_its_dump_covers_and_keeps_what_is_newer(wiki, home, server):
    wiki.edit("Bergen", "Bergen is a village.")
    wiki.qids[wiki.edit("Molde", "Molde is a town.").id] = "Q5"
    wiki.edit("Spam", "Spam is for sale.")
    home.ok("catch-up", wiki.export(home.folder / "changes.xml"))
    home.ok("catch-up", "--title", "Molde")
    wiki.delete("Spam")
    wiki.edit("Tromsø", "Tromsø is in the north.")
    dump = wiki.dump(home.folder / "newer.xml")
    wiki.edit("Bergen", "Bergen is a city.")
    wiki.edit("Bodø", "Bodø is windy.")
    wiki.delete("Oslo")
    home.ok("catch-up", "--title", "Bergen", "--title", "Bodø", "--title", "Oslo")

    assert "Pages that are newer than the dump, and were kept: 3." in home.json("build", dump)["gate"]["notes"]
    described = {title: home.json("entity", title)["description"] for title in ("Bergen", "Bodø", "Tromsø")}
    assert described == {"Bergen": "Bergen is a city.", "Bodø": "Bodø is windy.", "Tromsø": "Tromsø is in the north."}
    assert home.json("entity", "Molde")["qid"] == "Q5"
    assert all("There is no entity" in home.error("entity", title) for title in ("Spam", "Oslo"))
    assert home.json("catch-up")["release"] is None

    wiki.edit("Alta", "Alta is cold.")
    home.ok("catch-up")
    home.ok("cleanup", "--keep", 2)
    home.ok("rollback", "--build")
    assert [home.title(f"See {title}.", title) for title in ("Alta", "Molde", "Tromsø")] == ["Alta", "Molde", None]
    # The wiki is asked again for what only the undone dump had.
    assert home.json("catch-up")["titles"] == {"new": ["Tromsø"], "deleted": ["Spam"]}


def test_a_new_document_model_keeps_the_changed_pages(wiki, home, caught_up):
    wiki.edit("Bergen", "Bergen is a city west of [[Oslo]].")
    caught_up()
    home.ok("build", "--corpus", write_lines(home.folder / "news.jsonl", [{"text": "Rice grows on Java."}]))
    assert home.json("entity", "Bergen")["related"] == ["Oslo"]


@pytest.mark.parametrize("harm", ["blank", "delete"])
def test_the_gate_refuses_an_emptied_wiki_even_a_little_at_a_time(wiki, home, server, harm):
    titles = list(wiki.pages)
    for first in range(0, len(titles), 8):
        for title in titles[first : first + 8]:
            wiki.edit(title, "") if harm == "blank" else wiki.delete(title)
        if (outcome := home.run("catch-up")).code:
            break
    current, refused = home.current(), home.json("releases")[0]
    assert "The gate refused the changes" in outcome.err
    assert (refused["status"], refused["parent"]) == ("refused", current["id"])
    assert (
        home.json("releases")[-1]["gate"]["checks"][0]["candidate"] * 0.8
        <= (current["caught_up"] or refused["caught_up"])["counts"]["articles"]
    )
    assert f"promote {refused['id']}" in home.error("catch-up")
    assert home.json("releases")[0] == refused

    home.ok("rule", "never", "report")
    home.ok("promote")
    assert (home.current()["caught_up"]["counts"], len(home.json("rule", "list"))) == (
        refused["caught_up"]["counts"],
        1,
    )
    wiki.edit("Bergen", "Bergen is a city.")
    assert home.json("catch-up")["titles"] == {"new": ["Bergen"]}


@pytest.mark.slow
def test_the_gate_measures_accuracy_once_many_pages_have_changed(topical, tmp_path):
    home = topical.copy(tmp_path)
    others = {"island": "language", "language": "island"}
    pages = {title: text for title, text in topical_pages(9000).items() if "[[Java" in text}
    swapped = re.sub(r"(?<=\[\[Java \()\w+", lambda sense: others[sense[0]], dump(pages))
    (file := tmp_path / "swapped.xml").write_text(swapped.replace("<revision><id>1<", "<revision><id>2<"))
    assert "accuracy on held-out articles fell" in home.error("catch-up", file)
    assert home.current()["id"] == 1


def test_the_service_says_how_far_behind_the_wiki_it_is(wiki, home, server):
    def lag():
        return float(re.search(r"^mentionary_wiki_lag_seconds (\S+)", client.get("/metrics").text, re.MULTILINE)[1])

    with serving(home) as client:
        assert lag() == pytest.approx(time.time() - wiki.now, abs=60)
        wiki.now = int(time.time()) - 100
        assert home.json("catch-up")["release"] is None
        wait_for(lambda: 99 < lag() < 400, "the lag did not fall", 30)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_catch_ups_a_refresh_corrections_and_cleanups_at_once_lose_nothing(new_home, wiki, database_url, seed):
    home, names = (
        new_home(database_url=database_url, keep_missing_targets=False),
        [f"Town{number}" for number in range(3)],
    )
    home.ok("build", wiki.dump(home.folder / "first.xml"), "--until", "train-mentions")
    wiki.edit("Bergen", "Bergen is a city.")
    waiting, started = [("build", wiki.dump(home.folder / "second.xml"))], []
    for name in names:
        waiting.append(
            ("catch-up", write_export(home.folder / f"{name}.xml", page_xml(wiki.edit(name, "It is near [[Oslo]]."))))
        )
        waiting.append(("rule", "always", f"{name} Port", "Oslo"))
        examples = write_lines(home.folder / f"{name}.jsonl", [labelled(f"We saw old {name}.", f"old {name}", name)])
        waiting.append(("retrain", "--examples", examples))
    random.Random(seed).shuffle(waiting)
    while waiting or any(each.process.is_alive() for each in started):
        started += [Command(home, *waiting.pop())] if waiting else []
        home.ok("cleanup", "--keep", 1)
        time.sleep(0.2)
    assert [(outcome.code, outcome.err * bool(outcome.code)) for outcome in (each.wait() for each in started)] == [
        (0, "")
    ] * len(started)
    home.ok("cleanup", "--keep", 1)
    home.ok("verify")
    linker = home.linker()
    for name in names:
        (link,) = linker.link(f"We saw old {name}.", [(7, 16)]).links
        assert (link.title, link.page_id) == (name, wiki.pages[name].id)
        assert home.title(f"To {name} Port.", f"{name} Port") == "Oslo"
    assert home.json("entity", "Bergen")["page_id"]


def test_a_release_opens_from_its_packed_overrides_as_from_their_own_files(home, monkeypatch):
    monkeypatch.setattr(packed_overrides, "_ALWAYS_MERGED_BYTES", 0)
    names, registry = [f"Firm{number}" for number in range(8)], home.registry()
    for name in names:
        home.teach(name, f"{name} Ltd", [f"We met {name} there."])
    home.ok("retrain", "--forget", 2)
    home.ok("rule", "never", "report")
    text, current = " ".join(f"We met {name} there." for name in names), registry.release()
    assert len(current.packed_overrides) <= 3
    assert dict(home.kb().overrides.packed) == registry.overrides(current)
    with mock.patch.object(Registry, "overrides", side_effect=AssertionError), mock.patch.object(Override, "load"):
        linker = home.linker()
        assert not Override.load.called
    links = linker.link(text).links
    assert [each.title for each in links] == [f"{name} Ltd" for name in names if name != "Firm1"]

    (home.path / "changes" / f"{current.packed_overrides[-1]}.pack").write_bytes(b"damaged")
    assert home.linker().link(text).links == links
    home.teach("Firm1", "Firm1 Ltd", ["We met Firm1 there."])
    assert len(home.kb().overrides.packed) == len(names)


def test_a_merge_holds_among_changed_pages(wiki, home, caught_up):
    home.ok("rule", "merge", "Oslo", "Jaguar Cars")
    wiki.edit("Krakatoa", "A volcano.")
    caught_up()
    assert home.title("We flew to Oslo.", "Oslo") == "Jaguar Cars"
