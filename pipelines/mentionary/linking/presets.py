"""A preset is resolved here, once, into all that it decides. The stages and the steps never ask for its name."""

from collections.abc import Callable
from typing import Any, NamedTuple

from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.builds import Build
from mentionary.candidates.title_search import TITLE_INDEX
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.methods import CatalogueMethods, Methods, PaperMethods
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.parameters import PAPER_REACH
from mentionary.scoring.coherence.graph import DEFAULT_REACH, Reach
from mentionary.scoring.mention_models.default_model import SHARED_WEIGHTS, DefaultTrainer
from mentionary.scoring.mention_models.training_data import ModelTrainer
from mentionary.scoring.ranker import RANKER
from mentionary.settings import PresetName


class Preset(NamedTuple):
    """All that differs between the default way to build and link, and the papers' own."""

    methods: type[Methods]
    trainer: Callable[[Base], ModelTrainer]
    graph_reach: Reach
    own_artefacts: tuple[Artefact[Any], ...]  # the stages make these only for a preset that lists them


_PRESETS: dict[PresetName, Preset] = {
    "default": Preset(Methods, DefaultTrainer, DEFAULT_REACH, (SHARED_WEIGHTS, TITLE_INDEX, RANKER)),
    "paper": Preset(PaperMethods, PaperTrainer, PAPER_REACH, ()),
}
_OF_A_BLANK_BASE = Preset(CatalogueMethods, DefaultTrainer, DEFAULT_REACH, ())


def preset_of(build: Build) -> Preset:
    """Returns the preset that a build was made with."""
    return _OF_A_BLANK_BASE if build.is_blank else _PRESETS[build.recipe.preset]


def methods_in(build: Build) -> Methods:
    """Returns the methods of a build with no layers, as its own stages link with them."""
    return preset_of(build).methods(KnowledgeBase(build))
