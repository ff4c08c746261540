"""An override is all that one retrained mention needs in place of the base's. Together they are a segment."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress, islice
from math import inf
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, array_digest, distinct, find, find_all
from mentionary.errors import Damaged
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.kb.lexicon import Lexicon, lexicon_of
from mentionary.kb.segments import Segment
from mentionary.records import Entity
from mentionary.registry.packing.packed_overrides import PackedOverrides, spotting_table
from mentionary.registry.rows import OverrideRef
from mentionary.storage.layout import override_path
from mentionary.storage.packs import arrays_in, read_pack, write_pack
from mentionary.tables import Table, prefixed, strings_of, unprefixed

NO_MODEL = np.zeros(0, np.uint32)
_NO_VECTORS = np.zeros((0, 0), np.int8)
# The stored name of each field of `Correction`.
_CORRECTION = "lesson", "prototypes", "prototype-shifts"
_OPTIONAL = "name", "made", "own", "marks"
# Further ones are read when first used, so that opening a release stays quick.
_OVERRIDES_HELD = 500


class Correction(NamedTuple):
    """What a mention's examples teach. Its prototypes hold only among the word vectors that they were made from."""

    model: Array = NO_MODEL  # empty if the mention has no examples
    prototypes: Array = np.zeros((0, 0), np.float32)  # by class
    shifts: Array = np.zeros(0)  # by class: what its bias gains where the prototypes are used


class Override(NamedTuple):
    """One mention's row of the alias table, its model, what its examples teach, and its new entities."""

    aliases: AliasTable  # of one row
    entities: EntityTable
    model: Array  # empty if the mention has none
    correction: Correction
    taught: Array  # the entity of each example, or NIL_KEY
    vectors: Array = _NO_VECTORS  # of its entities, if they are new and the base has vectors
    name: Table | None = None  # for a catalogue's entities: the mention's `text`, and an encoder's `vector`
    made: Table | None = None  # the `key` and the `type` of each entity that its examples made, if the base has types
    own: Table | None = None  # the key of each example's `sentence`, in the order of their ids
    marks: Table | None = None  # each `key` of spotting that its examples bear on, and whether that `is_for` it

    def save(self, home: Path) -> str:
        """Stores the override, and returns its fingerprint, which names the file."""
        arrays = {"model": self.model, "taught": self.taught, "vectors": self.vectors}
        arrays |= dict(zip(_CORRECTION, self.correction, strict=True))
        for prefix, table in {"entry/": self.aliases.columns(), "entities/": self.entities.columns()}.items():
            arrays |= {prefix + name: table[name] for name in sorted(table)}
        for name in _OPTIONAL:
            arrays |= prefixed(name, getattr(self, name) or {})
        fingerprint = f"{array_digest(*arrays.values()):016x}"
        write_pack(override_path(home, fingerprint), arrays)
        return fingerprint

    @classmethod
    def load(cls, home: Path, fingerprint: str, content: bytes = b"") -> Self:
        """Returns a copy of a stored override, so that thousands of them do not each hold a file open.

        The file is not read if its content is given.
        """
        path = override_path(home, fingerprint)
        stored = arrays_in(path, content, verify=True) if content else read_pack(path, verify=True)
        arrays = {name: array.copy() for name, array in stored.items()}

        aliases = AliasTable.from_columns(unprefixed("entry", arrays))
        tables = aliases, EntityTable.from_columns(unprefixed("entities", arrays))
        correction = Correction(*(arrays[name] for name in _CORRECTION))
        optional = (unprefixed(name, arrays) for name in _OPTIONAL)
        return cls(*tables, arrays["model"], correction, arrays["taught"], arrays["vectors"], *optional)


class Overrides(Segment):
    """The segment of one release's overrides. Each is read from its file when its mention first turns up."""

    def __init__(self, home: Path, references: Mapping[int, OverrideRef]) -> None:
        self.references, self._spotting = references, spotting_table(references)
        self.mentions, self.packed = (
            self._spotting["key"],
            references if isinstance(references, PackedOverrides) else None,
        )
        # Whether some texts marked every mention, so that the counts of examples say how often a phrase is one.
        self.count_marks = bool(self._spotting["is_left_unmarked"].any())
        self._home = home
        self._loaded: dict[int, Override] = {}

    def get(self, mention: int) -> Override | None:
        """Returns a mention's override, if it has one."""
        if mention not in self._loaded and find(self.mentions, mention) >= 0:
            content = self.packed.content(mention) if self.packed else b""
            self._loaded[mention] = Override.load(self._home, self.references[mention].fingerprint, content)
        return self._loaded.get(mention)

    def among(self, mentions: Array) -> dict[int, Override]:
        """Returns the overrides of those mentions that have one, in the order of their keys."""
        if not self.references:
            return {}
        keys = distinct(mentions[self.knows(mentions)]).tolist()
        return {key: override for key in keys if (override := self.get(key))}

    def recency(self, mention: int, sentence: int) -> float:
        """Returns the id of a mention's newest example in a sentence. One that is not published yet is the newest."""
        ids, own = self.references[mention].examples, self._loaded[mention].own
        if own and len(ids) == len(own["sentence"]):
            ids = list(compress(ids, own["sentence"] == sentence))
        return max(ids, default=inf)

    @cached_property
    def lexicon(self) -> Lexicon:
        """The phrases of the examples, spotted wherever they are written as there."""
        return lexicon_of(*(self._spotting[name] for name in ("key", "head", "length", "probabilities", "is_proper")))

    @cached_property
    def every(self) -> list[Override]:
        """All that can be read. A damaged one fails when its own mention is linked."""
        for mention in self.references:
            with suppress(Damaged):
                self.get(mention)
        return [self._loaded[mention] for mention in self.mentions.tolist() if mention in self._loaded]

    def knows(self, mentions: Array) -> Array:
        return find_all(self.mentions, mentions) >= 0

    def has_rows(self, mentions: Array, entities: Array) -> bool:
        return bool(self.knows(mentions).any())

    def alias_rows(self, mentions: Array) -> list[AliasTable]:
        return [each.aliases for each in self.among(mentions).values()]

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        return [each.entities for each in self.among(mentions).values()]

    def further_entities(self, mentions: Array, entities: Array) -> Array:
        return np.concatenate([np.zeros(0, np.int64), *(each.taught for each in self.among(mentions).values())])

    def described(self, key: int, entity: Entity) -> Entity:
        return entity if entity.type or entity.url else replace(entity, type=self._types.get(key))

    def named_entities(self) -> list[EntityTable]:
        return [each.entities for each in self.every]

    @cached_property
    def _types(self) -> dict[int, str]:
        made = [each.made for each in self.every if each.made]
        return {
            key: kind for each in made for key, kind in zip(each["key"].tolist(), strings_of(each, "type"), strict=True)
        }

    def files(self) -> list[Path]:
        return sorted({override_path(self._home, each.fingerprint) for each in self.references.values()})

    def hold(self) -> None:
        """Reads the first few hundred, unless all are packed in files that are open. A damaged one fails when used."""
        for mention in () if self.packed else islice(self.references, _OVERRIDES_HELD):
            with suppress(Damaged):
                self.get(mention)
