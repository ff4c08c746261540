"""Linking beside its peers, in CPU time on one thread; the median of five rounds, taken in turns."""

import gzip
import json
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from statistics import median

from tests.support.plain_linker import PlainLinker
from threadpoolctl import threadpool_limits

from benchmarks.peers import with_spacy
from benchmarks.sample import DATA, Rows, built, snapshot
from benchmarks.scoring import documents_of
from mentionary import Linker
from mentionary.candidates.look_up_forms import LookUp, ReadWhole
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.methods import Methods
from mentionary.records import Document
from mentionary.spotting.spotter import FindMentions
from mentionary.steps.options import Options
from mentionary.steps.reading import ReadText
from mentionary.steps.state import LinkingState

_STORIES, _ARTICLES, _ROUNDS = 200, 60, 5
_TIME_NER = """
import json, os, sys, time
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
import spacy
texts, nlp, seconds = json.load(sys.stdin), spacy.load("en_core_web_sm", enable=["ner"]), []
for _ in range(2):  # the first warms it up
    started = time.process_time()
    assert any([document.ents for document in nlp.pipe(texts, batch_size=16)])
    seconds.append(time.process_time() - started)
print(seconds[-1])
"""


def measure() -> Rows:
    linker, plain = Linker.open(built(), release=1), PlainLinker(snapshot().kb)
    with gzip.open(DATA / "news" / "bbc-2005.jsonl.gz") as file:
        stories = [json.loads(line)["text"] for line in islice(file, 0, 10 * _STORIES, 10)]
    articles = [(each.text, sorted(each.titles)) for each in documents_of("wiki-dev")[:_ARTICLES]]
    raw = _in_turns(
        partial(_seconds, lambda: list(linker.link_many(stories, method="full"))),
        partial(with_spacy, _TIME_NER, stories),
    )
    links = partial(linker.link, method="local"), _plain_steps(plain.kb), plain.probabilities
    whole, same_steps, plainly = _in_turns(
        *(partial(_seconds, lambda link=link: [link(*each) for each in articles]) for link in links)
    )
    texts = [text for text, _ in articles]
    return [
        _row("raw news, `full`; spaCy's NER", stories, *raw),
        _row("given spans, all of `local`; plain Python", texts, whole, plainly),
        _row("just the steps that plain Python has", texts, same_steps, plainly),
    ]


def _plain_steps(kb: KnowledgeBase) -> Callable[..., LinkingState]:
    methods = Methods(kb)
    finding = ReadText(kb), FindMentions(kb.analyzer, methods.spotter)
    steps = [*finding, ReadWhole(), LookUp(kb), methods.by_passage(*methods.first_scores())]
    return lambda text, spans: LinkingState(Document(None, text, spans), Options("local")).through(steps)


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
