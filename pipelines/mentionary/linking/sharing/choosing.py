"""An export that has to fit a size keeps the senses that are likeliest to be asked for, by the bytes that they take."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import NO_ROWS, Array, chunks_of, distinct, find_all, lengths_of, offsets_of, owners, sum_runs
from mentionary.kb.aliases import ALIASES, BARE_TITLE, EXACT, AliasTable
from mentionary.kb.entities import ENTITIES
from mentionary.kb.knowledge_base import KnowledgeBase

_ROWS_AT_ONCE = 1 << 20
# An article that uses a sense once foretells less than one more use. A name that nobody has used foretells a little.
_DISCOUNT, _OF_A_TITLE, _OF_ANOTHER_NAME, _OF_A_PAGE = 0.7, 0.1, 0.02, 0.5
# A sense with an entity of its own takes about so many times the bytes of a further name for one.
_NAMES_AN_ENTITY = 3


class SenseUsage(NamedTuple):
    """The senses of a wiki's phrases, in the order of its alias table, with the uses that each can expect."""

    mentions: Array
    sense_offsets: Array
    entities: Array  # all the keys, sorted
    senses: Array  # by sense: a place among those
    uses: Array  # by sense
    entity_uses: Array  # by entity, from all its senses

    def kept(self, share: float) -> tuple[Array, Array]:
        """Marks about the most used share of the entities, and those of their senses that are worth as much."""
        bar = np.quantile(np.minimum(self.entity_uses, 1e9), 1 - share, method="higher") if share else np.inf
        is_entity_kept = self.entity_uses >= bar
        is_worthwhile = (self.uses * _NAMES_AN_ENTITY >= bar) | np.isinf(self.entity_uses)[self.senses]
        return is_entity_kept, is_entity_kept[self.senses] & (is_worthwhile | (share == 1))


def usage_in(kb: KnowledgeBase) -> SenseUsage:
    """Returns the usage of a release's wiki. An entity that a correction or a catalogue names is used endlessly."""
    wiki = kb.wiki
    entities = (keys := distinct(kb.base[ENTITIES].keys, wiki.changed_keys("entities")))[wiki.has(keys)]
    mentions = (keys := distinct(kb.base[ALIASES].keys, wiki.changed_keys("aliases")))[wiki.knows(keys)]
    parts = [(own.popularity, own.page_ids > 0) for own in map(kb.wiki_entities, chunks_of(entities, _ROWS_AT_ONCE))]
    popularity, has_page = map(np.concatenate, zip(*parts, strict=True))
    sizes, senses, uses = [], [], []
    for aliases in map(kb.wiki_aliases, chunks_of(mentions, _ROWS_AT_ONCE)):
        rows = find_all(entities, aliases.senses)
        sizes.append(lengths_of(aliases.sense_offsets))
        senses.append(rows.astype(np.int32))
        uses.append(_expected_uses(aliases, popularity[rows] + has_page[rows]).astype(np.float32))
    rows, by_sense = np.concatenate(senses), np.concatenate(uses)
    # The key parts ties, or a whole class of entities would come or go at once.
    by_entity = np.bincount(rows, by_sense, len(entities)) + _OF_A_PAGE * has_page + 1e-6 * (entities / 2**63)
    by_entity[find_all(_named_by_users(kb), entities) >= 0] = np.inf
    return SenseUsage(mentions, offsets_of(np.concatenate(sizes)), entities, rows, by_sense, by_entity)


def _expected_uses(aliases: AliasTable, popularity: Array) -> Array:
    phrases, articles = owners(aliases.sense_offsets), sum_runs(aliases.article_counts, aliases.sense_offsets)
    is_title = aliases.name_kinds & (EXACT | BARE_TITLE) > 0
    named = np.where(is_title, _OF_A_TITLE, _OF_ANOTHER_NAME * (aliases.name_kinds > 0)) * np.sqrt(popularity)
    used = np.maximum(aliases.article_counts - _DISCOUNT, 0)
    # A sense that others outweigh is seldom the answer, even where it is right.
    return (used + named) * np.sqrt((aliases.article_counts + 0.5) / (articles[phrases] + 0.5))


def _named_by_users(kb: KnowledgeBase) -> Array:
    named = [NO_ROWS, kb.catalogue.entities.keys] if kb.catalogue else [NO_ROWS]
    named += [kb.rules.table.answers, kb.rules.table.entities, kb.rules.table.replacements] if kb.rules else []
    for mention in kb.overrides.references:
        if override := kb.overrides.get(mention):
            named += [override.aliases.senses, override.taught]
    return distinct(*named)
