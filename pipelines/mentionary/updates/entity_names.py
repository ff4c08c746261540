"""This module finds the entity that a user's title means, and catches slips in it."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mentionary.corpus.titles import DISAMBIGUATION, LOOP
from mentionary.errors import MentionaryError
from mentionary.kb.entities import Entity
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.text.phrases import mention_key

_NEAREST = 3
_POPULAR_TITLES = 100_000  # a misspelling is looked for among these
_MIN_LIKENESS = 0.75


class Named(NamedTuple):
    """This is the entity that a user named."""

    title: str
    page_id: int | None
    is_known: bool


class EntityNamer:
    """A namer reads titles against one base, and the entities that users have made. It gathers notes for the user."""

    def __init__(self, kb: KnowledgeBase, made_titles: Collection[str] = ()) -> None:
        self._kb, self._made = kb, made_titles
        self.notes: dict[str, None] = {}  # each once, in order

    def named(self, given: str) -> Named:
        """Returns the entity of a title or an address. One that is not known is a new entity, if the caller allows."""
        title = self._title(given)
        key, status = self._kb.follow_title(title)
        if status in (DISAMBIGUATION, LOOP):
            fault = "a disambiguation page" if status == DISAMBIGUATION else "a redirect in a loop"
            raise MentionaryError(f"{title!r} is {fault}, not an entity. Give the title of the sense that is meant.")
        (entity,) = self._kb.entities([key])
        if entity or title in self._made:
            return Named(title, entity.page_id if entity else None, True)
        if len(alike := self._in_other_case(title)) == 1:
            self.notes[f"{given.strip()!r} is taken as {alike[0].title!r}."] = None
            return alike[0]
        return Named(title, None, False)

    def known(self, given: str) -> Named:
        """Works as `named`, but refuses an unknown entity, with the nearest titles."""
        if not (named := self.named(given)).is_known:
            raise MentionaryError(f"There is no entity {named.title!r:.80}.{self.hint(named.title)}")
        return named

    def hint(self, title: str) -> str:
        """Returns a sentence that offers the known titles nearest to one, or nothing if none is near."""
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
        nearest = list(dict.fromkeys([*senses, *(each[0] for each in spelt)]))[:_NEAREST]
        return f" Did you mean {' or '.join(map(repr, nearest))}?" if nearest else ""

    def _title(self, given: str) -> str:
        site = self._kb.build.site
        page, mark, section = given.strip().removeprefix(site.article_url).partition("#")
        if (title := site.article_title(page)) is None or (mark and not section[:1].isalnum()):
            raise MentionaryError(
                f"{given!r:.80} cannot be the title of an article.{self.hint(given)} Give a title, or null for NIL."
            )
        if mark:
            self.notes[f"{given.strip()!r} is taken as its whole page, {title!r}."] = None
        return title

    def _in_other_case(self, title: str) -> list[Named]:
        """Titles that differ only by case or accents are one mention, so the alias table has them together."""
        made = [Named(each, None, True) for each in self._made_by_folded.get(_folded(title), ())]
        of_wiki = [
            Named(each.title, each.page_id, True)
            for each in self._senses(title)
            if _folded(each.title) == _folded(title)
        ]
        return list({each.title: each for each in (*made, *of_wiki)}.values())

    def _senses(self, title: str) -> list[Entity]:
        """An accent can keep a word from being stemmed, so the title is looked up without accents too."""
        mentions = (mention_key(self._kb.analyzer.mention_text(each)) for each in (title, _folded(title)))
        keys = dict.fromkeys(sense.entity for mention in mentions for sense in self._kb.wiki.aliases.senses_of(mention))
        return list(filter(None, self._kb.entities(list(keys))))

    @cached_property
    def _made_by_folded(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for title in sorted(self._made):
            found[_folded(title)].append(title)
        return found

    @cached_property
    def _likely_titles(self) -> list[str]:
        entities = self._kb.wiki.entities
        return [
            *entities.titles(np.argsort(-entities.popularity, kind="stable")[:_POPULAR_TITLES]),
            *sorted(self._made),
        ]


def _folded(title: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFKD", title.casefold()) if not unicodedata.combining(each))
