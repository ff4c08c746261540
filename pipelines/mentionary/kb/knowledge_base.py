"""The knowledge base is the one way to ask a release about its aliases, candidates and entities."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from mentionary.arrays import NO_ROWS, Array, pick, text_key, text_keys
from mentionary.artefacts.artefact import Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.artefacts.builds import Build
from mentionary.corpus.titles import follow, page_keys
from mentionary.errors import MentionaryError
from mentionary.kb.aliases import AliasTable, Sense
from mentionary.kb.base_segment import KnowledgeView
from mentionary.kb.catalogue.catalogue_layer import Catalogue, reference_key
from mentionary.kb.catalogue.name_index import NameIndex
from mentionary.kb.changed.adopted import Adopted
from mentionary.kb.changed.changed_pages import wiki_of
from mentionary.kb.entities import NIL_KEY, EntityTable
from mentionary.kb.overrides import Overrides
from mentionary.kb.rule_table import Rules
from mentionary.kb.segments import Segment, joined_by_key
from mentionary.kb.vectors import ENTITY_VECTORS
from mentionary.records import Candidate, DocumentEntity, Entity, Link, Reference
from mentionary.registry.rows import OverrideRef
from mentionary.storage.checked_files import CheckedFiles
from mentionary.text.phrases import mention_key


class KnowledgeBase:
    """The aliases and entities of a release, as its segments make them up.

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
        self.has_wiki, self.wiki = not build.is_blank, wiki_of(self.base)
        if overrides is not None and (inherited := Adopted.of(build).references()):
            overrides = inherited | dict(overrides)
        self.overrides = Overrides(build.home, overrides or {})
        self.rules = Rules(build.home, rules) if rules else None
        self.catalogue = Catalogue(build.home, catalogue, self.base.files) if catalogue else None
        self.name_index = NameIndex(self.analyzer, self.catalogue, self.overrides) if self.catalogue else None
        # From front to back. Corrections keep bare rows of a catalogue's entities, which its own must replace.
        self._users: list[Segment] = [
            each for each in (self.catalogue, overrides and self.overrides, self.rules) if each
        ]
        self.segments: list[Segment] = [*self._users, self.wiki]

    def mention_key(self, phrase: str) -> int:
        """Returns the key of the mention that a user's phrase spells."""
        if not (text := self.analyzer.mention_text(phrase)):
            raise MentionaryError(f"{phrase!r} holds no word, so it is no mention.")
        return mention_key(text)

    def entity_key(self, title: str | None, page_id: int | None = None, catalogue_id: str | None = None) -> int:
        """Returns the key of the entity that a title, and the page that once had it, stand for now.

        A page is followed through moves, and a title through redirects. A title that leads to no entity is an entity
        of its own, so a page that has gone lives on under its title. No title is NIL. A qualified id comes first.
        """
        if catalogue_id:
            if self.catalogue and (row := self.catalogue.row_referred_to(catalogue_id, title)) >= 0:
                return self.catalogue.entities.keys.item(row)
            return reference_key(catalogue_id, title or "")
        if title is None:
            return NIL_KEY
        if page_id and self.is_of_wiki(key := int(page_keys(np.array([page_id]))[0])):
            return key
        return self.follow_title(title)[0] or text_key(title)

    def key_of(self, found: Link | Candidate | Entity | DocumentEntity) -> int:
        """Returns the key of what a linker has found."""
        return self.entity_key(*Reference.to(found))

    def name_for(self, found: Link | Candidate | Entity) -> str | None:
        """Returns what a user can give for what a linker has found: an id that is not ambiguous, or else its title."""
        if self.catalogue and (id := Reference.to(found).catalogue_id) and (row := self.catalogue.row_of_id(id)) >= 0:
            return self.catalogue.shortest_id(row)
        return found.title

    def has_lost(self, reference: Reference) -> bool:
        """Tells whether a correction names a catalogue's row that has gone. Unlike a page, that does not live on."""
        return bool(reference.catalogue_id) and not self.has_entity(self.entity_key(*reference))

    def lineage(self, key: int) -> list[int]:
        """Returns an entity and all that a catalogue has above it, each as a user's merges leave it."""
        if not self.catalogue or (row := self.catalogue.entities.row_of(key)) < 0:
            return [key]
        above = self.catalogue.entities.keys[self.catalogue.hierarchy.lineage(row)[1:]]
        return [key, *dict.fromkeys(filter(None, (*above.tolist(), *self.successors(above).tolist())))]

    def with_descendants(self, key: int) -> list[int]:
        """Returns the entities that have one in their `lineage`."""
        if not (self.catalogue and len(self.catalogue.hierarchy.parents)):
            return [key]
        keys = self.catalogue.entities.keys
        rows = np.flatnonzero((keys == key) | (self.successors(keys) == key))
        return [key, *keys[self.catalogue.hierarchy.below(rows)].tolist()]

    def merged_key(self, key: int) -> int:
        """Returns the entity that a user's rules have merged a key into, or else the key."""
        return self.successors(np.array([key], np.int64)).item(0) or key

    def successors(self, keys: Array) -> Array:
        """Returns the entity that takes the place of each, or NIL_KEY for a removed one. With none, the same array."""
        for segment in reversed(self._users):
            keys = segment.successors(keys)
        return keys

    def follow_title(self, title: str) -> tuple[int, int]:
        """Returns the key that a title leads to, or 0, and which of the kinds in `corpus.titles` it leads to."""
        (key,), (status,) = self.follow_titles(text_keys([title]))
        return int(key), int(status)

    def follow_titles(self, titles: Array) -> tuple[Array, Array]:
        """Works as `follow_title`, on the keys of many titles."""
        return follow(self.wiki.titles_for(titles), titles)

    def knows(self, mentions: Array) -> Array:
        """Marks the mentions that any segment has."""
        return self.wiki.knows(mentions) | self.users_know(mentions) if self._users else self.wiki.knows(mentions)

    def users_know(self, mentions: Array) -> Array:
        """Marks the mentions that a user has given."""
        is_known = np.zeros(len(mentions), bool)
        for segment in self._users:
            is_known |= segment.knows(mentions)
        return is_known

    def wiki_knows(self, mentions: Array) -> Array:
        """Marks the mentions that the wiki links, or has as a name."""
        return self.wiki.knows(mentions)

    def wiki_senses(self, mention: int) -> list[Sense]:
        """Returns what the wiki uses a mention for, the most used first."""
        return self.wiki.aliases_for(np.array([mention])).senses_of(mention)

    def is_of_wiki(self, key: int) -> bool:
        """Tells whether the wiki has an entity."""
        return bool(self.wiki.has(np.array([key], np.int64))[0])

    def are_of_wiki(self, keys: Array) -> Array:
        """Marks the entities that the wiki has."""
        return self.wiki.has(keys)

    def wiki_aliases(self, mentions: Array) -> AliasTable:
        """Returns the wiki's rows for some mentions, whatever users have changed."""
        return self.wiki.alias_rows(mentions)[0]

    def wiki_entities(self, keys: Array) -> EntityTable:
        """Returns the wiki's rows for some entities, whatever users have changed."""
        return self.wiki.entity_rows(NO_ROWS, keys)[0]

    def counts(self) -> dict[str, int]:
        """Returns the number of entities, with a catalogue's new ones, and of the wiki's mentions."""
        listed = int(self.catalogue.is_new.sum()) if self.catalogue else 0
        return {"entities": self.wiki.counts()["entities"] + listed, "mentions": self.wiki.counts()["aliases"]}

    def has_entity(self, key: int) -> bool:
        """Tells whether the wiki or the catalogue has an entity."""
        return self.is_of_wiki(key) or bool(self.catalogue and self.catalogue.entities.row_of(key) >= 0)

    def look_up(self, mentions: Array, entities: Array = NO_ROWS) -> KnowledgeView:
        """Returns a view that holds some mentions, their candidates, and any more entities.

        That is the base's own tables, unless another segment has rows for them: then it is small copies.
        """
        if not self._users:
            return self.wiki.view_for(mentions, entities)
        entities = self._with_further(mentions, entities)
        if not any(segment.has_rows(mentions, entities) for segment in self._users):
            view = self.wiki.view_for(mentions, entities)
            # A view of just some rows lacks what their senses are merged into.
            if self.wiki.is_whole(view) or self.successors(view.aliases.senses) is view.aliases.senses:
                return view
        aliases = joined_by_key(*(rows for segment in self.segments for rows in segment.alias_rows(mentions)))
        entities = self._with_further(NO_ROWS, np.concatenate((aliases.senses, entities)))
        tables = (rows for segment in self.segments for rows in segment.entity_rows(mentions, entities))
        return KnowledgeView(aliases, joined_by_key(*tables))

    def nodes_of(self, view: KnowledgeView, rows: Array) -> Array:
        """Returns the numbers that some of a view's entities have in the link graph, or -1."""
        return rows if self.wiki.is_whole(view) else self.wiki.nodes_of(pick(view.entities.keys, rows, NIL_KEY))

    def vectors_of(self, view: KnowledgeView, rows: Array) -> tuple[Array, Array]:
        """Returns vectors as bytes, and where the wiki's ones for some of a view's entities are among them, or -1."""
        stored = self.base[ENTITY_VECTORS]
        if self.wiki.is_whole(view):
            return stored, rows
        table, rows = self.wiki.attached_for("vectors", {"vectors": stored}, pick(view.entities.keys, rows, NIL_KEY))
        return table["vectors"], rows

    def entities(self, keys: Sequence[int], view: KnowledgeView | None = None) -> list[Entity | None]:
        """Returns the record of each key, or None. One that an example made is found in a view of its mention."""
        tables = [
            view.entities if view else self.wiki.entities_for(np.array(keys, np.int64)),
            *([self.catalogue.entities] if self.catalogue else []),
        ]
        return [
            next((self.entity_at(table, row) for table in tables if (row := table.row_of(key)) >= 0), None)
            for key in keys
        ]

    def entity_at(self, table: EntityTable, row: int) -> Entity:
        """Returns the record of a row of a view's entities. What a segment says of it outranks those behind."""
        key, page_id, qid = table.keys.item(row), table.page_ids.item(row), table.qids.item(row)
        title, wikidata = table.title(row), f"Q{qid}" if qid else None
        url = self.build.site.url(title) if page_id else None
        entity = Entity(title, None, None, None, page_id or None, wikidata, url, table.popularity.item(row))
        for segment in reversed(self.segments):
            entity = segment.described(key, entity)
        return entity

    @cached_property
    def named_entities(self) -> dict[int, Entity]:
        """The entities that are only in users' examples and rules."""
        return {
            key: self.entity_at(table, row)
            for segment in self.segments
            for table in segment.named_entities()
            for row, key in enumerate(table.keys.tolist())
            if not self.has_entity(key)
        }

    def _with_further(self, mentions: Array, entities: Array) -> Array:
        for segment in self._users:
            entities = np.concatenate((entities, segment.further_entities(mentions, entities)))
        return entities
