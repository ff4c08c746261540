"""Each method of linking is a list of steps. To add a kind of evidence, write a step and add it to a list here."""

from collections.abc import Callable, Sequence

from mentionary.candidates.look_up_forms import BackOff, DropArticles, LookUp, ReadWhole
from mentionary.candidates.name_matching import MatchNames
from mentionary.candidates.shortlists import ByPassage
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.rule_table import Rules
from mentionary.linking.document_entities import KeepWanted, ListEntities
from mentionary.linking.explanations import Explain, ModelWords, ProfileWords, Witness
from mentionary.linking.links import MakeLinks
from mentionary.linking.rule_steps import ApplyPhraseRules, BlockAndPool, NameRules, SpotRuledPhrases
from mentionary.paper.aggregate_scoring import AggregateScores, ScoreByGraph
from mentionary.paper.gerbil import DropCommonVerbs, FallBackOnTitles
from mentionary.paper.learning_model import PaperKind, ShareOutPriors
from mentionary.paper.parameters import PAPER_SIZES
from mentionary.paper.pruning import Prune, ZeroPruned
from mentionary.records import Method
from mentionary.scoring.calibration import Calibrate, calibration_of
from mentionary.scoring.coherence.context_entities import FindContextEntities
from mentionary.scoring.coherence.network import DEFAULT_SIZES
from mentionary.scoring.coherence.parallel_senses import AgreeOnEndings
from mentionary.scoring.coherence.reranker import Rerank
from mentionary.scoring.coreference import ResolveCoreference
from mentionary.scoring.corrections import ApplyCorrections, ApplyOwnSentences, SpotOwnSentences
from mentionary.scoring.definitions import AddLongForms, FollowDefinitions, SpotDefinitions
from mentionary.scoring.final_scores import (
    AdaptScores,
    ChooseBest,
    InheritScores,
    TrustCatalogue,
    TrustCorrections,
    WeighBounds,
)
from mentionary.scoring.listed.catalogue_scores import CountPopularity, ScoreCatalogue
from mentionary.scoring.mention_models.model_format import LINEAR, PAPER
from mentionary.scoring.mention_models.model_scores import LinearKind, MentionModels, ModelKind
from mentionary.scoring.ordinary_words import DoubtOrdinaryWords
from mentionary.scoring.prior import CountArticles, CountLinks
from mentionary.scoring.ranker import Rank
from mentionary.scoring.rare_senses import AddRareSenses
from mentionary.scoring.short_forms import AddAntecedents, AddSurnames
from mentionary.spotting.catalogue_spotter import CatalogueSpotter
from mentionary.spotting.misspellings import MendMisspellings
from mentionary.spotting.prefixes import ReadPastPrefixes
from mentionary.spotting.spotter import FindMentions, FindOtherPhrases, MentionFinder, Spotter
from mentionary.spotting.symbol_names import FindSymbolNames, ScoreSymbolNames
from mentionary.spotting.truecasing.restore_case import RestoreCase
from mentionary.steps.reading import ReadText
from mentionary.steps.state import Step

MODEL_KINDS: dict[int, ModelKind] = {LINEAR: LinearKind(), PAPER: PaperKind()}


class Methods:
    """The default preset's methods, over one knowledge base."""

    network_sizes = DEFAULT_SIZES

    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb, self.models = kb, MentionModels(kb, MODEL_KINDS)
        self.spotter: MentionFinder = Spotter(kb)

    def steps(self, method: Method, adaptation: Sequence[float] | None = None) -> list[Step]:
        """Returns all the steps of a method, from a document's text to its links."""
        steps = [
            *self.choosing(method),
            Calibrate(self.kb.base, calibration_of(method)),
            InheritScores(),
            *([TrustCatalogue()] if self.kb.catalogue else []),
            WeighBounds(),
        ]
        if adaptation:
            steps.append(AdaptScores(adaptation))
        if self.kb.build.recipe.pruner != "none":
            steps.append(ZeroPruned())
        witnesses = self.witnesses() if method in ("local", "full") else []
        steps += [TrustCorrections(), Explain(self.kb, witnesses), *self._if_ruled(NameRules)]
        return [
            *steps,
            *self._if_recent(DoubtOrdinaryWords(self.kb)),
            MakeLinks(self.kb),
            ListEntities(),
            KeepWanted(self.kb),
        ]

    def choosing(self, method: Method) -> list[Step]:
        """Returns the steps of a method up to the choice of each span's best candidate."""
        scoring = {"prior": self.prior, "local": self.local, "graph": self.graph, "full": self.full}[method]
        return [
            ReadText(self.kb),
            *([ReadPastPrefixes(self.kb)] if self.kb.build.normaliser.prefixes else []),
            *self.finding(),
            *scoring(),
            ScoreSymbolNames(),
            *self._if_ruled(BlockAndPool),
            ChooseBest(),
        ]

    def finding(self) -> list[Step]:
        """Returns the steps that mend how the text is written, and find its mentions."""
        return [
            *self._if_recent(MendMisspellings(self.kb)),
            RestoreCase(self.kb),
            FindMentions(self.kb.analyzer, self.spotter),
            *self._if_recent(SpotDefinitions(self.kb)),
            *self.users_phrases(),
            FindSymbolNames(self.kb),
        ]

    def users_phrases(self) -> list[Step]:
        """Returns the steps that spot what a user's rules and examples say is a mention."""
        taught = [SpotOwnSentences(self.kb.overrides, self.spotter)] if self.kb.overrides.references else []
        return [*self._if_ruled(SpotRuledPhrases), *taught]

    def prior(self) -> list[Step]:
        """Returns the steps that take the most common sense."""
        return [ReadWhole(), *self.candidates(), CountLinks(), *self._if_listed(CountPopularity)]

    def local(self) -> list[Step]:
        """Returns the steps that go by each mention's own context."""
        return [
            *self.short_forms(),
            *self.look_up(),
            self.by_passage(*self.first_scores()),
            *self.coreference(),
        ]

    def graph(self) -> list[Step]:
        """Returns the steps that go by the prior and the link graph."""
        return [
            *self.short_forms(),
            BackOff(self.kb, searches_titles=False),  # only the ranker can tell how little a similar title is worth
            *self._if_recent(DropArticles(self.kb)),
            *self._if_listed(MatchNames),
            *self.candidates(),
            self.by_passage(CountArticles(), ScoreByGraph(self.kb, self.network_sizes)),
            *self.coreference(),
        ]

    def full(self) -> list[Step]:
        """Returns the steps that go by each mention's context, and then make the choices agree."""
        return [
            *self.short_forms(),
            *self.context_entities(),
            *self.look_up(),
            self.by_passage(*self.first_scores(), *self.coherence()),
            *self.coreference(),
        ]

    def short_forms(self) -> list[Step]:
        """Returns the steps that add the spans which coreference needs."""
        return [FindOtherPhrases(self.spotter), AddSurnames(), AddLongForms(), AddAntecedents(self.kb.words)]

    def context_entities(self) -> list[Step]:
        """Returns the steps that let the text's other mentions give evidence in `full`."""
        return [FindContextEntities(self.kb)]

    def look_up(self) -> list[Step]:
        """Returns the steps that find each span's candidates."""
        return [
            BackOff(self.kb, searches_titles=True),
            *self._if_recent(DropArticles(self.kb)),
            *self._if_listed(MatchNames),
            *self.candidates(),
        ]

    def candidates(self) -> list[Step]:
        """Returns the steps that ask the knowledge base, and settle what a user has decided for certain."""
        return [LookUp(self.kb), ApplyOwnSentences(), *self._if_ruled(ApplyPhraseRules)]

    def coreference(self) -> list[Step]:
        """Returns the steps that let short forms follow their long ones, as the catalogue and the rules leave those."""
        following = ResolveCoreference(self.kb), FollowDefinitions(self.kb)
        return [*self._if_listed(ScoreCatalogue), *self._if_ruled(BlockAndPool), *following]

    def first_scores(self) -> list[Step]:
        """Returns the steps that score a passage before `full` makes its choices agree."""
        return [self.models, AddRareSenses(), Rank(self.kb)]

    def coherence(self) -> list[Step]:
        """Returns the steps with which `full` makes a passage's choices agree."""
        return [Rerank(self.kb, self.network_sizes), *self._if_recent(AgreeOnEndings())]

    def by_passage(self, *scoring: Step) -> Step:
        """Returns the step that scores each passage by some steps, between its corrections and its pruners."""
        pruning = [] if self.kb.build.recipe.pruner == "none" else [Prune(self.models)]
        return ByPassage(self.kb.words, [ApplyCorrections(self.kb.base), *scoring, *pruning])

    def witnesses(self) -> list[Witness]:
        """Returns what can name the words behind a choice of `local` or `full`."""
        return [ModelWords(self.models), ProfileWords()]

    def _if_recent(self, step: Step) -> list[Step]:
        """A blank base lacks what such a step reads."""
        return [step] if not self.kb.build.is_blank else []

    def _if_ruled(self, step: Callable[[Rules], Step]) -> list[Step]:
        return [step(self.kb.rules)] if self.kb.rules else []

    def _if_listed(self, step: Callable[[KnowledgeBase, Catalogue], Step]) -> list[Step]:
        return [step(self.kb, self.kb.catalogue)] if self.kb.catalogue else []


class CatalogueMethods(Methods):
    """The methods of a catalogue alone: `prior` takes the most popular entity of a name, and `local` ranks them all."""

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.spotter = CatalogueSpotter(kb)

    def finding(self) -> list[Step]:
        return [FindMentions(self.kb.analyzer, self.spotter), *self.users_phrases()]

    def look_up(self) -> list[Step]:
        return [ReadWhole(), *self._if_listed(MatchNames), *self.candidates()]

    def first_scores(self) -> list[Step]:
        return [CountArticles()]

    def witnesses(self) -> list[Witness]:
        return [ProfileWords()]


class PaperMethods(Methods):
    """The paper preset's methods: `local` is the first paper, and `full` is the second."""

    network_sizes = PAPER_SIZES

    def local(self) -> list[Step]:
        scoring = self.by_passage(self.models, ShareOutPriors(), FallBackOnTitles())
        look_up = [ReadWhole(), *self._if_listed(MatchNames), *self.candidates()]
        return [*look_up, scoring, DropCommonVerbs(self.kb.analyzer), *self._if_listed(ScoreCatalogue)]

    def context_entities(self) -> list[Step]:
        return []

    def look_up(self) -> list[Step]:
        return [BackOff(self.kb, searches_titles=False), *self._if_listed(MatchNames), *self.candidates()]

    def first_scores(self) -> list[Step]:
        return [CountArticles()]

    def coherence(self) -> list[Step]:
        return [AggregateScores(self.kb, self.network_sizes)]

    def witnesses(self) -> list[Witness]:
        return [ModelWords(self.models)]
