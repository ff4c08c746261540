"""Context entities are the text's other mentions. Nobody asked about them, but they tell what the text is about."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import offsets_of, spread, sum_runs
from mentionary.kb.aliases import EXACT
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.steps.mentions import ContextEntities
from mentionary.steps.state import LinkingState

_MIN_SHARE = 0.5


@dataclass(frozen=True)
class FindContextEntities:
    """Takes the first use of each other phrase that overlaps no span, and has one usual sense."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        if state.spotted and state.options.spot == "all":  # every phrase is a span already
            return
        aliases, others, spans = self.kb.wiki.aliases, state.other_phrases, state.spans
        taken = np.zeros(max(others.ends.max(initial=0), spans.ends.max(initial=0)), bool)
        taken[spread(spans.starts, spans.ends)] = True
        totals, mentions = offsets_of(taken), others.phrases.mentions
        is_free = totals[others.ends] == totals[others.starts]
        is_the_wikis = aliases.rows_of(mentions) >= 0
        for layer in self.kb.layers:
            is_the_wikis &= ~layer.knows(mentions)
        rows = np.flatnonzero(is_free & is_the_wikis)
        rows = np.sort(rows[np.unique(mentions[rows], return_index=True)[1]])
        alias_rows = aliases.rows_of(mentions[rows])
        firsts, ends = aliases.sense_offsets[alias_rows], aliases.sense_offsets[alias_rows + 1]
        articles = sum_runs(aliases.article_counts[spread(firsts, ends)], offsets_of(ends - firsts))
        # A title or redirect counts as one more article, so that a name that nobody links gives evidence too.
        is_exact = aliases.name_kinds[firsts] & EXACT > 0
        shares = (aliases.article_counts[firsts] + is_exact) / (articles + is_exact + 0.5)
        keep = shares >= _MIN_SHARE
        state.context_entities = ContextEntities(others.select(rows[keep]), aliases.senses[firsts[keep]], shares[keep])
