"""The models of the wiki's mentions are trained in one way, for a build's bucket as for some changed pages."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from math import isnan
from typing import Any

import numpy as np

from mentionary.arrays import digest, run_starts
from mentionary.artefacts.artefact import Base
from mentionary.corpus.partitions import Corpus
from mentionary.kb.entities import EntityTable
from mentionary.linking.presets import preset_of
from mentionary.mention_models.annotations import WHOLE_PAGE, each_mention, page_terms
from mentionary.mention_models.shards import StoredModel
from mentionary.mention_models.training_data import choose_annotations, data_digest
from mentionary.paper.pruning import likeness_of, with_pruner
from mentionary.registry.rows import ModelVersion
from mentionary.tables import Table, where
from mentionary.text.analyzer import Analyzer

_VERSION_COLUMNS = {
    "mention": "i8",
    "fingerprint": "i8",
    "senses": "i8",
    "examples": "i8",
    "accuracy": "f8",
    "prior_accuracy": "f8",
}


def train_models(
    base: Base, corpus: Corpus, entities: EntityTable, annotations: Table, earlier: Callable[[int], StoredModel | None]
) -> tuple[list[tuple[int, StoredModel]], Table]:
    """Returns the model of each mention that some annotations give several senses, and the versions of the new ones.

    A mention's `earlier` model is used again if it has the same fingerprint.
    """
    build, recipe = base.build, base.build.recipe
    trainer = preset_of(build).trainer(base)
    chosen = choose_annotations(annotations, trainer.caps, 2)
    settings = np.frombuffer(digest(build.basis_id, asdict(recipe)).encode(), np.uint8)
    models, trained, pages_of = [], [], partial(page_terms, build, corpus, limit=WHOLE_PAGE)
    for mention, data in each_mention(corpus, chosen):
        likeness = [] if recipe.pruner == "none" else [likeness_of(data, entities)]
        other_inputs, train = trainer.prepare(data, pages_of)
        fingerprint = data_digest(data, settings, *likeness, *other_inputs)
        if not (stored := earlier(mention)) or stored.fingerprint != fingerprint:
            model, *accuracies = train()
            model = with_pruner(model, mention, data, likeness[0], trainer, recipe) if likeness else model
            stored = StoredModel(fingerprint, model)
            trained.append((mention, fingerprint, len(data.senses), len(data.labels), *accuracies))
        models.append((mention, stored))
    return models, _versions(base.analyzer, corpus, chosen, trained)


def _versions(analyzer: Analyzer, corpus: Corpus, chosen: Table, trained: Sequence[tuple[Any, ...]]) -> Table:
    versions = {
        name: np.array([row[place] for row in trained], kind)
        for place, (name, kind) in enumerate(_VERSION_COLUMNS.items())
    }
    firsts = where(chosen, run_starts(chosen["mention"]) & np.isin(chosen["mention"], versions["mention"]))
    phrases = corpus.spell(firsts["partition"], firsts["start"], firsts["start"] + firsts["length"])
    texts = [" ".join(map(analyzer.normal_form, phrase.split(" "))) for phrase in phrases]
    return versions | {"text": np.array(texts, object)}


def recorded_versions(versions: Table) -> list[ModelVersion]:
    """Returns the registry's rows for the versions that `train_models` gave."""
    names = "mention", "fingerprint", "text", "senses", "examples", "accuracy", "prior_accuracy"
    return [
        ModelVersion(mention, f"{fingerprint:016x}", text, senses, uses, 0, *(None if isnan(m) else m for m in metrics))
        for mention, fingerprint, text, senses, uses, *metrics in zip(
            *(versions[name].tolist() for name in names), strict=True
        )
    ]
