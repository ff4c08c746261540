"""Scoring a release, or stored results, against a gold set."""

from collections import defaultdict, deque
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from mentionary.arrays import text_key, text_keys
from mentionary.artefacts.build import Build
from mentionary.artefacts.corpus import Corpus
from mentionary.artefacts.titles import follow
from mentionary.errors import MentionaryError
from mentionary.evaluation.formats import read_gold
from mentionary.evaluation.gold import Gold, Span, title_in
from mentionary.evaluation.metrics import Tally
from mentionary.linking.documents import checked, json_lines, naming
from mentionary.linking.labelled import labels_from
from mentionary.linking.pipeline import Options, link_document
from mentionary.linking.records import Link
from mentionary.linking.snapshot import Snapshot
from mentionary.storage import read_pack
from mentionary.text.analyzer import analyzer_for
from mentionary.wiki.site import Site

_ALL_CANDIDATES = 1 << 20

# By document id. Documents that share an id take their results in order.
Predictions = dict[str, deque[dict[Span, str]]]


class Judge:
    """Compares titles after a build's redirects. With no build, it follows English Wikipedia's title rules alone."""

    def __init__(self, build: Build | None) -> None:
        self._site = build.site if build else Site("", "en", "")
        self._titles = read_pack(Corpus(build.corpus).titles_path) if build else None
        self._entity_of = cache(self._resolve)
        self._mention_of = cache(analyzer_for(self._site.language).mention_text)

    def new_tally(self) -> Tally:
        return Tally(self._entity_of, self._mention_of)

    def score_release(self, path: Path, snapshot: Snapshot, options: Options, spots: bool) -> dict[str, Any]:
        gold = read_gold(path, self._site.language)
        own, prior, ceiling = (self.new_tally() for _ in range(3))
        for document in gold.documents:
            with naming(path):
                asked = checked(
                    document.id, document.text, None if spots else sorted({*document.titles, *document.unscored})
                )
            links = link_document(
                snapshot, asked, options._replace(top_k=options.top_k or _ALL_CANDIDATES, threshold=0)
            )
            own.add(document, _answers(links, options.threshold))
            ceiling.add(document, self._best_possible(links, document.titles))
            prior.add(
                document,
                _answers(link_document(snapshot, asked, options._replace(method="prior", top_k=0)), options.threshold),
            )
        beside = {"ceiling": ceiling.scores().accuracy, "prior": asdict(prior.scores())}
        return _report(path, gold, own) | beside

    def score_predictions(self, path: Path, predictions: Predictions) -> dict[str, Any]:
        gold, tally = read_gold(path, self._site.language), self.new_tally()
        if not any(predictions.get(str(document.id)) for document in gold.documents):
            raise MentionaryError(
                f"No prediction has the id of a document of {path}, such as {gold.documents[0].id!r}."
            )
        for document in gold.documents:
            if not (waiting := predictions.get(str(document.id))):
                gold.flaws["document without a prediction (counted as unanswered)"] += 1
            tally.add(document, waiting.popleft() if waiting else {})
        return _report(path, gold, tally)

    def _best_possible(self, links: tuple[Link, ...], titles: dict[Span, list[str]]) -> dict[Span, str]:
        return {
            (link.start, link.end): candidate.title
            for link in links
            for title in titles.get((link.start, link.end), ())
            for candidate in link.candidates or ()
            if self._entity_of(candidate.title) == self._entity_of(title)
        }

    def _resolve(self, given: str) -> int:
        named = (title_in(given) or ("", given))[1]
        title = self._site.article_title(named) or named
        return (int(follow(self._titles, text_keys([title]))[0][0]) if self._titles else 0) or text_key(title)


def read_predictions(path: Path, threshold: float) -> Predictions:
    """A result without an id has its place in the file as one, as a gold document has."""
    predictions: Predictions = defaultdict(deque)
    for number, (place, row) in enumerate(json_lines(path), 1):
        with naming(place):
            labels = labels_from(row)
        answers = {
            (label.start, label.end): label.title
            for label, link in zip(labels, row["links"], strict=True)
            if label.title and not (isinstance(link.get("score"), int | float) and link["score"] < threshold)
        }
        predictions[str(number if row.get("id") is None else row["id"])].append(answers)
    return predictions


def _answers(links: tuple[Link, ...], threshold: float) -> dict[Span, str]:
    return {(link.start, link.end): link.title for link in links if link.title and link.score >= threshold}


def _report(path: Path, gold: Gold, tally: Tally) -> dict[str, Any]:
    is_linked = [bool(titles) for document in gold.documents for titles in document.titles.values()]
    sizes = {"documents": len(gold.documents), "mentions": sum(is_linked), "nil_mentions": is_linked.count(False)}
    return {"gold": str(path), **sizes, **asdict(tally.scores()), "flaws": dict(gold.flaws)}
