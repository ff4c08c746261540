"""What holds for every method: the order of its phases, their columns, and that a batch changes no link."""

import gc
import random
import weakref
from itertools import product

import pytest

from mentionary.core import passages
from mentionary.core.batch import Batch
from mentionary.core.options import METHODS, Options
from mentionary.core.phase import Pipeline
from mentionary.records import Document
from support.dumps import TOPICS, topical_sentence
from support.home import write_lines

_PIECES = (
    "Java", "MERCURY", "jaguar", "Oslo", "new york", "Jane Washington", "Mr Washington", "Washington", "BN", "Acme",
    "Bank of Norway (BN)", "Acme Inc", "Zorvane", "Zorvane Mining Group", "ZMG", "volcano", "Bergen", "San Marino",
    "Marino", "#newyork", "http://oslo.no/java", "Yahoo!", "Wahsington", "oil filter", "Oil Filters", "met", "the",
    "in", ".", ",", "\n\n", "March 3",
)  # fmt: skip


@pytest.fixture(scope="module")
def corrected(biographies, tmp_path_factory):
    home = biographies.copy(tmp_path_factory.mktemp("corrected"))
    home.teach("Java", "Java (coffee)", ["We drank Java in Oslo.", "A cup of Java."])
    home.teach("Zorvane", "Zorvane Mining", ["Zorvane met Acme."])
    for rule in (
        ("always", "Marino", "San Marino"),
        ("never", "volcano"),
        ("block", "Bergen"),
        ("merge", "Acme", "Oslo"),
    ):
        home.ok("rule", *rule)
    rows = [
        {"id": "1", "name": "Oil filter", "description": "for Java"},
        {"id": "2", "name": "Washington", "description": "a bank"},
    ]
    home.ok("catalogue", "load", write_lines(home.folder / "parts.jsonl", rows))
    return home


def random_documents(chance, has_spans):
    for _ in range(40):
        pieces = chance.choices(_PIECES, k=chance.choice([0, 1, 3, 10, 90]))
        pieces += [topical_sentence(chance, chance.choice(list(TOPICS)), "Java")] * chance.randrange(2)
        text = " ".join(pieces)
        spans = [(start := text.find(piece), start + len(piece)) for piece in pieces[::2]]
        yield {
            "text": text,
            "spans": spans if has_spans else None,
            "context": chance.choice([None, None, "Karl Marino met."]),
        }


@pytest.mark.parametrize("name", ["example", "biographies", "corrected"])
@pytest.mark.parametrize("has_spans", [False, True])
def test_a_documents_links_never_depend_on_its_batch(request, name, has_spans):
    linker, chance = request.getfixturevalue(name).linker(), random.Random(has_spans)
    documents = list(random_documents(chance, has_spans))
    for method, spot in product(METHODS, ["all"] if has_spans else ["all", "names"]):
        options = {"method": method, "spot": spot, "top_k": 3, "explain": True, "entities": True}
        alone, order = list(linker.link_many(iter(documents), **options)), chance.sample(range(40), 40)
        for number, result in zip(order, linker.link_many([documents[each] for each in order], **options), strict=True):
            assert result.to_json() == alone[number].to_json(), documents[number]
        assert sum(len(result.links) for result in alone) > 20


def test_a_batch_that_is_scored_in_slices_gets_the_same_links(corrected, monkeypatch):
    linker, documents = corrected.linker(), list(random_documents(random.Random(2), False))
    whole = list(linker.link_many(documents, top_k=3, explain=True))
    monkeypatch.setattr(passages, "_PASSAGE_USES", 150)
    assert list(linker.link_many(documents, top_k=3, explain=True)) == whole


def test_a_wrong_order_fails_when_the_phases_are_put_together(example):
    phases = list(example.snapshot().pipelines["full"].phases)
    for place in range(len(phases) - 1):
        with pytest.raises(TypeError, match=f"The phase {phases[place + 1].name} reads .*, which no phase before"):
            Pipeline([*phases[:place], phases[place + 1], phases[place], *phases[place + 2 :]])


def watched(table, prefix, read, written):
    class Watched(type(table)):
        def __getattribute__(self, name):
            if name in type(table).__mro__[-2].__annotations__ and prefix + name not in written:
                read.add(prefix + name)
            return object.__getattribute__(self, name)

        def __setattr__(self, name, value):
            written.add(prefix + name)
            object.__setattr__(self, name, value)

    table.__class__ = Watched


@pytest.mark.parametrize("has_spans", [False, True])
def test_each_phase_touches_just_the_columns_that_it_declares(corrected, has_spans):
    documents = [Document(None, **each) for each in random_documents(random.Random(3), has_spans)]
    batch, read, written = Batch(documents, Options("full", top_k=2, explain=True, entities=True)), set(), set()
    for name in "tokens", "mentions", "candidates":
        watched(getattr(batch, name), f"{name}.", read, written)
    watched(batch, "", read, written)
    for phase in corrected.snapshot().pipelines["full"].phases:
        read.clear()
        written.clear()
        phase.run(batch)
        assert (phase.name, read - phase.reads, written) == (phase.name, set(), phase.writes)


def test_each_phase_counts_and_times_itself(example):
    snapshot = example.snapshot()
    snapshot.link(Document(None, "James Gosling wrote Java. Gosling left."), Options("full"))
    totals = {phase: (seconds > 0, rows) for phase, seconds, rows in snapshot.totals.since_last_asked()}
    assert list(totals) == ["read", "detect", "retrieve", "score", "resolve", "decide", "emit"]
    assert (totals["read"], totals["resolve"], totals["emit"]) == ((True, 6), (True, 1), (True, 3))
    assert list(snapshot.totals.since_last_asked()) == []


def test_a_release_that_is_let_go_frees_its_files_at_once(corrected):
    gc.disable()
    try:
        linker = corrected.linker()
        list(linker.link_many(random_documents(random.Random(4), False), explain=True))
        base = weakref.ref(linker._snapshot.kb.base)
        del linker
        assert base() is None
    finally:
        gc.enable()
