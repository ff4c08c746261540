"""The artefacts of a build. Opening, export, verify and repair all follow from that list."""

from pathlib import Path
from typing import Any

from mentionary.artefacts.artefact import Artefact
from mentionary.artefacts.basis import HELD_OUT_RULE, WORD_WEIGHTS
from mentionary.artefacts.builds import Build
from mentionary.coherence.graph import GRAPH
from mentionary.coherence.network_weights import NETWORK
from mentionary.coherence.reranker import RERANKER
from mentionary.core.options import methods_of
from mentionary.corpus.titles import TITLES
from mentionary.deciding.calibration import calibration_of
from mentionary.entity_types.type_model import TYPE_MODEL
from mentionary.kb.aliases import ALIASES
from mentionary.kb.entities import ENTITIES
from mentionary.kb.entity_facts import ENTITY_FACTS
from mentionary.kb.entity_search import SEARCH_INDEX
from mentionary.kb.lexicon import LINK_PROBABILITIES, REACH
from mentionary.kb.vectors import ENTITY_VECTORS, WORD_VECTORS
from mentionary.linking.presets import preset_of
from mentionary.mention_models.shards import model_shard
from mentionary.ranking.corpus_prior import CORPUS_PRIOR
from mentionary.reading.case_model import CASE_MODEL
from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.storage.files import damaged
from mentionary.storage.object_store import exists

_OF_EVERY_BUILD: tuple[Artefact[Any], ...] = (
    TITLES, WORD_WEIGHTS, ALIASES, ENTITIES, HELD_OUT_RULE, REACH, LINK_PROBABILITIES, WORD_STATISTICS, SPOTTER_MODEL,
    ENTITY_FACTS, TYPE_MODEL, SEARCH_INDEX, CASE_MODEL,
)  # fmt: skip
_OF_THE_DOCUMENT_MODEL: tuple[Artefact[Any], ...] = (
    GRAPH, WORD_VECTORS, ENTITY_VECTORS, CORPUS_PRIOR, NETWORK, RERANKER,
)  # fmt: skip


def artefacts_of(build: Build) -> list[Artefact[Any]]:
    """Returns all the artefacts that linking with a build may read."""
    if build.is_blank:
        return []
    return [
        *_OF_EVERY_BUILD,
        *preset_of(build).own_artefacts,
        *map(model_shard, range(build.model_shards)),
        *(_OF_THE_DOCUMENT_MODEL if build.inputs else ()),
        *map(calibration_of, methods_of(build)),
    ]


def linking_files(build: Build) -> list[Path]:
    """Returns the file of each artefact of a build."""
    return [artefact.path(build) for artefact in artefacts_of(build)]


def basis_files(build: Build) -> dict[Path, str]:
    """Returns the files of a build's basis, each with the stage that makes it for a basis that lacks it."""
    stages = {artefact.path(build): artefact.stage for artefact in artefacts_of(build)}
    return {path: stage for path, stage in stages.items() if path.parent == build.basis}


def expect_files(build: Build) -> None:
    """Raises `Damaged` unless all that linking with a build reads is there."""
    build.expect_readable()
    for path in (*linking_files(build), *(build.caught_up.paths(build.home) if build.caught_up else ())):
        if not exists(path):
            raise damaged(path, "no such file")
