"""The pages that have changed since the dump are a segment directly in front of the base, and count as the wiki's.

A file of it has a layer for each of `SEGMENT_TABLES` that it changes, the reach of its phrases, and a title index.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from mentionary.arrays import NO_ROWS, Array, distinct, find_all, pick
from mentionary.artefacts.artefact import Base
from mentionary.kb.aliases import AliasTable
from mentionary.kb.base_segment import BaseSegment, KnowledgeView
from mentionary.kb.entities import EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS
from mentionary.kb.lexicon import LINK_PROBABILITIES, Lexicon
from mentionary.storage.layout import changes_path
from mentionary.storage.packs import read_pack
from mentionary.storage.stacks import Stack, layers_in
from mentionary.tables import Table, string_at, unprefixed

# Each has the columns of the base's. `nodes` numbers the entities that the base lacks, and `retitled` lists those whose
# titles it lacks. A model that is empty says that the mention no longer has one.
SEGMENT_TABLES = "titles", "aliases", "lexicon", "models", "entities", "facts", "vectors", "edges", "nodes", "retitled"


class ChangedPages(BaseSegment):
    """The wiki as it is now. It reads through to the base, and returns copies of just the rows that are asked for."""

    def __init__(self, base: Base, files: Sequence[Table]) -> None:
        """The files come newest first."""
        super().__init__(base)
        self.layers, self._stacks = files, dict[str, Stack]()
        self.changed_models = [layer.table for layer in layers_in(files, "models")]
        self._aliases = self.stack("aliases", self._whole.aliases.columns())
        self._entities = self.stack("entities", self._whole.entities.columns())

    def stack(self, name: str, of_base: Table) -> Stack:
        if name not in self._stacks:
            self._stacks[name] = Stack([*layers_in(self.layers, name), *super().stack(name, of_base).layers])
        return self._stacks[name]

    def aliases_for(self, mentions: Array) -> AliasTable:
        return AliasTable.from_columns(self._aliases.take(mentions))

    def entities_for(self, entities: Array) -> EntityTable:
        return EntityTable.from_columns(self._entities.take(entities))

    def view_for(self, mentions: Array, entities: Array) -> KnowledgeView:
        aliases = self.aliases_for(mentions)
        return KnowledgeView(aliases, self.entities_for(np.concatenate((aliases.senses, entities))))

    def titles_for(self, titles: Array) -> Table:
        return self.title_stack().take(titles)

    def lexicon_for(self, phrases: Array) -> tuple[Lexicon, AliasTable, Array]:
        own = self._chances.take((aliases := self.aliases_for(phrases)).keys)
        return Lexicon(aliases.keys, own["chances"], own["is_proper"], NO_ROWS), aliases, aliases.rows_of(phrases)

    def attached_for(self, name: str, of_base: Table, entities: Array) -> tuple[Table, Array]:
        table = self.stack(name, of_base).take(entities)
        return table, find_all(table["key"], entities)

    @cached_property
    def reaches(self) -> list[Array]:
        return [*(each["reach"] for each in self.layers if "reach" in each), self._lexicon.reach]

    def knows(self, mentions: Array) -> Array:
        return self._aliases.has(mentions)

    def has(self, entities: Array) -> Array:
        return self._entities.has(entities)

    def popularity_of(self, entities: Array) -> Array:
        """Returns that of each entity, or -1 if it has none such."""
        return self._entities.values("popularity", entities, -1)

    def nodes_of(self, entities: Array) -> Array:
        nodes, is_there = super().nodes_of(entities), self.has(entities)
        if len(added := (is_there & (nodes < 0)).nonzero()[0]):
            nodes[added] = self._nodes.values("node", entities[added])
        return np.where(is_there, nodes, -1)

    def keys_at(self, nodes: Array) -> Array:
        keys = pick(self._whole.entities.keys, np.where(nodes < len(self._whole.entities.keys), nodes, -1))
        for table, _ in self._nodes.layers:
            rows = find_all(table["node"][order := np.argsort(table["node"])], nodes)
            keys[rows >= 0] = table["key"][order[rows[rows >= 0]]]
        return keys

    def is_whole(self, view: KnowledgeView) -> bool:
        return False

    def retitled(self) -> list[tuple[EntityTable, Table]]:
        return self._retitled

    def changed_keys(self, name: str) -> Array:
        layers = layers_in(self.layers, name)
        return distinct(NO_ROWS, *(keys for layer in layers for keys in (layer.table["key"], layer.removed)))

    def counts(self) -> dict[str, int]:
        return self.base.build.caught_up.counts if self.base.build.caught_up else super().counts()

    def title_of(self, key: int) -> str:
        (layer,), (row,) = self._entities.locate(np.array([key]))
        return string_at(self._entities.layers[layer].table, "title", row)

    def facts_of(self, key: int) -> tuple[Table, int]:
        facts, keys = self.stack("facts", self.base[ENTITY_FACTS]), np.array([key])
        (layer,), (row,) = facts.locate(keys)
        return facts.layers[layer].table, int(row)

    def alias_rows(self, mentions: Array) -> list[AliasTable]:
        return [self.aliases_for(mentions)]

    def entity_rows(self, mentions: Array, entities: Array) -> list[EntityTable]:
        return [self.entities_for(entities)]

    def files(self) -> list[Path]:
        build = self.base.build
        return [changes_path(build.home, each) for each in build.caught_up.segments] if build.caught_up else []

    @cached_property
    def _chances(self) -> Stack:
        return self.stack("lexicon", {"key": self._whole.aliases.keys} | self.base[LINK_PROBABILITIES])

    @cached_property
    def _nodes(self) -> Stack:
        return Stack(layers_in(self.layers, "nodes"))

    @cached_property
    def _retitled(self) -> list[tuple[EntityTable, Table]]:
        indexed = (each for each in self.layers if "title-index/terms" in each)
        return [
            (EntityTable.from_columns(unprefixed("indexed", each)), unprefixed("title-index", each)) for each in indexed
        ]


def wiki_of(base: Base) -> BaseSegment:
    """Returns the wiki of a base, with the pages that its release has caught up with."""
    if not (caught_up := base.build.caught_up):
        return BaseSegment(base)
    paths = (changes_path(base.build.home, each) for each in caught_up.segments)
    return ChangedPages(base, [read_pack(base.files.checked(path)) for path in paths])
