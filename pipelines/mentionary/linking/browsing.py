"""One entity of a release is described, and all of them are searched by name."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from math import log1p

import numpy as np

from mentionary.arrays import Array, distinct
from mentionary.candidates import title_search
from mentionary.coherence.graph import GRAPH
from mentionary.errors import MentionaryError
from mentionary.kb.entities import ENTITIES, EntityTable
from mentionary.kb.entity_names import EntityNamer
from mentionary.kb.entity_search import SEARCH_INDEX, SearchIndex, index_for_search
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.presets import preset_of
from mentionary.records import Entity
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.tables import items_of
from mentionary.text.phrases import analyze_each, describe
from mentionary.text.trigrams import folded

MAX_QUERY_CHARACTERS = 300
_RELATED = 10
_LOOKED_AT = 16  # at least, from each index
_LOOKED_AT_FOR_A_TYPE = 300
_MIN_LIKENESS = 0.65
_POPULARITY_WEIGHT, _LISTED_BONUS = 0.035, 0.15


class Browser:
    """Answers questions about the entities of one release."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def key_of(self, name: str) -> int:
        """Returns the key of the entity that a title or a catalogue id names, after merges."""
        reference, is_known = self._namer.named(name)
        key = self._kb.merged_key(self._kb.entity_key(*reference))
        if not is_known and key not in self._kb.named_entities:
            nearest = " or ".join(repr(each.title) for each in self.search(name, None, 3))
            raise MentionaryError(
                f"There is no entity {name!r:.80}." + (f" Did you mean {nearest}?" if nearest else "")
            )
        return key

    def entity(self, name: str) -> Entity:
        """Returns an entity with its other names, its family, and the entities that are most often linked near it."""
        kb, key, aliases = self._kb, self.key_of(name), list[str]()
        entity, is_of_wiki = replace(self.record(key), parents=(), children=()), kb.is_of_wiki(key)
        if (catalogue := kb.catalogue) and (row := catalogue.entities.row_of(key)) >= 0:
            aliases, family = catalogue.names_of(row), (catalogue.hierarchy.parents_of, catalogue.hierarchy.children_of)
            parents, children = (tuple(sorted(catalogue.given.strings("id", rows_of(row)))) for rows_of in family)
            entity = replace(entity, parents=parents, children=children)
        if is_of_wiki:
            aliases += kb.wiki.other_names_of(key)
        others = tuple(each for each in dict.fromkeys(aliases) if each and each != entity.title)
        return replace(entity, aliases=others, related=self._related(key) if is_of_wiki and kb.build.inputs else ())

    def search(self, text: str, types: Collection[str] | None, count: int) -> list[Entity]:
        """Returns the entities whose names start with a text, have its words, or are spelt like it; the best first."""
        text, found = " ".join(text[:MAX_QUERY_CHARACTERS].split()), dict[int, Entity]()
        if not folded(text).strip():
            return []
        width = count + (_LOOKED_AT_FOR_A_TYPE if types else _LOOKED_AT)
        merits = self._in_wiki(text, width)
        for key, merit in (self._in_corrections(text) | self._in_catalogue(text, width)).items():
            merits[key] = max(merit, merits.get(key, 0))
        for key in map(self._kb.merged_key, sorted(merits, key=merits.__getitem__, reverse=True)):
            entity = self.record(key)
            if not types or (entity.type or "").lower() in types:
                found[key] = entity
            if len(found) == count:
                break
        return list(found.values())

    def _in_wiki(self, text: str, width: int) -> dict[int, float]:
        if not (kb := self._kb).has_wiki:
            return {}
        tokens, starts, ends, _ = analyze_each(kb.analyzer, [text], [0])
        senses = kb.wiki_senses(describe(tokens, starts, ends).mentions.item(0))[:width]
        found = [np.array([sense.entity for sense in senses], np.int64)]
        for own, index in self._indexes:
            found += [own.keys[index.starting_with(own, text, width)], own.keys[index.spelt_like(text, width)]]
        if ends[0] > starts[0] and title_search.TITLE_INDEX in preset_of(kb.build).own_artefacts:
            found.append(title_search.similar_titles(kb, tokens.terms, starts, ends, np.zeros(1, bool))[0][0])
        entities = kb.wiki.entities_for(keys := distinct(*found))
        rows, articles = entities.rows_of(keys), sum(sense.articles for sense in senses)
        shares, merits = {sense.entity: sense.articles / (articles + 1) for sense in senses}, {}
        rows, query = rows[rows >= 0], folded(text).split()
        columns = entities.keys[rows].tolist(), entities.titles(rows), entities.popularity[rows].tolist()
        for key, title, popularity in zip(*columns, strict=True):
            likeness = max(_likeness(query, title), 0.6 + 0.5 * shares[key] ** 0.5 if key in shares else 0)
            if likeness >= _MIN_LIKENESS:
                merits[key] = likeness + _POPULARITY_WEIGHT * log1p(popularity)
        return merits

    def _in_catalogue(self, text: str, width: int) -> dict[int, float]:
        if not (catalogue := self._kb.catalogue):
            return {}
        query, merits = folded(text).split(), {}
        for row in catalogue.spelt_like(text, width).tolist():
            name, *aliases = catalogue.names_of(row)
            by_alias = (0.95 * _likeness(query, alias) for alias in aliases)
            if (likeness := max([_likeness(query, name), *by_alias])) >= _MIN_LIKENESS:
                bonus = _LISTED_BONUS + _POPULARITY_WEIGHT * log1p(catalogue.popularity[row])
                merits[catalogue.entities.keys.item(row)] = likeness + bonus
        return merits | {catalogue.entities.keys.item(row): np.inf for row in catalogue.rows_given(text)}

    def _in_corrections(self, text: str) -> dict[int, float]:
        query = folded(text).split()
        likeness = {key: _likeness(query, each.title) for key, each in self._kb.named_entities.items()}
        return {key: own + _LISTED_BONUS for key, own in likeness.items() if own >= _MIN_LIKENESS}

    def _related(self, key: int) -> tuple[str, ...]:
        """An edge is kept at its less popular end, so a popular entity is mostly found in the lists of others."""
        wiki, of_base = self._kb.wiki, self._kb.base[GRAPH].columns()
        lists, (row,) = wiki.attached_for("edges", of_base, np.array([key]))
        keys = [wiki.keys_at(items_of(lists, "neighbours", row))]
        counts, (node,) = [items_of(lists, "neighbours.count", row)], wiki.nodes_of(np.array([key]))
        stack = wiki.stack("edges", of_base)
        for number, (table, _) in enumerate(stack.layers):
            inward = _places_of(table["neighbours"], node)
            owners = table["key"][np.searchsorted(table["neighbours_offsets"], inward, side="right") - 1]
            is_current = stack.locate(owners)[0] == number
            keys.append(owners[is_current])
            counts.append(table["neighbours.count"][inward[is_current]])
        entities = wiki.entities_for(others := np.concatenate(keys))
        rows = entities.rows_of(others)
        closeness = np.concatenate(counts)[rows >= 0] / np.sqrt(entities.popularity[rows := rows[rows >= 0]] + 10)
        return tuple(dict.fromkeys(entities.titles(rows[np.argsort(-closeness, kind="stable")[:_RELATED]])))

    @cached_property
    def _indexes(self) -> list[tuple[EntityTable, SearchIndex]]:
        """The titles that changed pages have brought are indexed when they are first searched."""
        retitled = ((own, index_for_search(own)) for own, _ in self._kb.wiki.retitled())
        return [(self._kb.base[ENTITIES], self._kb.base[SEARCH_INDEX]), *retitled]

    def record(self, key: int) -> Entity:
        """Returns the entity of a key, which may be one that only a correction names."""
        (entity,) = self._kb.entities([key])
        return entity or self._kb.named_entities[key]

    @cached_property
    def _namer(self) -> EntityNamer:
        return EntityNamer(self._kb)


def _likeness(query: list[str], title: str) -> float:
    """Returns 1 for the same words, less for a start or a part of the title, and less again for a misspelling."""
    from rapidfuzz.distance import OSA

    words, name = folded(title).split(), " ".join(folded(without_qualifier(title)).split())
    asked, whole = " ".join(query), " ".join(words)
    if asked in (name, whole):
        return 1.0
    filled = min(1, len(asked) / max(len(name), 1))
    if whole.startswith(asked):
        return 0.8 + 0.15 * filled
    if all(any(word.startswith(each) for word in words) for each in query):
        return 0.7 + 0.2 * filled
    by_words = sum(max((OSA.normalized_similarity(each, word) for word in words), default=0) for each in query)
    return max(0.95 * OSA.normalized_similarity(asked, name), (0.75 + 0.15 * filled) * by_words / len(query))


def _places_of(values: Array, wanted: int) -> Array:
    """A whole wiki's graph is read a piece at a time, so that no array is as long as it."""
    piece = 1 << 24
    starts = range(0, len(values) + 1, piece)
    return np.concatenate([start + np.flatnonzero(values[start : start + piece] == wanted) for start in starts])
