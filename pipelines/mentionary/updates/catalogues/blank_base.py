"""A catalogue alone stands on a blank base: one with a language, and no entity or alias of its own."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from mentionary.arrays import digest
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.artefacts.builds import REVISION, Build
from mentionary.corpus.titles import TITLES
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.entities import ENTITIES
from mentionary.kb.title_tokens import new_entities
from mentionary.registry.publishing import register_base
from mentionary.registry.queries import Registry
from mentionary.registry.rows import BaseRecord, Dump
from mentionary.registry.runs import record_dump
from mentionary.scoring.calibration import Calibration, calibration_of
from mentionary.scoring.mention_models.shards import model_shard, shard_table
from mentionary.settings import Recipe
from mentionary.sources.wikipedia.site import Site
from mentionary.steps.options import LOCAL_METHODS
from mentionary.storage.files import checksum
from mentionary.storage.integrity import MANIFEST
from mentionary.storage.json_files import write_json
from mentionary.storage.packs import write_pack
from mentionary.tables import Table
from mentionary.text.analyzer import WORD, fingerprinted
from mentionary.text.languages.normaliser import Normaliser
from mentionary.text.term_tables import term_weights
from mentionary.text.word_weights import WordWeights

_NAME = "catalogue"
_THRESHOLD = 0.1
# With no corpus, a word is a function word or else as rare as any other.
_IDF, _FREQUENCY = 4.0, 1e-4
_FUNCTION_WORD_FREQUENCY = 1e-2


def make_blank_base(registry: Registry, language: str) -> Build:
    """Stores and registers the blank base of a language, and returns its build."""
    site, normaliser = Site(_NAME, language, ""), fingerprinted(Normaliser.for_language(language))
    name = digest(REVISION, asdict(site), site.facts.function_words, asdict(normaliser))
    home = registry.settings.home
    build = Build(home, site, normaliser, Recipe(), 1, name, name, name, revision=REVISION, is_blank=True)
    files = _files(build)
    for path, arrays in files.items():
        write_pack(path, arrays)
    for folder in build.stage_folders.values():
        write_json(folder / MANIFEST, {"files": {path.name: checksum(path) for path in files if path.parent == folder}})
    record_dump(registry, Dump(name, _NAME, {}))
    report = {"train-mentions": {"counts": {"models trained": 0, "models reused": 0}}}
    register_base(registry, BaseRecord(build.base_id, name, build.to_json(), report, _THRESHOLD), [])
    return build


def _files(build: Build) -> dict[Path, Table]:
    none = np.zeros(0, np.int64)
    terms = np.unique(build.analyzer.vocabulary_of(list(build.site.facts.function_words))[:, WORD].astype(np.uint32))
    idf, frequency = term_weights(terms, 0, _IDF), term_weights(terms, _FUNCTION_WORD_FREQUENCY, _FREQUENCY)
    calibration = Calibration(None, _THRESHOLD).arrays()
    return {
        TITLES.path(build): {"key": none, "entity": none, "status": none.astype(np.uint8)},
        WORD_WEIGHTS.path(build): WordWeights(idf, frequency, none)._asdict(),
        ALIASES.path(build): AliasTable.empty().columns(),
        ENTITIES.path(build): new_entities(build.analyzer, none, [], none).columns(),
        model_shard(0).path(build): shard_table([]),
        **{calibration_of(method).path(build): calibration for method in LOCAL_METHODS},
    }
