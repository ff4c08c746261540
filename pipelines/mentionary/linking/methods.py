"""One document's spans, and what a method believes of each."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mentionary.arrays import Array
from mentionary.candidates.look_up_forms import Readings, Spans, given_spans, read_backing_off, read_whole
from mentionary.candidates.shortlists import Passage, passages
from mentionary.linking.snapshot import Snapshot
from mentionary.paper import parameters
from mentionary.paper.gerbil import add_pruned, drop_common_verbs
from mentionary.records import Document
from mentionary.scoring import calibration, coreference, short_forms
from mentionary.scoring.coherence import coherence_steps
from mentionary.scoring.coherence.mention_groups import Bystanders, bystanders_among, groups_of
from mentionary.spotting import spotter
from mentionary.steps.candidate_scores import Belief, add_wiki, local_chances, prior_belief, priors_of, taught_beliefs
from mentionary.steps.options import Options


class Job:
    """The spans are those asked for or spotted, then possible surnames, then names that only serve as antecedents."""

    def __init__(self, snapshot: Snapshot, document: Document, options: Options) -> None:
        self._snapshot, self._document, self._options = snapshot, document, options
        self.analysis = snapshot.analyzer.analyze(document.text)
        is_first_paper = options.method == "local" and snapshot.build.recipe.preset == "paper"
        self._is_second_paper = options.method == "full" and snapshot.build.design == parameters.PAPER
        self._is_plain = options.method == "prior" or is_first_paper
        self._bystanders: Bystanders | None = None
        self.spotted: spotter.Spotted | None = None
        self.spans, self.asked, self.wanted = self._find_spans()
        self.readings = self._read()
        self.known = snapshot.gather(self.readings.spans.phrases.mentions, self.readings.similar)
        self.beliefs = self._beliefs()
        if is_first_paper and snapshot.build.has_paper_fallbacks:
            drop_common_verbs(snapshot, self.spans, self.beliefs)
        self.choices = calibration.choose(self.beliefs)

    @cached_property
    def features(self) -> Array:
        """Of each choice, for calibration."""
        return calibration.features(self.known, self.spans, self.readings, self.choices)

    def passages(self) -> Iterator[Passage]:
        tokens = self.analysis.tokens
        return passages(self._snapshot, self.known, tokens.terms, tokens.gaps, self.readings)

    def text_of(self, spans: Spans, span: int) -> str:
        return self._document.text[self.analysis.starts[spans.starts[span]] : self.analysis.ends[spans.ends[span] - 1]]

    def _find_spans(self) -> tuple[Spans, int, int]:
        snapshot, document, wants_names = self._snapshot, self._document, self._options.spot == "names"
        if document.spans is None:
            spotted = spotter.spot(snapshot, self.analysis, wants_names)
            self.spotted = spotted.select(spotted.is_name) if wants_names else spotted
            spans = self.spotted.spans
        else:
            spans = given_spans(snapshot.analyzer, document.text, self.analysis, document.spans)
        asked = len(spans.starts)
        if self._is_plain:
            return spans, asked, asked
        if document.spans is None:
            around, spans = spotted.spans, spans.followed_by(short_forms.possible_surnames(self.analysis.tokens, spans))
            antecedents = short_forms.longer_names(snapshot, self.analysis, spans, spans.select(np.arange(asked)))
        else:
            around = spotter.known_phrases(snapshot, self.analysis.tokens)
            antecedents = short_forms.longer_names(snapshot, self.analysis, spans, around)
        if self._options.method == "full" and not self._is_second_paper and (wants_names or not self.spotted):
            self._bystanders = bystanders_among(snapshot, around, spans.followed_by(antecedents))
        return spans.followed_by(antecedents), asked, len(spans.starts)

    def _read(self) -> Readings:
        if self._is_plain:
            return read_whole(self.spans)
        # Only the ranker can tell how little a similar title is worth.
        snapshot, searches = self._snapshot, self._options.method != "graph"
        # A wiki too small for a learned spotter also knows too few given names to tell people by.
        may_be_people = bool(self.spotted) and snapshot.build.reads_raw_text and not snapshot.basis.spotter
        return read_backing_off(snapshot, self.analysis.tokens, self.spans, searches, may_be_people)

    def _beliefs(self) -> list[Belief]:
        snapshot, known, mentions = self._snapshot, self.known, self.spans.phrases.mentions.tolist()
        if self._options.method == "prior":
            priors = {mention: prior_belief(known, mention) for mention in set(mentions)}
            return [priors[mention] for mention in mentions]
        found: dict[int, Belief] = {}
        for passage in self.passages():
            beliefs = taught_beliefs(known, passage, self.readings)
            add_wiki(passage, self._chances(passage, beliefs), beliefs)
            if snapshot.build.recipe.pruner != "none":
                add_pruned(snapshot, known, passage, beliefs)
            found.update(zip(passage.rows.tolist(), beliefs, strict=True))
        beliefs = [found[span] for span in range(len(mentions))]
        if not self._is_plain:
            coreference.resolve(snapshot, known, self.analysis, self.spans, beliefs)
        return beliefs

    def _chances(self, passage: Passage, beliefs: list[Belief]) -> Array:
        snapshot, known, method = self._snapshot, self.known, self._options.method
        by_prior = method == "graph" or self._is_second_paper
        chances = priors_of(known, passage) if by_prior else local_chances(snapshot, known, passage, self.readings)
        if method == "local":
            return chances
        outcomes = []
        for group in groups_of(
            snapshot, known, passage, chances, self._bystanders, coherence_steps.taught_entities(known, beliefs)
        ):
            if by_prior:
                spelling = coherence_steps.spelling_of(
                    known, passage, group, lambda span: self.text_of(self.spans, span)
                )
                agreed = (
                    coherence_steps.graph_chances(group, spelling)
                    if method == "graph"
                    else coherence_steps.paper_chances(snapshot, group, spelling)
                )
            else:
                agreed = coherence_steps.full_chances(snapshot, group)
            outcomes.append((group, agreed))
            if self._options.explain:
                for use, supporters in coherence_steps.supporters(snapshot, group, agreed).items():
                    beliefs[use].supporters = supporters
        return coherence_steps.revised(passage, chances, outcomes)
