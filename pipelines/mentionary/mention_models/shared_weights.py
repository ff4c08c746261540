"""The weights that every default model starts from are part of the basis."""

import numpy as np

from mentionary.arrays import lengths_of, offsets_of
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.artefacts.builds import Build
from mentionary.artefacts.parts import PartResult
from mentionary.corpus.partitions import Corpus
from mentionary.learning.conditional_logit import Choices, fit_weights
from mentionary.mention_models import default_model
from mentionary.mention_models.annotations import annotations_path, each_mention
from mentionary.mention_models.default_model import SHARED_WEIGHTS, DefaultTrainer
from mentionary.mention_models.training_data import choose_annotations
from mentionary.storage.object_store import exists
from mentionary.storage.packs import write_pack
from mentionary.storage.parquet import read_parquet

_SHARED_EXAMPLES = 40_000
# No one mention, however common, sets the shared weights.
_SHARED_WEIGHT_PER_MENTION = 20.0


def fit_shared_weights(build: Build) -> PartResult:
    """Fits and stores the shared weights, unless the basis has them."""
    if exists(SHARED_WEIGHTS.path(build)):
        return PartResult([])
    parts, examples, idf = [], 0, WORD_WEIGHTS.read(build).idf
    mentions = (
        uses
        for bucket in range(build.buckets)
        for _, uses in each_mention(
            Corpus(build.corpus),
            choose_annotations(read_parquet(annotations_path(build, bucket)), DefaultTrainer.caps, 2),
        )
    )
    for uses in mentions:
        part = default_model.left_out_choices(uses, idf)
        part.weights[:] *= min(1.0, _SHARED_WEIGHT_PER_MENTION / max(part.weights.sum(), 1.0))
        parts.append(part)
        if (examples := examples + len(part.chosen)) >= _SHARED_EXAMPLES:
            break
    weights = default_model.BUILT_IN_WEIGHTS
    if examples:
        weights = fit_weights(_joined(parts), weights, default_model.STIFFNESS)
    write_pack(SHARED_WEIGHTS.path(build), {"weights": weights})
    return PartResult([])


def _joined(parts: list[Choices]) -> Choices:
    shifts = offsets_of([len(part.features) for part in parts])
    return Choices(
        np.concatenate([part.features for part in parts]),
        offsets_of(np.concatenate([lengths_of(part.offsets) for part in parts])),
        np.concatenate([part.chosen + shift for part, shift in zip(parts, shifts[:-1], strict=True)]),
        np.concatenate([part.weights for part in parts]),
    )
