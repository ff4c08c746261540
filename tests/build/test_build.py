import bz2
import gzip

import numpy as np
import pytest

from mentionary.build import plan
from mentionary.build.stages import extend
from mentionary.candidates.title_search import TITLE_INDEX, crowded_words, index_titles
from mentionary.corpus.extension import FROM_LINK, FROM_TITLE, ORIGINAL
from mentionary.kb.entities import ENTITIES
from mentionary.mention_models.annotations import annotations_path
from mentionary.storage.parquet import read_parquet
from mentionary.text.phrases import mention_key
from support.dumps import dump, topical_pages, write_dump
from support.needs import real_data

LOCAL = "--until", "train-mentions"


def senses(home, mention):
    return {sense["title"]: sense["links"] for sense in home.json("show", mention)["senses"]}


def test_redirects_are_followed_and_all_that_is_dropped_is_counted(new_home):
    home = new_home(keep_missing_targets=True)
    pages = {
        "Oslo": "A city.",
        "Christiania": "#REDIRECT [[Kristiania]]",
        "Kristiania": "#REDIRECT [[Oslo#History]]",
        "Ping": "#REDIRECT [[Pong]]",
        "Pong": "#REDIRECT [[Ping]]",
        "Bergen": "{{disambiguation}}\n* [[Bergen (Norway)]]",
        "Trip": "From [[Christiania|the capital]] by [[Ping]] to [[Bergen]], a [[wikt:fjord|fjord]].",
    }
    report = home.json("build", write_dump(home.folder / "dump.xml", pages), *LOCAL)
    assert (senses(home, "the capital"), senses(home, "Bergen")) == ({"Oslo": 1}, {"Bergen (Norway)": 0})
    assert report["dropped"] == {
        "redirect in a loop": 2,
        "link to a redirect loop": 1,
        "link to a disambiguation page": 1,
        "link out of the articles": 1,
    }


def test_a_link_and_a_title_annotate_their_other_occurrences(new_home):
    home = new_home({"Oslo": "Oslo is in [[Norway]]. Norway is long, and Oslo is not.", "Norway": "A land."})
    rows = read_parquet(annotations_path(home.snapshot().build, 0))
    flags = {word: sorted(rows["flag"][rows["mention"] == mention_key(word)]) for word in ("oslo", "norway")}
    assert flags == {"oslo": [FROM_TITLE, FROM_TITLE], "norway": [ORIGINAL, FROM_LINK]}


def test_models_do_not_depend_on_compression_or_partitions(new_home, monkeypatch):
    text, models = dump(topical_pages(300)).encode(), []
    for name, data, size in ("a.xml", text, 1 << 20), ("b.xml.gz", gzip.compress(text), 1 << 20), ("c.xml", text, 4000):
        monkeypatch.setattr(plan, "PARTITION_BYTES", size)
        home = new_home()
        (home.folder / name).write_bytes(data)
        home.ok("build", home.folder / name, *LOCAL)
        models.append([home.model(word) for word in ("java", "jaguar")])
    assert all(models[0])
    assert models[0] == models[1] == models[2]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"<html></html>", "not a MediaWiki XML dump"),
        (dump({"A": "b"}).encode()[:-30], "cut short"),
        (bz2.compress(dump(topical_pages(50)).encode())[:-200], "cut short or corrupt"),
        (dump({"A": "#REDIRECT [[B]]"}, wiki="testwiki").encode(), "holds no articles"),
        (dump({"A": "b"}, wiki="otherwiki").encode(), "One home holds one wiki"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_dump_is_named_and_leaves_the_release(new_home, data, cause):
    home = new_home({"Oslo": "A city in [[Norway]]."})
    (home.folder / "bad.xml").write_bytes(data)
    assert cause in home.error("build", home.folder / "bad.xml")
    assert home.current()["id"] == 1


@pytest.mark.parametrize("name", ["enwiki-2022-head.xml.bz2", "enwiki-2006-head.xml.gz", "bgwiki-2017-utf16.xml.bz2"])
def test_real_dumps_of_several_schemas_build(new_home, name):
    report = new_home().json("build", real_data(f"dumps/{name}"), *LOCAL)
    assert report["release"] == 1
    assert report["figures"]["original annotations"] > 10


def test_the_title_index_is_the_same_in_any_number_of_parts(new_home, monkeypatch):
    monkeypatch.setattr(extend, "_ENTITIES_AN_INDEX_PART", 100)
    home = new_home()
    pages = {f"Old Mill {number}": "A [[Old Mill 0]]." for number in range(500)}
    home.ok("build", write_dump(home.folder / "dump.xml", pages), *LOCAL)
    build = home.snapshot().build
    entities = ENTITIES.read(build)
    assert len(crowded_words(entities.words)) == 2
    np.testing.assert_equal(TITLE_INDEX.read(build), index_titles(entities))
