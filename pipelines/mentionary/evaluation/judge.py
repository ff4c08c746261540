"""Scoring a release, or stored results, against a gold set."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

from mentionary.arrays import text_key
from mentionary.core.options import Options
from mentionary.errors import MentionaryError
from mentionary.evaluation.gold import Gold, GoldDocument, Span, entity_name, title_in
from mentionary.evaluation.gold_formats import read_gold
from mentionary.evaluation.outcomes import Guess, Outcomes
from mentionary.io.documents import checked, naming, whole
from mentionary.io.labelled import labels_from
from mentionary.io.table_files import cell_list, table_rows
from mentionary.io.tabular.columns import Columns
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Candidate, Link
from mentionary.sources.wikipedia.site import Site
from mentionary.text.analyzer import analyzer_for

_ALL_CANDIDATES = 1 << 20

Guesses = dict[Span, Guess]
# By document id. Documents that share an id take their results in order.
Predictions = dict[str, deque[Guesses]]


class Scored(NamedTuple):
    """The report on one gold set, with the outcomes behind it."""

    report: dict[str, Any]
    outcomes: Outcomes
    missing: Counter[str]  # as `Gold.missing`


class Judge:
    """A judge compares titles after a wiki's redirects. With no wiki, it follows English Wikipedia's title rules."""

    def __init__(self, kb: KnowledgeBase | None, encoding: str | None = None) -> None:
        self._encoding = encoding
        self._kb, self._site = kb, kb.build.site if kb else Site("", "en", "")
        self.entity_of = cache(self._resolve)
        self._mention_of = cache((kb.analyzer if kb else analyzer_for("en")).mention_text)

    def read(self, path: Path) -> Gold:
        """Returns a gold set, with a note of each title that the wiki does not have."""
        gold = read_gold(path, self._site.language, self._encoding)
        if self._kb is None:
            return gold
        for document in gold.documents:
            for span, titles in document.titles.items():
                if titles and not any(self._kb.has_entity(self.entity_of(title)) for title in titles):
                    gold.missing[titles[0]] += 1
                    gold.note(
                        "id that the catalogue does not have"
                        if titles[0][0] == "{"
                        else "title that the wiki does not have",
                        document.id,
                        span,
                    )
        return gold

    def score_release(self, path: Path, snapshot: Snapshot, options: Options, spots: bool) -> Scored:
        """Links a gold set's texts, on its spans or else spotting, and returns the report."""
        gold = self.read(path)
        with naming(path):
            guesses = self.guesses(gold, snapshot, options._replace(top_k=_ALL_CANDIDATES), spots, options.top_k)
            plainly = options._replace(method="prior", top_k=0)
            by_prior = guesses if options.method == "prior" else self.guesses(gold, snapshot, plainly, spots)
        report, outcomes, missing = self._score(
            path, gold, guesses, options.threshold, not spots or options.spot == "names"
        )
        within_reach = sum(guess.is_within_reach for each in guesses for guess in each.values())
        prior = self.outcomes(gold, by_prior, options.threshold).headline(self._mention_of)
        return Scored(
            report | {"ceiling": within_reach / max(1, report["mentions"]), "prior": prior}, outcomes, missing
        )

    def guesses(self, gold: Gold, snapshot: Snapshot, options: Options, spots: bool, top_k: int = 0) -> list[Guesses]:
        """Returns a release's best guess for each span of each document."""
        asked = [
            checked(each.id, each.text, None if spots else sorted({*each.titles, *each.unscored}))
            for each in gold.documents
        ]
        # The type of a name under the threshold is not that of its best candidate.
        typed = snapshot.link_each(compress(asked, (each.types for each in gold.documents)), options)
        return [
            self._guess(document, links, next(typed) if document.types else (), top_k)
            for document, links in zip(
                gold.documents, snapshot.link_each(asked, options._replace(threshold=0)), strict=True
            )
        ]

    def outcomes(self, gold: Gold, guesses: list[Guesses], threshold: float = 0, shows_nil: bool = True) -> Outcomes:
        """Returns what became of each mention and each guess."""
        outcomes = Outcomes(self.entity_of, threshold, shows_nil)
        for document, each in zip(gold.documents, guesses, strict=True):
            outcomes.add(document, each)
        return outcomes

    def score_predictions(self, path: Path, predictions: Predictions, threshold: float) -> Scored:
        """Returns the report on stored results."""
        gold, guesses = self.read(path), []
        if not any(predictions.get(str(document.id)) for document in gold.documents):
            raise MentionaryError(
                f"No prediction has the id of a document of {path}, such as {gold.documents[0].id!r}."
            )
        for document in gold.documents:
            if not (waiting := predictions.get(str(document.id))):
                gold.note("document without a prediction (counted as unanswered)", document.id)
            guesses.append(waiting.popleft() if waiting else {})
        return self._score(path, gold, guesses, threshold, shows_nil=True)

    def _guess(self, document: GoldDocument, links: Sequence[Link], typed: Sequence[Link], top_k: int) -> Guesses:
        guesses, types = {}, {(link.start, link.end): link.type for link in typed}
        for link in links:
            span, names = (link.start, link.end), map(self._name_of, link.candidates or ())
            right = set(map(self.entity_of, document.titles.get(span, ())))
            rank = next(
                (rank for rank, name in enumerate(names if right else (), 1) if self.entity_of(name) in right), 0
            )
            guesses[span] = Guess(
                self._name_of(link), link.score, rank > 0, types.get(span), 0 < rank <= (top_k or rank)
            )
        return guesses

    def _score(self, path: Path, gold: Gold, guesses: list[Guesses], threshold: float, shows_nil: bool) -> Scored:
        outcomes = self.outcomes(gold, guesses, threshold, shows_nil)
        is_linked = [bool(titles) for document in gold.documents for titles in document.titles.values()]
        sizes = {"documents": len(gold.documents), "mentions": sum(is_linked), "nil_mentions": is_linked.count(False)}
        figures = outcomes.headline(self._mention_of) | outcomes.figures()
        report = {"gold": str(path), **sizes, **figures, "flaws": dict(gold.flaws), "flaw_places": gold.places}
        return Scored(report, outcomes, gold.missing)

    def _name_of(self, found: Link | Candidate) -> str | None:
        return entity_name(
            found.title, found.catalogue_id and (self._kb.name_for(found) if self._kb else found.catalogue_id)
        )

    def _resolve(self, given: str) -> int:
        if given.startswith("{") and given.endswith("}"):
            if not (self._kb and (listed := self._kb.catalogue)) or (row := listed.row_given(given[1:-1])) < 0:
                return text_key(given)
            return self._kb.merged_key(listed.entities.keys.item(row))
        named = (title_in(given) or ("", given))[1]
        title = self._site.article_title(named) or named
        return self._kb.merged_key(self._kb.entity_key(title)) if self._kb else text_key(title)


def read_predictions(path: Path) -> Predictions:
    """Returns a file's results. One without an id has its place in the file as one, as a gold document has."""
    predictions: Predictions = defaultdict(deque)
    for number, (place, row) in enumerate(table_rows(path, Columns(["links"], ["id"])), 1):
        with naming(place):
            labels = labels_from(row)
        guesses = {
            (label.start, label.end): Guess(
                entity_name(label.title, label.catalogue_id), _finite(link.get("score")), type=label.type
            )
            for label, link in zip(labels, cell_list(row, "links"), strict=True)
        }
        predictions[str(number if row.get("id") is None else whole(row["id"]))].append(guesses)
    return predictions


def _finite(score: Any) -> float | None:
    return float(score) if isinstance(score, int | float) and abs(score) < 1e300 else None
