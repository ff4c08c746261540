"""Linking beside its peers, in CPU time on one thread; the median of five rounds, taken in turns."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median

from tests.support.plain_linker import PlainLinker
from threadpoolctl import threadpool_limits

from benchmarks.peers import with_spacy
from benchmarks.phases import stories_and_queries
from benchmarks.sample import Rows, built, snapshot
from benchmarks.scoring import documents_of
from mentionary import Linker

_STORIES, _ARTICLES, _ROUNDS = 200, 60, 5
_TIME_NER = """
import json, os, sys, time
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
import spacy
texts, nlp, seconds = json.load(sys.stdin), spacy.load("en_core_web_sm", enable=["ner"]), []
for _ in range(2):  # the first warms it up
    started = time.process_time()
    assert any([document.ents for document in nlp.pipe(texts, batch_size=16 if len(texts[0]) > 200 else 256)])
    seconds.append(time.process_time() - started)
print(seconds[-1])
"""


def measure() -> Rows:
    linker, plain = Linker.open(built(), release=1), PlainLinker(snapshot().kb)
    stories, queries = stories_and_queries()
    articles = [(each.text, sorted(each.titles)) for each in documents_of("wiki-dev")[:_ARTICLES]]
    rows = []
    for what, texts in ("raw news", stories), ("ten-word texts", queries):
        ours, theirs = (
            partial(_seconds, lambda texts=texts: list(linker.link_many(texts))),
            partial(with_spacy, _TIME_NER, texts),
        )
        rows.append(_row(f"{what}, `full`; spaCy's NER", texts, *_in_turns(ours, theirs)))
    links = partial(linker.link, method="local"), plain.probabilities
    given = _in_turns(*(partial(_seconds, lambda link=link: [link(*each) for each in articles]) for link in links))
    return [*rows, _row("given spans, `local`; plain Python", [text for text, _ in articles], *given)]


def _row(what: str, texts: list[str], ours: float, theirs: float) -> dict[str, object]:
    words = sum(len(text.split()) for text in texts)
    return {
        "what": what,
        "words/s": round(words / ours),
        "the peer's": round(words / theirs),
        "times as fast": theirs / ours,
    }


def _in_turns(*timers: Callable[[], float]) -> list[float]:
    """A shared machine's speed drifts."""
    return list(map(median, zip(*([timer() for timer in timers] for _ in range(_ROUNDS)), strict=True)))


def _seconds(work: Callable[[], object]) -> float:
    with threadpool_limits(1):
        work()  # warms it up
        started = time.process_time()
        work()
        return time.process_time() - started
