"""Which entity does a user's title mean, despite slips in it?"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mentionary.arrays import text_key, text_keys
from mentionary.corpus.titles import DISAMBIGUATION, LOOP, TITLES, follow
from mentionary.errors import MentionaryError
from mentionary.kb.catalogue.catalogue_layer import Catalogue
from mentionary.kb.entities import ENTITIES
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import Entity, Reference
from mentionary.text.phrases import mention_key

_NEAREST = 3
_POPULAR_TITLES = 100_000  # a misspelling is looked for among these
_MIN_LIKENESS = 0.75


class Named(NamedTuple):
    """What a user named. One that is not known may become a new entity."""

    reference: Reference
    is_known: bool


class EntityNamer:
    """A namer reads titles against one base, and the entities that users have made. It gathers notes for the user."""

    def __init__(self, kb: KnowledgeBase, made_titles: Collection[str] = ()) -> None:
        self._kb, self._made = kb, made_titles
        self.notes: dict[str, None] = {}  # each once, in order

    def named(self, given: str) -> Named:
        """Returns the entity of a catalogue id, a title or an address, or else of a catalogue's name.

        One that is not known is a new entity, if the caller allows.
        """
        catalogue = self._kb.catalogue
        if catalogue and catalogue.row_given(given.strip()) >= 0:
            return self.listed(given.strip())
        if not self._kb.has_wiki and (listed := self._listed_as(given)):
            return listed
        title = self._title(given)
        key, status = self._kb.follow_title(title)
        if status in (DISAMBIGUATION, LOOP):
            fault = "a disambiguation page" if status == DISAMBIGUATION else "a redirect in a loop"
            raise MentionaryError(f"{title!r} is {fault}, not an entity. Give the title of the sense that is meant.")
        (entity,) = self._kb.entities([key])
        if entity or title in self._made:
            return Named(Reference(title, entity.page_id if entity else None), True)
        if listed := self._listed_as(given):
            return listed
        if len(alike := self._in_other_case(title)) == 1:
            self.notes[f"{given.strip()!r} is taken as {alike[0].reference.title!r}."] = None
            return alike[0]
        return Named(Reference(title), False)

    def listed(self, catalogue_id: str) -> Named:
        """Returns the entity of a catalogue id. One of the wiki's is named by its page, as if it had no id."""
        kb, catalogue = self._kb, self._kb.catalogue
        if not catalogue or (row := catalogue.row_given(catalogue_id)) < 0:
            raise MentionaryError(f"The catalogue has no id {catalogue_id!r:.80}.")
        (entity,) = kb.entities([key := catalogue.entities.keys.item(row)])
        assert entity
        if catalogue_id not in (entity.catalogue_id, f"{entity.catalogue}:{entity.catalogue_id}"):
            self.notes[f"{catalogue_id!r} is obsolete, and is taken as its replacement, {entity.catalogue_id!r}."] = (
                None
            )
        return Named(
            Reference.to(entity)._replace(catalogue_id=None) if kb.is_of_wiki(key) else Reference.to(entity), True
        )

    def known(self, given: str) -> Reference:
        """Works as `named`, but refuses an unknown entity, with the nearest titles."""
        reference, is_known = self.named(given)
        if not is_known:
            raise MentionaryError(f"There is no entity {reference.title!r:.80}.{self.hint(reference.title or '')}")
        return reference

    def is_taken(self, given: str) -> bool:
        """Tells whether a title could not be told from that of an entity, a redirect or a disambiguation page."""
        catalogue, title = self._kb.catalogue, self._title(given)
        if catalogue and (catalogue.rows_given(given.strip()) or self._rows_called(catalogue, given)):
            return True
        key, _ = self._kb.follow_title(title)
        return key != text_key(title) or self._kb.is_of_wiki(key) or bool(self._in_other_case(title))

    def hint(self, title: str) -> str:
        """Returns a sentence that offers the other titles nearest to one, or nothing if none is near."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        senses = [each.title for each in self._senses(title)[:_NEAREST]]
        spelt = process.extract(
            title,
            self._likely_titles,
            scorer=OSA.normalized_similarity,
            processor=str.lower,
            limit=_NEAREST,
            score_cutoff=_MIN_LIKENESS,
        )
        offered = dict.fromkeys([*senses, *(each[0] for each in spelt)])
        gone = {each for each in offered if self._kb.build.caught_up and self._has_gone(each)}
        nearest = [each for each in offered if each != title and each not in gone][:_NEAREST]
        return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""

    def _has_gone(self, title: str) -> bool:
        """Tells whether a title led to an entity in the dump, and no longer does."""
        (key,), _ = follow(self._kb.base[TITLES], text_keys([title]))
        return self._kb.base[ENTITIES].row_of(int(key)) >= 0 and not self._kb.is_of_wiki(self._kb.entity_key(title))

    def _listed_as(self, name: str) -> Named | None:
        if not (catalogue := self._kb.catalogue):
            return None
        ids = list(map(catalogue.shortest_id, self._rows_called(catalogue, name)))
        if len(ids) > 1:
            raise MentionaryError(f"{len(ids)} entities are called {name!r:.80}. Give an id, such as {ids[0]!r}.")
        return self.listed(ids[0]) if ids else None

    def _rows_called(self, catalogue: Catalogue, name: str) -> list[int]:
        rows = catalogue.rows_named(np.array([mention_key(self._kb.analyzer.mention_text(name))])).tolist()
        return [row for row in rows if _folded(catalogue.entities.title(row)) == _folded(" ".join(name.split()))]

    def _title(self, given: str) -> str:
        site = self._kb.build.live_site
        page, mark, section = given.strip().removeprefix(site.article_url).partition("#")
        if (title := site.article_title(page)) is None or (mark and not section[:1].isalnum()):
            raise MentionaryError(f"{given!r:.80} cannot be the title of an article.{self.hint(given)}")
        if mark:
            self.notes[f"{given.strip()!r} is taken as its whole page, {title!r}."] = None
        return title

    def _in_other_case(self, title: str) -> list[Named]:
        """Titles that differ only by case or accents are one mention, so the alias table has them together."""
        made = [Named(Reference(each), True) for each in self._made_by_folded.get(_folded(title), ())]
        of_wiki = [
            Named(Reference(each.title, each.page_id), True)
            for each in self._senses(title)
            if _folded(each.title) == _folded(title)
        ]
        return list({each.reference.title: each for each in (*made, *of_wiki)}.values())

    def _senses(self, title: str) -> list[Entity]:
        """An accent can keep a word from being stemmed, so the title is looked up without accents too."""
        mentions = (mention_key(self._kb.analyzer.mention_text(each)) for each in (title, _folded(title)))
        keys = dict.fromkeys(sense.entity for mention in mentions for sense in self._kb.wiki_senses(mention))
        return list(filter(None, self._kb.entities(list(keys))))

    @cached_property
    def _made_by_folded(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for title in sorted(self._made):
            found[_folded(title)].append(title)
        return found

    @cached_property
    def _likely_titles(self) -> list[str]:
        """An index of trigrams would miss a short title with two letters swapped."""
        entities, catalogue = self._kb.base[ENTITIES], self._kb.catalogue
        return [
            *(catalogue.entities.titles(np.argsort(-catalogue.popularity)[:_POPULAR_TITLES]) if catalogue else ()),
            *entities.titles(np.argsort(-entities.popularity, kind="stable")[:_POPULAR_TITLES]),
            *(title for own, _ in self._kb.wiki.retitled() for title in own.titles(np.arange(len(own.keys)))),
            *sorted(self._made),
        ]


def _folded(title: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", title.casefold()) if not unicodedata.combining(each))
