"""The prior is how often the wiki uses a mention for each of its senses, whatever the context."""

import numpy as np

from mentionary.arrays import Array
from mentionary.kb.aliases import EXACT, AliasTable
from mentionary.kb.knowledge_base import KnowledgeView
from mentionary.kb.overrides import Override
from mentionary.scoring.kernels import choice_loops
from mentionary.steps.candidate_scores import NIL_ROW, Probabilities
from mentionary.steps.passage import Shortlist
from mentionary.steps.state import LinkingState

# These are added to every count. A sense that nobody links stays possible, and a title or redirect breaks a tie.
UNLINKED, UNLINKED_TITLE = 0.001, 0.01


class CountLinks:
    """Scores each sense by its share of the mention's links, with a user's examples counted as links."""

    def run(self, state: LinkingState) -> None:
        mentions = state.forms.spans.phrases.mentions.tolist()
        shares = {
            mention: _link_shares(state.known, mention, state.overrides.get(mention)) for mention in set(mentions)
        }
        for scores, mention in zip(state.candidate_scores, mentions, strict=True):
            scores.wiki = shares[mention]


class CountArticles:
    """Scores the candidates of the passage in hand by `priors_of`."""

    def run(self, state: LinkingState) -> None:
        state.passage.probabilities = priors_of(state.known.aliases, state.passage.shortlist)


def priors_of(aliases: AliasTable, shortlist: Shortlist) -> Array:
    """Returns, for each row of a shortlist, its share of the articles that link the mention. That is p_wiki."""
    return choice_loops.priors(aliases, shortlist.offsets, shortlist.senses)


def _link_shares(known: KnowledgeView, mention: int, override: Override | None) -> Probabilities:
    aliases, entities = known
    if (alias_row := aliases.row_of(mention)) < 0:
        return {}
    own = aliases.sense_range(alias_row)
    weights = _smoothed(aliases.link_counts[own], aliases.name_kinds[own])
    counts = dict(zip(entities.rows_of(aliases.senses[own]).tolist(), weights.tolist(), strict=True))
    for row in entities.rows_of(override.taught).tolist() if override else ():
        counts[row] = counts.get(row, 0) + 1
    total = sum(counts.values())
    return {row: count / total for row, count in counts.items() if row != NIL_ROW}


def _smoothed(counts: Array, name_kinds: Array) -> Array:
    return counts + np.where(name_kinds & EXACT, UNLINKED_TITLE, UNLINKED)
