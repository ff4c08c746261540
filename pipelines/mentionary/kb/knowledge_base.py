"""The knowledge base is the one way to ask a release about its aliases, candidates and entities."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from mentionary.arrays import Array, text_key, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.artefacts.builds import Build
from mentionary.corpus.titles import TITLES, follow, page_keys
from mentionary.errors import MentionaryError
from mentionary.kb.aliases import ALIASES, AliasTable
from mentionary.kb.catalogue.catalogue_layer import Catalogue, reference_key
from mentionary.kb.entities import ENTITIES, NIL_KEY, EntityTable
from mentionary.kb.entity_facts import ENTITY_FACTS, STORED_TYPES
from mentionary.kb.layers import Layer
from mentionary.kb.overrides import Overrides
from mentionary.kb.rule_table import Rules
from mentionary.records import Entity, Reference
from mentionary.registry.rows import OverrideRef
from mentionary.storage.checked_files import CheckedFiles
from mentionary.tables import concatenate, string_at
from mentionary.text.phrases import mention_key

_NO_KEYS = np.zeros(0, np.int64)


class KnowledgeView(NamedTuple):
    """Tables that hold at least the rows of one text's mentions and their candidates, with all layers applied."""

    aliases: AliasTable
    entities: EntityTable


class KnowledgeBase:
    """The aliases and entities of a base, seen through the layers that users have put in front of it.

    Mentions and entities are named by their keys, and are asked for in batches.
    """

    def __init__(
        self,
        build: Build,
        overrides: Mapping[int, OverrideRef] | None = None,
        rules: str | None = None,
        catalogue: str | None = None,
        files: CheckedFiles | None = None,
    ) -> None:
        self.build, self.base = build, Base(build, files)
        self.analyzer, self.words = self.base.analyzer, self.base[WORD_WEIGHTS]
        self.wiki = KnowledgeView(self.base[ALIASES], self.base[ENTITIES])  # without any layer
        self.overrides = Overrides(build.home, overrides or {})
        self.rules = Rules(build.home, rules, self.wiki.aliases) if rules else None
        self.catalogue = Catalogue(build.home, catalogue, self.base.files) if catalogue else None
        self.layers: list[Layer] = [each for each in (self.catalogue, self.overrides, self.rules) if each]

    def mention_key(self, phrase: str) -> int:
        """Returns the key of the mention that a user's phrase spells."""
        if not (text := self.analyzer.mention_text(phrase)):
            raise MentionaryError(f"{phrase!r} holds no word, so it is no mention.")
        return mention_key(text)

    def entity_key(self, title: str | None, page_id: int | None = None, catalogue_id: str | None = None) -> int:
        """Returns the key of the entity that a title, and the page that once had it, stand for now.

        A page is followed through moves, and a title through redirects. A title that leads to no entity is an entity
        of its own, so a page that has gone lives on under its title. No title is NIL. A catalogue's id comes first.
        """
        if catalogue_id:
            if self.catalogue and (row := self.catalogue.row_referred_to(catalogue_id, title)) >= 0:
                return self.catalogue.entities.keys.item(row)
            return reference_key(catalogue_id, title or "")
        if title is None:
            return NIL_KEY
        if page_id and self.wiki.entities.row_of(key := int(page_keys(np.array([page_id]))[0])) >= 0:
            return key
        return self.follow_title(title)[0] or text_key(title)

    def has_lost(self, reference: Reference) -> bool:
        """Tells whether a correction names a catalogue's row that has gone. Unlike a page, that does not live on."""
        return bool(reference.catalogue_id) and not self.has_entity(self.entity_key(*reference))

    def merged_key(self, key: int) -> int:
        """Returns the entity that a user's rules have merged a key into, or else the key."""
        return self.rules.merged_key(key) if self.rules else key

    def follow_title(self, title: str) -> tuple[int, int]:
        """Returns the key that a title leads to, or 0, and which of the kinds in `corpus.titles` it leads to."""
        (key,), (status,) = follow(self.base[TITLES], text_keys([title]))
        return int(key), int(status)

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that the base or a layer has a row for."""
        is_known = self.wiki.aliases.rows_of(mentions) >= 0
        for layer in self.layers:
            is_known |= layer.knows(mentions)
        return is_known

    def look_up(self, mentions: Array, more_entities: Array = _NO_KEYS) -> KnowledgeView:
        """Returns a view that holds some mentions, their candidates, and any more entities.

        That is the base's own tables, unless a layer applies: then it is small copies, with the layer's rows put in.
        """
        patches = [patch for layer in self.layers for patch in layer.patches(mentions)]
        if not (patches or self._may_mean_new_entries(mentions, more_entities)):
            return self.wiki
        aliases = joined_by_key(*(patch.aliases for patch in patches), _rows_with(self.wiki.aliases, mentions))
        wanted = np.append(aliases.senses, more_entities)
        for layer in self.layers:
            wanted = np.append(wanted, layer.more_entities(mentions, wanted))
        listed = [self.catalogue.entities.take(self.catalogue.new_rows(wanted))] if self.catalogue else []
        entities = joined_by_key(
            _rows_with(self.wiki.entities, wanted), *listed, *(patch.entities for patch in patches)
        )
        return KnowledgeView(aliases, entities)

    def has_entity(self, key: int) -> bool:
        """Tells whether the wiki or the catalogue has an entity."""
        return self.wiki.entities.row_of(key) >= 0 or self._listed_row(key) >= 0

    def entities(self, keys: Sequence[int], view: KnowledgeView | None = None) -> list[Entity | None]:
        """Returns the record of each key, or None. One that an example made is found in a view of its mention."""
        tables = [(view or self.wiki).entities, *([self.catalogue.entities] if self.catalogue else [])]
        return [
            next((self.entity_at(table, row) for table in tables if (row := table.row_of(key)) >= 0), None)
            for key in keys
        ]

    def entity_at(self, table: EntityTable, row: int) -> Entity:
        """Returns the record of a row of a view's entities. What the catalogue says of it outranks the wiki."""
        key, title, page_id, qid = (
            table.keys.item(row),
            table.title(row),
            table.page_ids.item(row),
            table.qids.item(row),
        )
        wiki_row = row if table is self.wiki.entities else self.wiki.entities.row_of(key)
        url = self.build.site.url(title) if page_id or wiki_row >= 0 else None  # one that a user made has no address
        catalogue_id, kind, description, popularity = None, None, None, table.popularity.item(row)
        if wiki_row >= 0 and not self.build.is_blank:
            facts = self.base[ENTITY_FACTS]
            kind, description = STORED_TYPES[facts["type"].item(wiki_row)], string_at(facts, "description", wiki_row)
        if self.catalogue and (listed := self._listed_row(key)) >= 0:
            cell, given = self.catalogue.cell, self.catalogue.popularity.item(listed)
            catalogue_id, kind = cell("id", listed), self.catalogue.type_of(listed) or kind
            description, url = cell("description", listed) or description, url or cell("url", listed)
            popularity = popularity or (int(given) if given.is_integer() else given)
        wikidata = f"Q{qid}" if qid else None
        return Entity(title, catalogue_id, kind, description or None, page_id or None, wikidata, url, popularity)

    def _listed_row(self, key: int) -> int:
        return self.catalogue.entities.row_of(key) if self.catalogue else -1

    def _may_mean_new_entries(self, mentions: Array, more_entities: Array) -> bool:
        if not self.catalogue:
            return False
        named = self.catalogue.more_entities(mentions, more_entities)
        return bool(len(self.catalogue.new_rows(np.append(named, more_entities))))


KeyedTable = TypeVar("KeyedTable", AliasTable, EntityTable)


def _rows_with(table: KeyedTable, keys: Array) -> KeyedTable:
    rows = table.rows_of(np.unique(keys))
    return table.take(rows[rows >= 0])


def joined_by_key(*tables: KeyedTable) -> KeyedTable:
    """Returns all rows, sorted by key. Of two rows with one key, the earlier table's wins."""
    joined = tables[0].from_columns(concatenate([table.columns() for table in tables]))
    return joined.take(np.unique(joined.keys, return_index=True)[1])
