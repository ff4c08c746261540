import pytest

from mentionary.build import STAGES
from mentionary.build.held_out import held_out_articles
from support.dumps import topical_pages, write_dump
from support.home import labelled, write_lines

PAGES = topical_pages(60)
BAND, METAL = "The band Java played a concert.", "The toxic liquid metal Mercury"


def swapped(pages):
    swap = {"(planet)|": "(element)|", "(element)|": "(planet)|"}
    return {
        title: next((text.replace(old, new) for old, new in swap.items() if old in text), text)
        for title, text in pages.items()
    }


def refresh(home, pages, *options):
    return home.run("build", write_dump(home.folder / "newer.xml", pages), *options)


@pytest.fixture
def home(new_home):
    return new_home(PAGES)


def test_a_tiny_wiki_goes_by_its_counts_and_a_collapse_waits_for_promote(new_home, database_url):
    home = new_home(PAGES, database_url=database_url)
    assert "went by the counts" in refresh(home, topical_pages(55)).err
    outcome = refresh(home, topical_pages(10))
    assert (outcome.code, "refused release 3, so release 2 stays" in outcome.err) == (1, True)
    refused = home.json("releases")[0]
    assert (refused["current"], refused["status"]) == (False, "refused")
    assert refused["gate"]["reasons"][0] == "articles fell from 61 to 16"
    assert "articles fell" in home.ok("releases")
    assert home.json("diff", 3)["changes"]["entities removed"]["count"] >= 45
    assert home.title(METAL, "Mercury") == home.linker(3).link(METAL).links[-1].title
    assert "mentionary promote 3" in home.error("rollback", "--to", 3)
    assert home.ok("promote") == "Release 3 is current.\n"
    assert "did not refuse the newest build" in home.error("promote")
    assert "did not refuse release 2. Use `mentionary rollback --to 2`" in home.error("promote", 2)


def test_a_dump_that_has_lost_its_links_is_refused(home):
    assert "mentions fell" in refresh(home, {title: text.replace("[[", "") for title, text in PAGES.items()}).err


def test_promoting_keeps_the_updates_made_since(home):
    refresh(home, topical_pages(10))
    home.teach("Java", "Java (band)", [BAND])
    assert home.ok("promote", 2) == "Release 4 is current.\n"
    assert (home.title(BAND, "Java"), home.current()["base"]) == ("Java (band)", home.json("releases")[2]["base"])


def test_a_drop_on_held_out_articles_is_refused_unless_the_margin_allows_it(topical, tmp_path):
    home, pages = topical.copy(tmp_path), swapped(topical_pages(9000))
    assert "accuracy on held-out articles fell" in refresh(home, pages).err
    home.settings["gate_margin"] = 0.5
    assert refresh(home, pages).code == 0


def test_held_out_articles_read_back_as_they_were_written(topical):
    snapshot = topical.snapshot()
    sources = {" ".join(text.split(" ")[:2]) for text in topical_pages(9000).values()}
    articles = list(held_out_articles(snapshot.build, snapshot.build))
    assert 60 < len(articles) < 120
    for text, answers in articles:
        assert all(answer.title.startswith(text[answer.start : answer.end]) for answer in answers)
        assert (snapshot.kb.analyzer.analyze(text).tokens.gaps >= 3).sum() == 3
    assert len(sources & {" ".join(text[1:].split()[:2]) for text, _ in articles}) > 5


def test_a_drop_on_a_gold_file_is_refused_and_a_bad_file_is_found_first(home):
    home.settings["gate_gold"] = gold = home.folder / "gold.jsonl"
    assert "MENTIONARY_GATE_GOLD" in refresh(home, PAGES).err
    write_lines(gold, [labelled(METAL, "Mercury", "Mercury (element)")])
    assert "accuracy on gold.jsonl fell from 1.000 to 0.000" in refresh(home, swapped(PAGES)).err


def test_users_examples_are_measured_after_the_candidate_has_learnt_them(home):
    home.teach("Java", "Java (band)", [BAND])
    check = home.json("build", write_dump(home.folder / "newer.xml", topical_pages(70)))["gate"]["checks"][-1]
    assert check == {"name": "users' examples", "size": 1, "current": 1, "candidate": 1, "passed": True}


def test_a_build_is_judged_again_if_another_was_published_since_its_gate(home):
    home.ok("plan", write_dump(home.folder / "slow.xml", topical_pages(61)))
    for stage in STAGES:
        home.ok("stage", stage, 2)
    home.ok("gate", 2)
    refresh(home, topical_pages(200))
    assert "articles fell from 206 to 67" in home.error("publish", 2)


def test_diff_names_what_an_update_changed(home):
    home.teach("Java", "Java (band)", [BAND])
    changes = {name: each["some"] for name, each in home.json("diff")["changes"].items() if each["count"]}
    assert changes == {"mentions retrained": ["Java"], "examples added": ["1: Java -> Java (band)"]}
    assert "examples withdrawn" in home.ok("diff", 2, 1)
    assert "is the first" in home.error("diff", 1)


def test_the_document_model_is_trained_alone_without_the_dump(home):
    home.teach("Java", "Java (band)", [BAND])
    (home.folder / "dump.xml").unlink()
    corpus = write_lines(home.folder / "news.jsonl", [{"text": "We saw Java and Mercury."}])
    home.ok("plan", "--corpus", corpus)
    assert home.json("build", "--corpus", corpus)["models_trained"] == 0
    assert (list(home.json("diff")["settings"]), home.title(BAND, "Java")) == (["corpus"], "Java (band)")
    assert "Give the dump" in home.error("build", "--corpus", corpus, "--rebase")

    refresh(home, topical_pages(70))
    for stage in "link-graph", "embed", "weak-labels", "train-global":
        home.ok("stage", stage, 2)
    assert "with other mention models" in home.error("publish", 2)
