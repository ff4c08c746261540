"""Models are stored in shards. Each holds a range of mentions, sorted by key: key, fingerprint, checksum, model."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, bucket_of, find, offsets_of
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.kb.overrides import NO_MODEL
from mentionary.storage.files import damaged
from mentionary.storage.layout import numbered
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, items_of


class StoredModel(NamedTuple):
    """A model, with the fingerprint of all that it was trained on."""

    fingerprint: int
    model: Array


def shard_table(models: Sequence[tuple[int, StoredModel]]) -> Table:
    """Returns the columns of a shard, for some mentions' models in the order of their keys."""
    arrays = [stored.model for _, stored in models]
    return {
        "key": np.array([key for key, _ in models], np.int64),
        "fingerprint": np.array([stored.fingerprint for _, stored in models], np.int64),
        "checksum": np.array([array_digest(array) for array in arrays], np.int64),
        "model_offsets": offsets_of([len(array) for array in arrays]),
        "model": np.concatenate([np.zeros(0, np.uint32), *arrays]),
    }


class ModelShard:
    """The models of a range of mentions. Each is checked when it is first asked for."""

    def __init__(self, path: Path) -> None:
        self._path, self._table = path, read_pack(path)
        self.mentions, self.fingerprints = self._table["key"], self._table["fingerprint"]
        self._is_checked = bytearray(len(self.mentions))

    def get(self, mention: int) -> StoredModel | None:
        """Returns a mention's model, if it has one."""
        if (row := find(self.mentions, mention)) < 0:
            return None
        model = items_of(self._table, "model", row)
        if not self._is_checked[row]:
            if array_digest(model) != self._table["checksum"][row]:
                raise damaged(self._path, "a model's checksum does not match")
            self._is_checked[row] = True
        return StoredModel(self.fingerprints.item(row), model)


@cache
def model_shard(number: int) -> Artefact[ModelShard]:
    """Returns the artefact of one shard."""
    return Artefact("train-mentions", lambda build: numbered(build.models, "models", number), ModelShard)


def base_model(base: Base, mention: int) -> StoredModel | None:
    """Returns the model that a base has for a mention, if any."""
    shards = base.build.model_shards
    return base[model_shard(bucket_of(mention, shards))].get(mention) if shards else None


def wiki_model(kb: KnowledgeBase, mention: int) -> StoredModel | None:
    """Returns the model that the wiki has for a mention, if any. A changed page's comes before the base's."""
    for table in kb.wiki.changed_models:
        if (row := find(table["key"], mention)) >= 0:
            model = items_of(table, "model", row)
            return StoredModel(table["fingerprint"].item(row), model) if len(model) else None
    return base_model(kb.base, mention)


def stored_model(kb: KnowledgeBase, mention: int) -> Array:
    """Returns a mention's model with its pruner, from its override or else from the wiki. It may be empty."""
    found = kb.overrides.get(mention) or wiki_model(kb, mention)
    return found.model if found else NO_MODEL
