"""A mention such as `Washington` has more senses than its shortlist and its model hold. Context can bring one in.

All senses are weighed by their counts and by how well their profiles fit the context. Those past the shortlist that
get a fair share join it, with that share in place of a model's probability. The ranker then decides.
"""

import numpy as np

from mentionary.arrays import Array, compiled, find_all, offsets_of, owners
from mentionary.kb.aliases import AliasTable
from mentionary.kb.entities import EntityTable
from mentionary.kb.profiles import WEIGHT_SCALE
from mentionary.steps.passage import Shortlist
from mentionary.steps.state import LinkingState
from mentionary.text.context_features import FIRST_WORD, ContextFeatures
from mentionary.text.term_tables import new_slots, slot_of

_MAX_ADDED = 4
_MIN_PROBABILITY = 0.02
_FIT_WEIGHT, _PRIOR_WEIGHT = 40.0, 0.8
_TITLE_WORD_WEIGHT = 0.2  # as if it were a telling word of the profile
_UNLINKED_ARTICLES = 0.2


class AddRareSenses:
    """Adds to the shortlist of the passage in hand, once the mentions' models have scored it."""

    def run(self, state: LinkingState) -> None:
        passage, (aliases, entities) = state.passage, state.known
        shortlist, modelled = passage.shortlist, passage.model_probabilities
        # A phrase that lost words may not even mean a common sense of what is left.
        alias_rows = np.where(state.forms.is_cut[passage.spans], -1, passage.alias_rows)
        uses, senses, probabilities = _likely_senses(aliases, entities, alias_rows, shortlist, passage.context_features)
        if not len(uses):
            return
        old_uses, count = owners(shortlist.offsets), len(passage.spans)
        uses, keys = np.append(old_uses, uses), np.append(shortlist.keys, aliases.senses[senses])
        senses = np.append(shortlist.senses, senses)
        order = np.lexsort((senses < 0, uses))  # similar titles stay last
        offsets = offsets_of(np.bincount(uses, minlength=count))
        passage.shortlist = Shortlist(offsets, senses[order], keys[order], entities.rows_of(keys[order]))
        passage.model_probabilities = np.append(modelled, probabilities)[order]


@compiled
def _likely_senses(
    aliases: AliasTable, entities: EntityTable, alias_rows: Array, shortlist: Shortlist, features: ContextFeatures
) -> tuple[Array, Array, Array]:
    """Returns the use, the position in the alias table and the probability of each sense to add."""
    capacity, count = _MAX_ADDED * len(alias_rows), 0
    uses, senses, probabilities = np.empty(capacity, np.int64), np.empty(capacity, np.int64), np.empty(capacity)
    for use, row in enumerate(alias_rows):
        if row < 0:
            continue
        first, end, own = (
            aliases.sense_offsets[row],
            aliases.sense_offsets[row + 1],
            slice(shortlist.offsets[use], shortlist.offsets[use + 1]),
        )
        if (shortlist.senses[own] >= 0).sum() == end - first:
            continue
        logits = _FIT_WEIGHT * profile_fits(entities, find_all(entities.keys, aliases.senses[first:end]), features, use)
        logits += _PRIOR_WEIGHT * np.log(aliases.article_counts[first:end] + _UNLINKED_ARTICLES)
        shares = np.exp(logits - logits.max())
        shares /= shares.sum()
        limit = count + _MAX_ADDED
        while count < limit and shares.max() >= _MIN_PROBABILITY:
            best = shares.argmax()
            if aliases.senses[first + best] not in shortlist.keys[own]:
                uses[count], senses[count], probabilities[count] = use, first + best, shares[best]
                count += 1
            shares[best] = 0
    return uses[:count], senses[:count], probabilities[:count]


@compiled
def profile_fits(entities: EntityTable, rows: Array, features: ContextFeatures, use: int) -> Array:
    """Returns about the cosine between a use's context and each entity's profile and title."""
    first, end = features.offsets[use] + FIRST_WORD, features.offsets[use + 1]
    slots, fits = new_slots(16 * (end - first)), np.zeros(len(rows))
    for word in range(first, end):
        slots[slot_of(slots, features.terms, features.terms[word])] = word
    for number, row in enumerate(rows):
        for place in range(entities.profile_offsets[row], entities.profile_offsets[row + 1]):
            word = slots[slot_of(slots, features.terms, entities.profile_terms[place])]
            if word >= 0:
                fits[number] += features.values[word] * entities.profile_weights[place] / WEIGHT_SCALE
        for place in range(entities.word_offsets[row], entities.word_offsets[row + 1]):
            word = slots[slot_of(slots, features.terms, entities.words[place])]
            if word >= 0:
                fits[number] += features.values[word] * _TITLE_WORD_WEIGHT
    return fits
