"""What only bites at the size of English Wikipedia: thousands of partitions, long lists of senses, many examples."""

import bz2
import resource
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest

from mentionary.build import plan, reteaching, runner
from mentionary.build.executor import stage_steps
from mentionary.build.stages import extend
from mentionary.candidates.title_search import TITLE_INDEX
from mentionary.corpus.partitions import Corpus
from mentionary.corpus.sparse_reading import SparseCorpus
from mentionary.errors import MentionaryError
from mentionary.kb.aliases import ALIASES
from mentionary.registry.runs import read_run
from mentionary.storage.json_files import read_json
from mentionary.storage.object_store import ObjectStore, fetched
from mentionary.storage.packs import gather_packs, read_pack, write_pack
from mentionary.storage.parquet import read_parquet
from mentionary.text.contexts import windows
from support.corrections import ISLAND
from support.dumps import topical_pages, write_dump, write_parts
from support.home import Home, labelled, write_lines
from support.needs import real_data
from support.object_store import running_store
from support.service import serving

LOCAL = "--until", "train-mentions"
BAND = "Java played a concert with guitars."


@contextmanager
def open_files(limit):
    """Processes that start meanwhile inherit the limit."""
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


def test_any_number_of_parts_is_gathered_with_few_files_open(tmp_path):
    for number in range(400):
        write_pack(tmp_path / f"{number:03}", {"key": np.array([number])})
    with open_files(256):
        assert gather_packs(sorted(tmp_path.iterdir()))["key"].tolist() == list(range(400))


@pytest.mark.parametrize("read", [read_pack, read_json, read_parquet])
def test_running_out_of_open_files_is_not_called_damage(tmp_path, read):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="Too many files are open"), open_files(0):
        read(tmp_path / "file")


@pytest.mark.slow
def test_a_combined_shuffle_shared_tasks_and_an_index_in_parts_give_the_same_tables(new_home, monkeypatch):
    whole = new_home()
    report = whole.json("build", dump := write_dump(whole.folder / "dump.xml", topical_pages(300)), *LOCAL)
    monkeypatch.setattr(stage_steps, "_ENOUGH_TASKS", 9)
    monkeypatch.setattr(extend, "_ENTITIES_AN_INDEX_PART", 40)
    monkeypatch.setattr(plan, "PARTITION_BYTES", dump.stat().st_size // plan.PLAIN_EXPANSION // 70)
    stage = (cut := new_home()).json("build", dump, *LOCAL)["stages"]["extend"]
    assert "combine annotations" in stage["steps"]
    assert stage["counts"] == report["stages"]["extend"]["counts"]
    np.testing.assert_equal(cut.kb().base[TITLE_INDEX], whole.kb().base[TITLE_INDEX])
    np.testing.assert_equal(cut.kb().base[ALIASES], whole.kb().base[ALIASES])
    assert cut.model("java") == whole.model("java") != []
    assert cut.linker().link(ISLAND) == whole.linker().link(ISLAND)


def test_a_failed_stage_stays_on_record_until_it_has_run_again(new_home):
    home = new_home()
    home.ok("plan", write_dump(home.folder / "dump.xml", topical_pages(20)))
    for stage in "ingest", "extend":
        home.ok("stage", stage, 1)
    with mock.patch.dict(runner._BODIES, {"link-graph": mock.Mock(side_effect=MentionaryError("No edges."))}):
        home.error("stage", "link-graph", 1)
    home.ok("stage", "embed", 1)
    run = read_run(home.registry(), 1)
    assert (run.status, run.error) == ("failed", "MentionaryError('No edges.')")
    home.ok("stage", "link-graph", 1)
    run = read_run(home.registry(), 1)
    assert (run.status, run.error) == ("stopped", None)


def test_a_refresh_teaches_many_mentions_once_and_on_the_workers(new_home, monkeypatch):
    home, texts = new_home(topical_pages(60)), {f"Firm{n}": f"Firm{n} sells part{n}." for n in range(30)}
    home.ok(
        "retrain",
        "--examples",
        write_lines(home.folder / "firms.jsonl", [labelled(text, name, f"{name} Ltd") for name, text in texts.items()]),
    )
    monkeypatch.setattr(reteaching, "_MENTIONS_FOR_DASK", 20)
    monkeypatch.setattr(reteaching, "_MENTIONS_A_PART", 8)
    monkeypatch.setattr(reteaching, "teach_each", mock.Mock(side_effect=AssertionError("taught in the client")))
    monkeypatch.setattr(reteaching, "_teach_all", teach_all := mock.Mock(wraps=reteaching._teach_all))
    home.ok("build", write_dump(home.folder / "newer.xml", topical_pages(70)))
    assert teach_all.call_count == 1
    assert [home.title(text, name) for name, text in texts.items()] == [f"{name} Ltd" for name in texts]
    assert home.json("show", "Firm7")["versions"][-1]["current"]
    assert not list(home.path.glob("models/*/scratch"))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with running_store(tmp_path_factory.mktemp("store")) as running:
        yield running


@pytest.fixture(scope="module")
def in_a_store(store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    home = Home(folder, storage_url=store.new_url(), database_url=f"sqlite:///{folder}/registry", workers=1)
    home.ok("build", write_parts(folder / "dump", topical_pages(400), 5), *LOCAL)
    return home


@pytest.mark.slow
def test_a_retraining_reads_its_contexts_without_fetching_any_partition(in_a_store, tmp_path):
    cold = Home(tmp_path / "second", **in_a_store.settings)
    cold.teach("Java", "Java (band)", [BAND])
    assert not list(cold.path.glob("corpus/*/tokens-*"))
    in_a_store.ok("rollback")
    in_a_store.teach("Java", "Java (band)", [BAND])
    assert cold.stored("overrides/*") == in_a_store.stored("overrides/*") != {}


@pytest.mark.parametrize("side_words", [-1, 5, 50])
@pytest.mark.slow
def test_contexts_from_a_store_are_those_of_the_whole_files(in_a_store, tmp_path, side_words):
    folder, random = in_a_store.kb().build.corpus, np.random.default_rng(side_words + 1)
    cold = Home(tmp_path / "second", **in_a_store.settings).kb().build.corpus
    fetched(Corpus(cold).tokens_path(2))
    partitions = random.integers(5, size=300)
    sizes = np.array([len(Corpus(folder).tokens(number).codes) for number in range(5)])[partitions]
    starts = np.clip(random.integers(-300, sizes + 300), 0, sizes - 2)
    both = (
        corpus.contexts(partitions, starts, starts + 2, side_words) for corpus in (Corpus(folder), SparseCorpus(cold))
    )
    seen = [
        [
            (each.terms[a:b].tolist(), each.gaps[a:b].tolist(), start - a)
            for a, b, start in zip(*windows(*each[1:], side_words), each.starts, strict=True)
        ]
        for each in both
    ]
    assert seen[0] == seen[1]


@pytest.mark.slow
def test_a_delete_that_the_store_ignores_is_not_reported_as_freed(store, in_a_store, tmp_path):
    in_a_store.ok("build", write_parts(tmp_path / "newer", topical_pages(410), 5))
    call = ObjectStore.call
    with mock.patch.object(
        ObjectStore, "call", lambda self, method, *a, **k: method == "rm" or call(self, method, *a, **k)
    ):
        assert "MB were not freed. Allow s3:DeleteObject" in in_a_store.error("cleanup", "--keep", 1)
    assert in_a_store.json("cleanup", "--keep", 1)["bytes"]
    assert len(store.files.glob(f"{in_a_store.settings['storage_url']}/corpus/*/titles.pack")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("place", ["disk", "store"])
def test_the_sample_is_built_and_served_with_the_counts_of_english_wikipedia(request, tmp_path, monkeypatch, place):
    """The sample is packed again in the smallest blocks, since bz2 can only be cut at a block."""
    (dump := tmp_path / "dump").mkdir()
    for file in real_data("enwiki-sample").glob("*.bz2"):
        (dump / file.name).write_bytes(bz2.compress(bz2.decompress(file.read_bytes()), compresslevel=1))
    monkeypatch.setattr(plan, "PARTITION_BYTES", 1)  # so the caps on partitions and buckets decide
    home = Home(
        tmp_path, workers=2, storage_url=request.getfixturevalue("store").new_url() if place == "store" else None
    )
    with open_files(256):
        report = home.json("build", dump)
        assert report["stages"]["ingest"]["counts"]["partitions"] >= 4096
        assert home.kb().build.buckets == 1024
        home.teach("Java", "Java (band)", [BAND])
        edited = min(dump.iterdir())
        xml = bz2.decompress(edited.read_bytes()).replace(b"volcano", b"crater")
        edited.write_bytes(bz2.compress(xml, compresslevel=1))
        refresh = home.json("build", dump, "--corpus", real_data("news") / "bbc-2005.jsonl.gz")
        assert refresh["models_reused"] > 0.9 * report["models_trained"]
        home.ok("verify")
        home.ok("export", (export := Home(tmp_path / "shipped")).path)
        for each in home, export:
            with serving(each) as client:
                assert client.post("/link", json={"text": BAND}).json()["links"][0]["title"] == "Java (band)"
