"""An adopted export has no pages to count anew, so what counted for an entity that has gone passes to its heir."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, distinct, find_all, pick
from mentionary.corpus.titles import follow
from mentionary.kb.aliases import ALIASES
from mentionary.kb.changed.changed_pages import ChangedPages
from mentionary.kb.entities import NIL_KEY
from mentionary.tables import Table


class Heirs(NamedTuple):
    """The sorted keys of some entities that go, and the entity that the title of each now leads to, or NIL_KEY."""

    gone: Array = NO_ROWS
    heirs: Array = NO_ROWS

    def of(self, entities: Array) -> Array:
        """Returns what each entity has become."""
        rows = find_all(self.gone, entities)
        return np.where(rows >= 0, pick(self.heirs, rows), entities)

    def for_all(self, gone: Array) -> "Heirs":
        """Returns the same for all the entities that do go. The others of those have no heir."""
        return Heirs(gone, pick(self.heirs, find_all(self.gone, gone), NIL_KEY))


def heirs_after(wiki: ChangedPages, now: ChangedPages, misled: Array, before: Table, after: Table) -> Heirs:
    """Returns the missing pages whose titles now lead elsewhere, and the articles that have ceased to be such."""
    missing = misled[wiki.has(misled)]
    is_lost = before["is_article"] & ~np.isin(before["entity"], after["entity"][after["is_article"]])
    gone, titles = np.append(missing, before["entity"][is_lost]), np.append(missing, before["key"][is_lost])
    heirs = follow(now.titles_for(titles), titles)[0]
    is_there = np.isin(heirs, after["entity"][after["is_article"]]) | (wiki.has(heirs) & ~np.isin(heirs, gone))
    order = np.argsort(gone)
    return Heirs(gone[order], np.where(is_there, heirs, NIL_KEY)[order])


def mentions_of(wiki: ChangedPages, entities: Array) -> Array:
    """Returns the mentions that have one of some entities as a sense. No index says, so it reads all the senses."""
    found = [NO_ROWS]
    for table, _ in wiki.stack("aliases", wiki.base[ALIASES].columns()).layers if len(entities) else ():
        places = np.flatnonzero(find_all(entities, table["senses"]) >= 0)
        found.append(table["key"][np.searchsorted(table["senses_offsets"], places, side="right") - 1])
    return distinct(*found)
