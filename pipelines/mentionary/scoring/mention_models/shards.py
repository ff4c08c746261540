"""Model shards. Each holds a range of mentions, sorted by key: key, fingerprint, checksum and model."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, array_digest, bucket_of, find, offsets_of
from mentionary.artefacts.builds import Build, numbered
from mentionary.storage.files import damaged, read_pack
from mentionary.tables import Table, items_of


class StoredModel(NamedTuple):
    fingerprint: int
    model: Array


def shard_path(build: Build, shard: int) -> Path:
    return numbered(build.models, "models", shard)


def shard_table(models: Sequence[tuple[int, StoredModel]]) -> Table:
    arrays = [stored.model for _, stored in models]
    return {
        "key": np.array([key for key, _ in models], np.int64),
        "fingerprint": np.array([stored.fingerprint for _, stored in models], np.int64),
        "checksum": np.array([array_digest(array) for array in arrays], np.int64),
        "model_offsets": offsets_of([len(array) for array in arrays]),
        "model": np.concatenate([np.zeros(0, np.uint32), *arrays]),
    }


class Models:
    """Opens a shard, and checks a model, when it is first asked for."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._shards: dict[int, tuple[Table, Array]] = {}

    def shard(self, number: int) -> tuple[Table, Array]:
        """With a mark for each model that has been checked."""
        if number not in self._shards:
            shard = read_pack(shard_path(self._build, number))
            self._shards[number] = shard, np.zeros(len(shard["key"]), bool)
        return self._shards[number]

    def get(self, mention: int) -> StoredModel | None:
        shard, is_checked = self.shard(number := bucket_of(mention, self._build.model_shards))
        row = find(shard["key"], mention)
        if row < 0:
            return None
        model = items_of(shard, "model", row)
        if not is_checked[row] and array_digest(model) != shard["checksum"][row]:
            raise damaged(shard_path(self._build, number), "a model's checksum does not match")
        is_checked[row] = True
        return StoredModel(int(shard["fingerprint"][row]), model)
