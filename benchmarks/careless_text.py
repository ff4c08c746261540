"""Lower-cased gold texts beside the same as written; and how often mending a misspelling changes a link of the news."""

import gzip
import json
from unittest import mock

from benchmarks.sample import DATA, Rows, snapshot
from benchmarks.scoring import documents_of
from mentionary.coherence.kernels import ending_loops
from mentionary.core.options import Options
from mentionary.evaluation.judge import Judge
from mentionary.linking.snapshot import Snapshot
from mentionary.reading.misspellings import Speller
from mentionary.records import Document

_NATIONS = "England", "France", "Ireland", "Italy", "Scotland", "Wales"


def measure() -> Rows:
    release, rows = snapshot(), []
    for gold in "tweeki", "msnbc":
        (right, links), (right_if_lower, links_if_lower) = (_counts(release, gold, case) for case in (str, _lowered))
        rows += [(f"{gold}, lower-cased: recall", right_if_lower / right), (f"{gold}: links", links_if_lower / links)]
    with gzip.open(DATA / "news" / "bbc-2005.jsonl.gz", "rt") as lines:
        stories = [json.loads(line)["text"] for line in lines]
    rugby = [story for story in stories if "Six Nations" in story]
    mended, plain = (
        _links(release, stories),
        _links_without(release, stories, Speller, "mended", lambda _, table: table.as_written),
    )
    print("Added by mending:", sorted((mention, title) for *_, mention, title in mended - plain))
    rows += [("BBC stories", len(stories)), ("their links", len(mended)), ("added by mending", len(mended - plain))]
    unagreed = _links_without(release, rugby, ending_loops, "reweigh", lambda *_: None)
    for name, links in ("with", _links(release, rugby)), ("without", unagreed):
        titles = [title for *_, mention, title in links if mention in _NATIONS]
        rows.append(
            (f"nations as rugby teams, {name} endings", sum("rugby" in title for title in titles) / len(titles))
        )
    return [{"what": what, "result": float(result)} for what, result in rows]


def _lowered(text: str) -> str:
    return "".join(character.lower()[0] for character in text)


def _counts(release: Snapshot, gold: str, case) -> tuple[int, int]:
    entity_of, right, count = Judge(release.kb).entity_of, 0, 0
    for document in documents_of(gold):
        for link in release.link(Document(None, case(document.text)), Options("full", "all", release.threshold)):
            right += entity_of(link.title) in map(entity_of, document.titles.get((link.start, link.end), ()))
            count += 1
    return right, count


def _links(release: Snapshot, texts: list[str]) -> set[tuple[int, int, str, str]]:
    options = Options("full", "all", release.threshold)
    return {
        (number, link.start, link.mention, link.title)
        for number, text in enumerate(texts)
        for link in release.link(Document(None, text), options)
    }


def _links_without(release: Snapshot, texts: list[str], *replacement: object) -> set[tuple[int, int, str, str]]:
    with mock.patch.object(*replacement):
        return _links(release, texts)
