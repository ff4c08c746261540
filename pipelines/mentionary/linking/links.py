"""From a document's beliefs to its links, with their scores, candidates and explanations."""

from heapq import nlargest

import numpy as np

from mentionary.arrays import Array
from mentionary.learning.mlp import sigmoid
from mentionary.linking.explanations import Explainer
from mentionary.linking.methods import Job
from mentionary.linking.snapshot import Snapshot
from mentionary.records import Candidate, Document, Explanation, Link
from mentionary.scoring import calibration
from mentionary.steps.candidate_scores import NIL
from mentionary.steps.options import Options
from mentionary.tables import string_at

# A phrase that editors seldom link is a mention only if the linker is sure of it.
_MIN_CHANCE_OF_BOTH = 0.05


def link_document(snapshot: Snapshot, document: Document, options: Options) -> tuple[Link, ...]:
    return _Linking(snapshot, document, options).links()


class _Linking:
    def __init__(self, snapshot: Snapshot, document: Document, options: Options) -> None:
        self._snapshot, self._document, self._options = snapshot, document, options
        self._job = Job(snapshot, document, options)
        self._scores = self._calibrated()
        self._rounded = self._scores.round(4).tolist()
        self._explanations = self._explain() if options.explain else {}
        self._described: dict[int, tuple[str, int | None, str | None, str]] = {}

    def links(self) -> tuple[Link, ...]:
        job = self._job
        if job.spotted is None:
            return tuple(self._link(span, *offsets) for span, offsets in enumerate(self._document.spans or ()))
        wanted, wants_names = job.wanted, self._options.spot == "names"
        starts, ends = job.analysis.starts[job.spans.starts[:wanted]], job.analysis.ends[job.spans.ends[:wanted] - 1]
        chances = job.spotted.chances
        is_spotted = job.spotted.is_name | (chances == 1) | (chances * self._scores[: job.asked] >= _MIN_CHANCE_OF_BOTH)
        spans = np.flatnonzero(np.append(is_spotted, list(map(self._is_surname, range(job.asked, wanted)))))
        spans = spans[np.argsort(starts[spans])]
        links = map(self._link, spans.tolist(), starts[spans].tolist(), ends[spans].tolist())
        return tuple(link for link in links if link.title is not None or wants_names)

    def _calibrated(self) -> Array:
        """Held-out articles say nothing of short forms, which follow their long ones, nor of what a user has taught."""
        job, method = self._job, self._options.method
        rows, chances, calibrator = job.choices.rows.tolist(), job.choices.chances, self._snapshot.calibrator(method)
        scores = sigmoid(calibrator.logits(job.features)) if calibrator else chances.copy()
        is_taught, is_pruned = np.zeros((2, len(rows)), bool)
        for span, belief in enumerate(job.beliefs):
            source = span
            while (longer := job.beliefs[source].antecedent) is not None and rows[longer] == rows[span]:
                source = longer
            if source != span:
                scores[span] = scores[source] * min(1, chances[span] / max(chances[source], 1e-9))
            elif belief.pruned:
                is_pruned[span] = rows[span] in belief.pruned
            if job.known.overrides:
                lessons = (job.beliefs[each].taught or {} for each in (span, source))
                is_taught[span] = any(taught.get(rows[span], 0) > 0.5 * chances[span] for taught in lessons)
        if job.spotted:
            scores[: job.asked] *= job.spotted.shares
        if adjustment := self._snapshot.adjustments.get(method):
            scores = calibration.adjusted(scores, adjustment)
        return np.where(is_taught, chances, scores * ~is_pruned)

    def _is_surname(self, span: int) -> bool:
        row = self._job.choices.rows[span]
        is_coreferent = self._job.beliefs[span].antecedent is not None and row != NIL
        return is_coreferent and bool(self._job.known.entities["is_person"][row])

    def _explain(self) -> dict[int, Explanation]:
        job, explanations = self._job, {}
        spans, read, reads_words = job.spans, job.readings.spans, self._options.method in ("local", "full")
        is_cut = (read.starts != spans.starts) | (read.ends != spans.ends)
        for passage in job.passages():
            explainer = Explainer(self._snapshot, job.known, job.analysis, passage)
            for use in np.flatnonzero(passage.rows < job.wanted).tolist():
                span = int(passage.rows[use])
                if (antecedent := job.beliefs[span].antecedent) is not None:
                    via: str | None = job.text_of(spans, antecedent)
                else:
                    via = job.text_of(read, span) if is_cut[span] else None
                explanations[span] = explainer.explain(use, job.beliefs[span], via, reads_words)
        return explanations

    def _link(self, span: int, start: int, end: int) -> Link:
        mention, row, score = self._document.text[start:end], int(self._job.choices.rows[span]), self._rounded[span]
        candidates, explanation = self._candidates(span) if self._options.top_k else None, self._explanations.get(span)
        if row == NIL or score < self._options.threshold:
            return Link(start, end, mention, candidates=candidates, explanation=explanation)
        return Link(start, end, mention, *self._describe(row), score, candidates, explanation)

    def _candidates(self, span: int) -> tuple[Candidate, ...]:
        """The others keep their order and proportions, below the best one's score and within what it leaves."""
        chances, best, score = self._job.beliefs[span].chances(), self._job.choices.chances[span], self._scores[span]
        scale = float(min(score / max(best, 1e-9), (1 - score) / max(1 - best, 1e-9)))
        return tuple(
            Candidate(*self._describe(row), round(chances[row] * scale, 4) if rank else self._rounded[span])
            for rank, row in enumerate(nlargest(self._options.top_k, chances, key=chances.__getitem__))
        )

    def _describe(self, row: int) -> tuple[str, int | None, str | None, str]:
        if row not in self._described:
            entities, site = self._job.known.entities, self._snapshot.build.site
            title, page_id, qid = string_at(entities, "title", row), int(entities["page_id"][row]), entities["qid"][row]
            self._described[row] = title, page_id or None, f"Q{qid}" if qid else None, site.url(title)
        return self._described[row]
