"""A preset is resolved here, once, into all that it decides. The stages and the phases never ask for its name."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.builds import Build
from mentionary.candidates.title_search import TITLE_INDEX
from mentionary.coherence.graph import DEFAULT_REACH, Reach
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.methods import Methods, PaperMethods
from mentionary.mention_models.default_model import SHARED_WEIGHTS, DefaultTrainer
from mentionary.mention_models.training_data import ModelTrainer
from mentionary.paper.learning_model import PaperTrainer
from mentionary.paper.parameters import PAPER_REACH
from mentionary.ranking.ranker import RANKER
from mentionary.settings import PresetName


class Preset(NamedTuple):
    """All that differs between the default way to build and link, and the papers' own."""

    methods: type[Methods]
    trainer: Callable[[Base], ModelTrainer]
    graph_reach: Reach
    is_pruned: bool  # to what held-out articles have shown to matter
    own_artefacts: tuple[Artefact[Any], ...]  # the stages make these only for a preset that lists them


_PRESETS: dict[PresetName, Preset] = {
    "default": Preset(Methods, DefaultTrainer, DEFAULT_REACH, True, (SHARED_WEIGHTS, TITLE_INDEX, RANKER)),
    "paper": Preset(PaperMethods, PaperTrainer, PAPER_REACH, False, ()),
}


def preset_of(build: Build) -> Preset:
    """Returns the preset that a build was made with."""
    return _PRESETS[build.recipe.preset]


def methods_in(build: Build) -> Methods:
    """Returns the methods of a build with no other segment, as its own stages link with them."""
    return preset_of(build).methods(KnowledgeBase(replace(build, caught_up=None)))
