"""A mention is stored as a key of its stems. This module finds words to show for it."""

from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.aliases import AliasTable
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.sources.wikipedia.site import without_qualifier
from mentionary.text.phrases import mention_key

_MENTIONS_TRIED, _SENSES_TRIED = 200, 4


def most_used_names(kb: KnowledgeBase, mentions: Array, count: int) -> list[str]:
    """Returns the words of the most used of some mentions. One that no name of its senses spells is passed over."""
    aliases = kb.wiki.aliases_for(mentions)
    rows = aliases.rows_of(mentions)
    rows = rows[rows >= 0]
    rows = rows[np.argsort(-aliases.article_counts[aliases.sense_offsets[rows]], kind="stable")[:_MENTIONS_TRIED]]
    return list(islice(filter(None, (_name(kb, aliases, row) for row in rows.tolist())), count))


def _name(kb: KnowledgeBase, aliases: AliasTable, row: int) -> str | None:
    key = aliases.keys.item(row)
    return next(
        (
            name
            for name in _names_of_senses(kb, aliases.senses[aliases.sense_range(row)])
            if mention_key(kb.analyzer.mention_text(name)) == key
        ),
        None,
    )


def _names_of_senses(kb: KnowledgeBase, senses: Array) -> Iterator[str]:
    for entity in senses[:_SENSES_TRIED].tolist():
        yield without_qualifier(title := kb.wiki.title_of(entity))
        yield from kb.wiki.other_names_of(entity)
        words = title.split()
        yield from (" ".join(words[first:end]).strip(",") for first, end in combinations(range(len(words) + 1), 2))
