"""A cell is linked as a span, with the cells of the other columns as the text around it."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, islice
from typing import Any

import numpy as np

from mentionary.errors import MentionaryError
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.linking.browsing import Browser
from mentionary.linking.linker import Linker
from mentionary.phases.document_entities import known_types
from mentionary.records import Document, Entity, Link, standard_type
from mentionary.service.reconciliation.cell_queries import MAX_CANDIDATES, CellQuery
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.text.languages.naming import naming_of
from mentionary.text.phrases import mention_key

# A client takes a match without asking its user. From this score on, 19 in 20 are right on each -dev set.
MATCH_SCORE = 0.85
_LEAST_SCORE = 0.01
_USUAL_LIMIT, _TYPES_SHOWN = 5, 5
_SEPARATOR, _WORDS_OF_A_NAME = ", ", 8
# Most types are guessed, so a candidate of another type still takes some probability from the rest.
_IF_OF_ANOTHER_TYPE = 0.1
_CATALOGUE = "catalogue/"

Fields = dict[str, Any]


class Reconciler:
    """Answers with one release. A type is one of ours, a whole catalogue, or an entity with all that is below it."""

    def __init__(self, linker: Linker, kb: KnowledgeBase) -> None:
        self._linker, self._kb, self._browser = linker, kb, Browser(kb)

    def results(self, queries: Mapping[str, CellQuery]) -> dict[str, Fields]:
        """Returns the candidates of each query, the best first."""
        asked = {key: _document(query, self._name_in(query.query)) for key, query in queries.items() if query.query}
        linked = self._linker.link_many(list(asked.values()), threshold=0, top_k=MAX_CANDIDATES)
        links = {key: result.links[0] for key, result in zip(asked, linked, strict=True)}
        return {key: {"result": self._candidates(query, links.get(key))} for key, query in queries.items()}

    def types(self) -> list[Fields]:
        """Returns the types that are no entity."""
        catalogues = self._kb.catalogue.catalogues if self._kb.catalogue else []
        return [*map(_catalogue_type, catalogues), *(_named(each, each) for each in known_types(self._kb).values())]

    def types_like(self, prefix: str) -> list[Fields]:
        """Returns the types whose names have a text, and the entities of such a name that have children."""
        found = [each for each in self.types() if prefix.casefold() in each["name"].casefold()]
        parents = (each for each in self._linker.search(prefix, top_k=MAX_CANDIDATES) if self._has_children(each))
        return found + [_named(self._id_of(each), each.title) for each in parents]

    def entities_like(self, prefix: str, types: list[str], count: int) -> Iterator[Fields]:
        """Yields what `search` finds, of any of some types."""
        fits = self._filter(types, any)
        for each in filter(fits, self._linker.search(prefix, top_k=max(count, MAX_CANDIDATES) if types else count)):
            yield self._described(each) | {"notable": self._types_of(each)}

    def _candidates(self, query: CellQuery, link: Link | None) -> list[Fields]:
        limit = int(min(MAX_CANDIDATES, _USUAL_LIMIT if query.limit is None else query.limit))
        fits, scores = self._filter(query.type, all if query.type_strict == "all" else any), self._scores(query, link)
        entities = dict(zip(scores, map(self._browser.record, scores), strict=True)) if query.type else {}
        others = {key: scores.pop(key) for key, each in entities.items() if not fits(each)}
        rest = 1 - (1 - _IF_OF_ANOTHER_TYPE) * sum(others.values())
        scores = {key: score for key, score in scores.items() if score >= _LEAST_SCORE * rest}
        best = sorted(scores, key=lambda key: -scores[key])[:limit]
        found = [(self._browser.record(key), min(1, scores[key] / rest)) for key in best]
        if len(found) < limit:  # for the user to choose from
            alike = filter(fits, self._linker.search(query.query, top_k=MAX_CANDIDATES if query.type else 2 * limit))
            found += islice(((each, 0.0) for each in alike if self._is_another(each, scores)), limit - len(found))
        needed = max(MATCH_SCORE, self._linker.threshold)
        return [
            self._described(each)
            | {"score": round(score, 4), "match": score >= needed and not rank, "type": self._types_of(each)}
            for rank, (each, score) in enumerate(found)
        ]

    def _name_in(self, cell: str) -> str:
        """A firm's cell often has a legal form that its known name lacks."""
        forms = [cell, *naming_of(self._kb.build.site.language).without_legal_forms(cell)]
        if len(forms) == 1:
            return cell
        is_known = self._kb.knows(np.array([mention_key(self._kb.analyzer.mention_text(each)) for each in forms]))
        return forms[is_known.argmax()]

    def _scores(self, query: CellQuery, link: Link | None) -> dict[int, float]:
        """An id in another column decides. One in the cell itself counts as much as a sure name."""
        if by_column := {key for id in query.ids for key in self._keys_with_id(id)}:
            return dict.fromkeys(by_column, 1 / len(by_column))
        scores = Counter[int]({self._kb.key_of(each): each.score for each in (link and link.candidates) or ()})
        scores.update({*self._keys_with_id(query.query), *self._keys_with_title(query.query)})
        total = max(1, sum(scores.values()))
        return {key: score / total for key, score in scores.items()}

    def _keys_with_id(self, id: str) -> list[int]:
        if not (catalogue := self._kb.catalogue):
            return []
        return list(filter(None, self._kb.successors(catalogue.entities.keys[catalogue.rows_given(id)]).tolist()))

    def _keys_with_title(self, cell: str) -> list[int]:
        """A title with its qualifier, such as `Mercury (planet)`, is as good as an id."""
        key = self._kb.follow_title(cell)[0] if without_qualifier(cell) != cell else 0
        return list(filter(None, self._kb.successors(np.array([key])).tolist())) if self._kb.is_of_wiki(key) else []

    def _is_another(self, entity: Entity, scores: Mapping[int, float]) -> bool:
        return self._kb.key_of(entity) not in scores

    def _filter(self, types: list[str], joined: Callable[[Iterator[bool]], bool]) -> Callable[[Entity], bool]:
        tests = list(map(self._type_test, types))
        return lambda entity: not tests or joined(test(entity) for test in tests)

    def _type_test(self, given: str) -> Callable[[Entity], bool]:
        if given.startswith(_CATALOGUE) and given in (each["id"] for each in self.types()):
            return lambda entity: entity.catalogue == given.removeprefix(_CATALOGUE)
        if (own := standard_type(given).lower()) in known_types(self._kb):
            return lambda entity: (entity.type or "").lower() == own
        if keys := set(self._keys_with_id(given)):
            return lambda entity: not keys.isdisjoint(self._kb.lineage(self._kb.key_of(entity)))
        known = ", ".join(each["id"] for each in self.types())
        raise MentionaryError(f"There is no type {given!r:.80}. Use {known:.300}, or the id of a parent.")

    def _types_of(self, entity: Entity) -> list[Fields]:
        above = map(self._browser.record, self._kb.lineage(self._kb.key_of(entity))[1 : 1 + _TYPES_SHOWN])
        return [
            *([_named(entity.type, entity.type)] if entity.type else []),
            *([_catalogue_type(entity.catalogue)] if entity.catalogue else []),
            *(_named(self._id_of(each), each.title) for each in above if each.catalogue),
        ]

    def _described(self, entity: Entity) -> Fields:
        description = {"description": entity.description} if entity.description else {}
        return _named(self._id_of(entity), entity.title) | description

    def _id_of(self, entity: Entity) -> str:
        """A title that is also an id, as `1984` may be, is given by its address."""
        is_taken = not entity.catalogue and self._keys_with_id(entity.title)
        return (entity.url if is_taken else None) or self._kb.name_for(entity) or ""

    def _has_children(self, entity: Entity) -> bool:
        catalogue = self._kb.catalogue
        row = catalogue.entities.row_of(self._kb.key_of(entity)) if catalogue else -1
        return bool(catalogue and row >= 0 and len(catalogue.hierarchy.children_of(row)))


def _document(query: CellQuery, name: str) -> Document:
    """A short cell is most likely a name, which is linked too, so that the two can bear each other out."""
    cells = [name, *query.context]
    starts = accumulate((len(cell) + len(_SEPARATOR) for cell in cells), initial=0)
    first, *others = ((start, start + len(cell), cell) for start, cell in zip(starts, cells, strict=False))
    spans = first, *(each for each in others if len(each[2].split()) <= _WORDS_OF_A_NAME)
    return Document(None, _SEPARATOR.join(cells), tuple(each[:2] for each in spans))


def _named(id: str, name: str) -> Fields:
    return {"id": id, "name": name}


def _catalogue_type(name: str) -> Fields:
    return _named(_CATALOGUE + name, f"catalogue {name}")
