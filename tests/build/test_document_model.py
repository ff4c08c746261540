import json
import os
import random
import shutil
import signal
import time

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from mentionary import MentionaryError, extras
from mentionary.build import STAGES
from mentionary.build.inputs import store_word_vectors
from mentionary.build.stages import train_global
from mentionary.coherence.label_files import read_labels
from mentionary.coherence.network_training import Trainer
from mentionary.coherence.network_weights import NETWORK
from mentionary.io.corpora import store_corpus
from mentionary.kb.vectors import ENTITY_VECTORS
from mentionary.text.analyzer import analyzer_for
from support.dumps import TOPICS, topical_sentence, write_dump
from support.home import Home, span_of, write_lines
from support.needs import EXAMPLE

WIKI = EXAMPLE / "wiki.xml"
ERRAND = "Yesterday Jove summoned Mercury."
NEWS = ["NASA flew from Venus to Mercury.", "Rome honoured Jupiter\nand Mercury."]


def texts_in_corpus(home):
    registry = home.registry()
    return registry.base(registry.release().base).report["weak-labels"]["counts"]["texts in the corpus"]


def test_only_the_document_methods_get_the_errand_right(example):
    titles = [example.title(ERRAND, "Mercury", method=method) for method in ("prior", "local", "full", None)]
    assert titles == ["Mercury (planet)"] * 2 + ["Mercury (mythology)"] * 2
    link = example.linker().link(ERRAND, method="graph", explain=True).links[-1]
    assert (link.title, link.explanation.supporters) == ("Mercury (mythology)", ("Jupiter (mythology)",))


@pytest.mark.parametrize("method", ["graph", "full"])
@pytest.mark.parametrize("mentions", [1, 5000])
def test_one_mention_or_thousands_link(example, method, mentions):
    text = " ".join((["Venus,", "Mercury,"] * mentions)[:mentions])
    links = example.linker().link(text, method=method).links
    assert [link.title for link in links] == (["Venus", "Mercury (planet)"] * mentions)[:mentions]


def test_a_tiny_wiki_is_told_that_it_has_no_network(example, tmp_path):
    assert "too small to train a document model" in example.copy(tmp_path).run("build", WIKI).err
    assert example.kb().base[NETWORK] is None


def test_a_release_without_the_later_stages_links_locally_and_so_does_its_refresh(new_home):
    home = new_home()
    home.ok("build", WIKI, "--until", "train-mentions")
    home.ok("build", WIKI)
    assert home.linker().methods == ("prior", "local")
    assert "--until train-global" in home.error("link", "Mars", "--method", "full")
    assert home.json("build", WIKI, "--until", "train-global")["models_trained"] == 0
    assert home.linker().methods[-1] == "full"


def test_the_graph_does_not_vote_a_new_entity_down(example, tmp_path):
    home = example.copy(tmp_path)
    texts = ["Mercury sang on stage with the band.", "The singer Mercury made an album.", "Mercury sang a hit song."]
    home.teach("Mercury", "Freddie Mercury", texts)
    text = "The singer Mercury sang a song on stage with his band, about Venus and Mars."
    assert home.title(text, "Mercury") == "Freddie Mercury"
    assert home.title("Venus, Mars and Mercury orbit the Sun.", "Mercury") == "Mercury (planet)"
    kb = home.kb()
    assert kb.overrides.get(kb.mention_key("Mercury")).vectors.any()


def test_every_form_of_a_corpus_is_the_same_corpus(tmp_path):
    pq.write_table(pa.table({"Text": [*NEWS, None]}), tmp_path / "news.parquet")
    (folder := tmp_path / "folder").mkdir()
    for name, text in zip(("b.txt", "a.TXT"), NEWS, strict=True):
        (folder / name).write_bytes(f"{text}\n\n".replace("\n", "\r\n").encode("utf-8-sig"))
    lines = write_lines(tmp_path / "news.jsonl", [{"text": text} for text in NEWS])
    assert (
        len({store_corpus(tmp_path, [path], None, print) for path in (lines, tmp_path / "news.parquet", folder)}) == 1
    )


def test_word2vec_and_glove_forms_are_the_same_vectors(tmp_path):
    (tmp_path / "glove").write_text("orbit 1 0\ntoxic 0 -1.5\n")
    (tmp_path / "word2vec").write_bytes("2 2\r\nOrbit 1 0 \r\n\r\ntoxic 0 -1.5 \r\n".encode("utf-8-sig"))
    assert (
        len({store_word_vectors(tmp_path, tmp_path / name, None, analyzer_for("en")) for name in ("glove", "word2vec")})
        == 1
    )


def test_a_refresh_inherits_corpus_and_vectors_whose_files_have_gone(example, tmp_path):
    home, corpus = example.copy(tmp_path), write_lines(tmp_path / "news.jsonl", [{"text": text} for text in NEWS])
    (vectors := tmp_path / "vectors.txt").write_text("orbit 1 0 0\ntoxic 0 1 0\ntemple 0 0 1\n")
    home.ok("build", WIKI, "--corpus", corpus, "--word-vectors", vectors)
    corpus.unlink()
    vectors.unlink()
    (newer := tmp_path / "newer.xml").write_text(WIKI.read_text().replace("88 days", "eighty-eight days"))
    home.ok("build", newer)
    snapshot = home.snapshot()
    assert (snapshot.kb.base[ENTITY_VECTORS].shape[1], texts_in_corpus(home)) == (3, 2)
    assert home.title(ERRAND, "Mercury") == "Mercury (mythology)"


def test_a_refresh_does_not_undo_a_corpus_that_was_given_meanwhile(example, tmp_path):
    home, corpus = example.copy(tmp_path), write_lines(tmp_path / "news.jsonl", [{"text": text} for text in NEWS])
    (newer := tmp_path / "newer.xml").write_text(WIKI.read_text().replace("88 days", "eighty-eight days"))
    run = json.loads(home.ok("plan", newer))["run"]
    for stage in STAGES:
        home.ok("stage", stage, run)
    home.ok("build", "--corpus", corpus)
    assert "with another corpus" in home.error("publish", run)
    home.ok("build", newer)
    assert (home.current()["id"], texts_in_corpus(home)) == (3, 2)


@pytest.mark.parametrize(
    ("flag", "content", "cause"),
    [
        ("--corpus", "\n", "holds no text"),
        ("--corpus", '{"body": "Mars"}', 'line 1: no "text"'),
        ("--corpus", '{"text": "nothing to see"}', "holds no name that examplewiki knows"),
        ("--word-vectors", "", "holds no word vectors"),
        ("--word-vectors", "a 1 2\nb 1\n", "line 2: not a word and 2 numbers"),
        ("--word-vectors", "a 1 2\nb 1 2 3\n", "line 2: not a word and 2 numbers"),
        ("--word-vectors", "a 1 nan\n", "line 1: not a word and 2 numbers"),
    ],
)
def test_bad_input_leaves_the_current_release(example, tmp_path, flag, content, cause):
    home = example.copy(tmp_path)
    (tmp_path / "given").write_text(content)
    assert cause in home.error("build", WIKI, flag, tmp_path / "given")
    assert home.current()["id"] == 1


@pytest.fixture(scope="module")
def trained(new_home):
    """One mention with six senses, in a wiki large enough for a network."""
    chance, home = random.Random(0), new_home()
    entities = chance.choices(list(TOPICS), k=9000)
    pages = {
        f"Article {number}": " ".join(
            topical_sentence(chance, entity, shown)
            for shown in (f"[[{entity}|Zork]]", f"[[Friend of {entity[-3:-1]}]]")
        )
        for number, entity in enumerate(entities)
    }
    home.ok("build", write_dump(home.folder / "dump.xml", pages))
    return home


def test_a_larger_wiki_trains_a_network_and_the_registry_has_its_curves(trained):
    registry = trained.registry()
    metrics = registry.base(registry.release().base).report["train-global"]["metrics"]
    assert trained.kb().base[NETWORK] is not None
    assert 0 < len(metrics["loss"]) == len(metrics["accuracy"]) < train_global._ROUNDS
    assert max(metrics["accuracy"]) > 0.9
    chance, linker = random.Random(1), trained.linker()
    for entity in TOPICS:
        text = topical_sentence(chance, entity, "Zork")
        assert linker.link(text, [span_of(text, "Zork")]).links[0].title == entity


def test_a_build_without_torch_says_so_once_and_one_with_it_then_trains_only_the_network(
    trained, tmp_path, monkeypatch
):
    home = trained.copy(tmp_path)
    with monkeypatch.context() as patch:
        patch.setitem(extras._MODULES, "network", ("no_such_module",))
        assert home.run("build", trained.folder / "dump.xml").err.count("mentionary[network]") == 1
    assert home.kb().base[NETWORK] is None
    shutil.rmtree(home.path / "global" / trained.snapshot().build.base_id)
    stages = home.json("build", trained.folder / "dump.xml")["stages"]
    assert [name for name, stage in stages.items() if not stage["reused"]] == ["train-global"]
    assert home.kb().base[NETWORK] is not None


def test_a_loss_that_turns_nan_stops_the_stage(trained, monkeypatch):
    monkeypatch.setattr(Trainer, "update", lambda *_: np.nan)
    with pytest.raises(MentionaryError, match="loss turned NaN"):
        train_global._train_round(trained.snapshot().build, 0)


@pytest.mark.slow
def test_the_paper_preset_trains_its_own_network_and_links_with_it(trained, tmp_path):
    home, chance = Home(tmp_path, **trained.settings), random.Random(1)
    texts = [{"text": topical_sentence(chance, entity, "Zork")} for entity in chance.choices(list(TOPICS), k=1200)]
    corpus = write_lines(tmp_path / "news.jsonl", texts)
    home.ok("build", trained.folder / "dump.xml", "--preset", "paper", "--corpus", corpus)
    assert read_labels(home.snapshot().build)[0]["window"].shape[1] == 100
    assert home.kb().base[NETWORK] is not None
    text = "Zork met Friend of ar."
    link = home.linker().link(text, [span_of(text, "Zork")], top_k=9, threshold=0).links[0]
    assert link.score > 0.3
    assert {each.score for each in link.candidates[3:]} == {0}  # outside E+


@pytest.mark.slow
def test_training_that_is_killed_goes_on_to_the_same_network(trained, tmp_path):
    home = trained.copy(tmp_path)
    home.settings = {"workers": 1}
    shutil.rmtree(home.path / "global")
    with home.start("build", trained.folder / "dump.xml") as build:
        while not list(home.path.glob("global/*/scratch/done-train-*")):
            assert build.poll() is None
            time.sleep(0.05)
        os.killpg(build.pid, signal.SIGKILL)
    assert "train-global: train 1/" in home.run("build", trained.folder / "dump.xml").err
    assert home.stored("global/*/network.pack") == trained.stored("global/*/network.pack")
