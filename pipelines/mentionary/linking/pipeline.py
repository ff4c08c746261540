"""One document through a snapshot: spans, beliefs, coreference, links."""

from heapq import nlargest
from typing import NamedTuple, get_args

import numpy as np

from mentionary.arrays import Array
from mentionary.artefacts.build import Build
from mentionary.coherence import design
from mentionary.errors import MentionaryError
from mentionary.linking import agreement, coreference, spotter
from mentionary.linking.beliefs import Belief, Chances, add_wiki, local_chances, prior_belief, priors_of, taught_beliefs
from mentionary.linking.candidates import Passage, passages
from mentionary.linking.documents import is_offset
from mentionary.linking.explain import Explainer
from mentionary.linking.gathering import Bystanders, bystanders_among, groups_of
from mentionary.linking.records import Candidate, Document, Explanation, Link, Method, Spot
from mentionary.linking.snapshot import Snapshot
from mentionary.linking.spans import Spans, given_spans, read_backing_off, read_whole
from mentionary.tables import string_at

METHODS: tuple[Method, ...] = get_args(Method)


class Options(NamedTuple):
    method: Method
    spot: Spot
    threshold: float
    top_k: int
    explain: bool


def methods_of(build: Build) -> tuple[Method, ...]:
    """The last is the best."""
    return METHODS if build.inputs else ("prior", "local")


def checked_options(
    methods: tuple[Method, ...], method: Method | None, spot: Spot, threshold: float, top_k: int, explain: bool
) -> Options:
    if method is not None and method not in methods:
        cure = ", or build with --until train-global" if method in METHODS else ""
        raise MentionaryError(f"This release has no method {method!r}. Use {' or '.join(methods)}{cure}.")
    if spot not in get_args(Spot):
        raise MentionaryError(f"There is no way to spot {spot!r}. Use {' or '.join(get_args(Spot))}.")
    if not 0 <= threshold <= 1:
        raise MentionaryError(f"The threshold is a probability from 0 to 1, not {threshold}.")
    if not is_offset(top_k) or top_k < 0:
        raise MentionaryError(f"top-k is the number of candidates to list, 0 or more, not {top_k!r}.")
    return Options(method or methods[-1], spot, threshold, top_k, explain)


def link_document(snapshot: Snapshot, document: Document, options: Options) -> tuple[Link, ...]:
    return _Job(snapshot, document, options).links()


class _Job:
    """The spans are those asked for or spotted, then possible surnames, then names that only serve as antecedents."""

    def __init__(self, snapshot: Snapshot, document: Document, options: Options) -> None:
        self._snapshot, self._document, self._options = snapshot, document, options
        self._analysis = snapshot.analyzer.analyze(document.text)
        self._tokens, self._terms = self._analysis.tokens, self._analysis.tokens.terms
        is_first_paper = options.method == "local" and snapshot.build.recipe.preset == "paper"
        self._is_second_paper = options.method == "full" and snapshot.build.design == design.PAPER
        self._is_plain = options.method == "prior" or is_first_paper
        self._bystanders: Bystanders | None = None
        self._spans, self._asked, self._wanted = self._find_spans()
        self._readings = (
            read_whole(self._spans)
            if self._is_plain
            # Only the ranker can tell how little a similar title is worth.
            else read_backing_off(snapshot, self._tokens, self._spans, searches=options.method != "graph")
        )
        self._known = snapshot.gather(self._readings.spans.phrases.mentions, self._readings.similar)
        self._described: dict[int, tuple[str, int | None, str | None, str]] = {}

    def links(self) -> tuple[Link, ...]:
        beliefs = self._beliefs()
        explanations = self._explanations(beliefs) if self._options.explain else {}
        if self._document.spans is not None:
            return tuple(
                self._link(*offsets, beliefs[span].chances(), explanations.get(span))
                for span, offsets in enumerate(self._document.spans)
            )
        starts = self._analysis.starts[self._spans.starts[: self._wanted]].tolist()
        ends = self._analysis.ends[self._spans.ends[: self._wanted] - 1].tolist()
        links = (
            self._link(starts[span], ends[span], beliefs[span].chances(), explanations.get(span))
            for span in sorted(range(self._wanted), key=starts.__getitem__)
            if span < self._asked or self._is_surname(beliefs[span])
        )
        return tuple(link for link in links if link.title is not None)

    def _find_spans(self) -> tuple[Spans, int, int]:
        snapshot, document = self._snapshot, self._document
        if document.spans is None:
            spans = spotted = spotter.spot(snapshot, self._analysis, self._options.spot)
        else:
            spans = given_spans(snapshot.analyzer, document.text, self._analysis, document.spans)
        asked = len(spans.starts)
        if self._is_plain:
            return spans, asked, asked
        if document.spans is None:
            spans = spans.followed_by(spotter.possible_surnames(self._tokens, spotted))
        else:
            spotted = spotter.spot(snapshot, self._analysis, "all")
        antecedents = spotter.longer_names(snapshot, self._analysis, spans, spotted)
        if (
            self._options.method == "full"
            and not self._is_second_paper
            and (document.spans is not None or self._options.spot != "all")
        ):
            everything = spotted if document.spans is not None else spotter.spot(snapshot, self._analysis, "all")
            self._bystanders = bystanders_among(snapshot, everything, spans.followed_by(antecedents))
        return spans.followed_by(antecedents), asked, len(spans.starts)

    def _beliefs(self) -> list[Belief]:
        snapshot, known, mentions = self._snapshot, self._known, self._spans.phrases.mentions.tolist()
        if self._options.method == "prior":
            priors = {mention: prior_belief(known, mention) for mention in set(mentions)}
            return [priors[mention] for mention in mentions]
        found: dict[int, Belief] = {}
        for passage in passages(snapshot, known, self._terms, self._tokens.gaps, self._readings):
            beliefs = taught_beliefs(known, passage, self._readings)
            add_wiki(passage, self._chances(passage, beliefs), beliefs)
            found.update(zip(passage.rows.tolist(), beliefs, strict=True))
        beliefs = [found[span] for span in range(len(mentions))]
        if not self._is_plain:
            coreference.resolve(snapshot, known, self._analysis, self._spans, beliefs)
        return beliefs

    def _chances(self, passage: Passage, beliefs: list[Belief]) -> Array:
        snapshot, known, method = self._snapshot, self._known, self._options.method
        by_prior = method == "graph" or self._is_second_paper
        chances = priors_of(known, passage) if by_prior else local_chances(snapshot, known, passage, self._readings)
        if method == "local":
            return chances
        outcomes = []
        for group in groups_of(
            snapshot, known, passage, chances, self._bystanders, agreement.taught_entities(known, beliefs)
        ):
            if by_prior:
                spelling = agreement.spelling_of(known, passage, group, lambda span: self._text_of(self._spans, span))
                agreed = (
                    agreement.graph_chances(group, spelling)
                    if method == "graph"
                    else agreement.paper_chances(snapshot, group, spelling)
                )
            else:
                agreed = agreement.full_chances(snapshot, group)
            outcomes.append((group, agreed))
            if self._options.explain:
                for use, supporters in agreement.supporters(snapshot, group, agreed).items():
                    beliefs[use].supporters = supporters
        return agreement.revised(passage, chances, outcomes)

    def _is_surname(self, belief: Belief) -> bool:
        if belief.antecedent is None or not (chances := belief.chances()):
            return False
        return bool(self._known.entities["is_person"][max(chances, key=chances.__getitem__)])

    def _explanations(self, beliefs: list[Belief]) -> dict[int, Explanation]:
        explanations, spans, read = {}, self._spans, self._readings.spans
        is_cut = (read.starts != spans.starts) | (read.ends != spans.ends)
        for passage in passages(self._snapshot, self._known, self._terms, self._tokens.gaps, self._readings):
            explainer = Explainer(self._snapshot, self._known, self._analysis, passage)
            for use in np.flatnonzero(passage.rows < self._wanted).tolist():
                span = int(passage.rows[use])
                if (antecedent := beliefs[span].antecedent) is not None:
                    via: str | None = self._text_of(spans, antecedent)
                else:
                    via = self._text_of(read, span) if is_cut[span] else None
                explanations[span] = explainer.explain(
                    use, beliefs[span], via, self._options.method in ("local", "full")
                )
        return explanations

    def _text_of(self, spans: Spans, span: int) -> str:
        return self._document.text[
            self._analysis.starts[spans.starts[span]] : self._analysis.ends[spans.ends[span] - 1]
        ]

    def _link(self, start: int, end: int, chances: Chances, explanation: Explanation | None) -> Link:
        mention, top_k = self._document.text[start:end], self._options.top_k
        ranked = nlargest(max(1, top_k), chances, key=chances.__getitem__)
        candidates = tuple(Candidate(*self._describe(row), round(chances[row], 4)) for row in ranked) if top_k else None
        if not ranked or (score := round(chances[ranked[0]], 4)) < self._options.threshold:
            return Link(start, end, mention, candidates=candidates, explanation=explanation)
        return Link(start, end, mention, *self._describe(ranked[0]), score, candidates, explanation)

    def _describe(self, row: int) -> tuple[str, int | None, str | None, str]:
        if row not in self._described:
            entities = self._known.entities
            title, page_id, qid = string_at(entities, "title", row), int(entities["page_id"][row]), entities["qid"][row]
            self._described[row] = (
                title,
                page_id or None,
                f"Q{qid}" if qid else None,
                self._snapshot.build.site.url(title),
            )
        return self._described[row]
