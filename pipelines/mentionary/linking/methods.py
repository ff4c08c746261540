"""A method is the seven phases, with its own look-up and scorers. A new kind of evidence is a scorer in a list here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mentionary.candidates.look_up_forms import BackOff, whole_forms
from mentionary.coherence.network_weights import DEFAULT_SIZES
from mentionary.coherence.parallel_senses import agree_on_endings
from mentionary.coherence.reranker import Reranker
from mentionary.core.batch import Batch, LookUpForms
from mentionary.core.passages import Scorer
from mentionary.core.phase import Phase, PhaseTotals, Pipeline
from mentionary.deciding.calibration import calibration_of
from mentionary.deciding.claims import CorrectionModels, CountedExamples
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.mention_models.model_format import LINEAR, PAPER
from mentionary.mention_models.model_scores import LinearKind, MentionModels, ModelKind
from mentionary.paper.aggregate_scoring import AggregateScores, ScoreByGraph
from mentionary.paper.gerbil import DropCommonVerbs, fall_back_on_titles
from mentionary.paper.learning_model import PaperKind, share_out_priors
from mentionary.paper.parameters import PAPER_SIZES
from mentionary.paper.pruning import Prune
from mentionary.phases.decide import Decide
from mentionary.phases.detect import Detect
from mentionary.phases.emit import Emit
from mentionary.phases.explanations import Explainer
from mentionary.phases.read import Read
from mentionary.phases.resolve import Resolve
from mentionary.phases.retrieve import Retrieve
from mentionary.phases.score import Score
from mentionary.ranking.corpus_prior import FavourCorpusEntities
from mentionary.ranking.name_ranker import NameRanker
from mentionary.ranking.prior import CountPopularity, count_articles, count_links
from mentionary.ranking.ranker import Ranker
from mentionary.ranking.rare_senses import add_rare_senses
from mentionary.records import Method

MODEL_KINDS: dict[int, ModelKind] = {LINEAR: LinearKind(), PAPER: PaperKind()}


class MethodParts(NamedTuple):
    """All that tells one method from another."""

    forms: Callable[[Batch], LookUpForms]
    scorers: Sequence[Scorer]  # of the wiki's candidates
    explainer: Explainer
    reads_context: bool = True  # if not, examples count as links, and a catalogue's names must be exact
    has_coreference: bool = True
    has_evidence: bool = False  # from the phrases that nobody asked about


class Methods:
    """The default preset's methods, over one knowledge base."""

    network_sizes = DEFAULT_SIZES

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb, self.models, self._read = kb, MentionModels(kb, MODEL_KINDS), Read(kb)

    def pipeline(
        self, method: Method, adaptation: Sequence[float] | None = None, totals: PhaseTotals | None = None
    ) -> Pipeline:
        """Returns all the phases of a method, from documents to their links."""
        parts = self.parts(method)
        last = Decide(self.kb, calibration_of(method), adaptation), Emit(self.kb, parts.explainer)
        return Pipeline([*self._until_resolved(parts), *last], totals)

    def uncalibrated(self, method: Method) -> Pipeline:
        """Returns the phases that choose each mention's entity, for a build that has yet to be calibrated."""
        return Pipeline([*self._until_resolved(self.parts(method)), Decide(self.kb, None)])

    def retrieving(self, parts: MethodParts) -> Pipeline:
        """Returns the phases that find the mentions and their candidates, for training what scores those."""
        detect = Detect(self.kb, parts.has_coreference, parts.has_evidence)
        return Pipeline([self._read, detect, Retrieve(self.kb, parts.forms, parts.reads_context)])

    def parts(self, method: Method) -> MethodParts:
        """Returns what a method is made of."""
        return {"prior": self._prior, "local": self._local, "graph": self._graph, "full": self._full}[method]()

    def first_scorers(self) -> list[Scorer]:
        """Returns what scores the wiki's candidates before `full` makes the choices agree."""
        return [self.models, add_rare_senses, Ranker(self.kb)]

    def _prior(self) -> MethodParts:
        return MethodParts(whole_forms, [count_links], Explainer(self.kb, reads_examples=False), False, False)

    def _local(self) -> MethodParts:
        forms = BackOff(self.kb, searches_titles=True) if self.kb.has_wiki else whole_forms
        return MethodParts(forms, self.first_scorers(), Explainer(self.kb, self.models, reads_profiles=True))

    def _graph(self) -> MethodParts:
        """Only the ranker can tell how little a similar title is worth."""
        scorers = count_articles, ScoreByGraph(self.kb, self.network_sizes)
        return MethodParts(BackOff(self.kb, searches_titles=False), scorers, Explainer(self.kb))

    def _full(self) -> MethodParts:
        # The corpus comes last, so that a passage agrees on its own evidence.
        reranker, by_corpus = Reranker(self.kb, self.network_sizes), FavourCorpusEntities(self.kb.base)
        revising: list[Scorer] = [reranker, agree_on_endings, by_corpus]
        return self._local()._replace(scorers=[*self.first_scorers(), *revising], has_evidence=True)

    def _until_resolved(self, parts: MethodParts) -> list[Phase]:
        kb, scorers = self.kb, list(parts.scorers)
        if kb.overrides.references:  # first, since the other mentions take a user's answer as evidence
            scorers.insert(0, CorrectionModels(kb) if parts.reads_context else CountedExamples(kb))
        if kb.build.recipe.pruner != "none" and parts.reads_context:
            scorers.append(Prune(self.models))
        if kb.name_index:
            scorers.append(NameRanker(kb) if parts.reads_context else CountPopularity(kb, kb.name_index))
        return [*self.retrieving(parts).phases, Score(kb, scorers), Resolve(kb, parts.has_coreference)]


class PaperMethods(Methods):
    """The paper preset's methods: `local` is the first paper, and `full` is the second."""

    network_sizes = PAPER_SIZES

    def first_scorers(self) -> list[Scorer]:
        return [count_articles]

    def _local(self) -> MethodParts:
        scorers = self.models, share_out_priors, fall_back_on_titles, DropCommonVerbs(self.kb.analyzer)
        return MethodParts(whole_forms, scorers, Explainer(self.kb, self.models), has_coreference=False)

    def _full(self) -> MethodParts:
        scorers = count_articles, AggregateScores(self.kb, self.network_sizes)
        return MethodParts(BackOff(self.kb, searches_titles=False), scorers, Explainer(self.kb, self.models))
