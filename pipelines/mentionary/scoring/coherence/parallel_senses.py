"""Where one country is a rugby team, the others likely are too. Such senses have titles that end alike."""

import numpy as np

from mentionary.arrays import KEY_MASK, Array, compiled, owners, run_offsets
from mentionary.kb.entities import EntityTable
from mentionary.steps.passage import Shortlist
from mentionary.steps.state import LinkingState
from mentionary.text.contexts import Contexts
from mentionary.text.phrases import MULTIPLIER

# In texts at large, an ending has about this share of the uses that could have it. That counts as so many uses.
_USUAL_SHARE, _USUAL_USES = 0.03, 8
_ROUNDS, _SUREST = 20, 0.999
_FEWEST_WORDS = 2  # of an ending


class AgreeOnEndings:
    """Raises the senses whose ending is common in the passage. That share is found by expectation maximisation."""

    def run(self, state: LinkingState) -> None:
        passage = state.passage
        endings = _endings(passage.shortlist, state.known.entities, passage.contexts)
        rows = np.flatnonzero(endings)
        rows = rows[np.argsort(endings[rows], kind="stable")]
        uses = owners(passage.shortlist.offsets)[rows]
        by_ending = rows, uses, run_offsets(endings[rows])
        _reweigh(passage.probabilities, passage.shortlist.offsets, passage.phrases.mentions, *by_ending)


@compiled
def _endings(shortlist: Shortlist, entities: EntityTable, contexts: Contexts) -> Array:
    """Returns the key of the words by which each candidate's name goes on after the mention, or 0."""
    endings = np.zeros(len(shortlist.entities), np.int64)
    for use in range(len(contexts.starts)):
        mention = contexts.terms[contexts.starts[use] : contexts.ends[use]]
        for row in range(shortlist.offsets[use], shortlist.offsets[use + 1]):
            entity = shortlist.entities[row]
            name = entities.words[entities.word_offsets[entity] :][: entities.name_lengths[entity]]
            if (
                len(name) >= len(mention) + _FEWEST_WORDS
                and not entities.is_person[entity]
                and _starts_with(name, mention)
            ):
                for term in name[len(mention) :]:
                    endings[row] = (endings[row] * MULTIPLIER + term) & KEY_MASK
    return endings


@compiled
def _starts_with(name: Array, mention: Array) -> bool:
    return len(mention) > 0 and name[0] == mention[0] and (name[: len(mention)] == mention).all()


@compiled
def _reweigh(probabilities: Array, offsets: Array, mentions: Array, rows: Array, uses: Array, runs: Array) -> None:
    """Each run of `rows` has one ending. A use's probabilities keep their sum."""
    for run in range(len(runs) - 1):
        own_rows, own_uses = rows[runs[run] : runs[run + 1]], uses[runs[run] : runs[run + 1]]
        if len(own_rows) < 2 or (mentions[own_uses] == mentions[own_uses[0]]).all():
            continue
        totals = np.array([probabilities[offsets[use] : offsets[use + 1]].sum() + 1e-9 for use in own_uses])
        shares = np.minimum(probabilities[own_rows] / totals, _SUREST)
        factor = max(1, _odds_factor(shares))
        for place, use in enumerate(own_uses):
            probabilities[own_rows[place]] *= factor
            probabilities[offsets[use] : offsets[use + 1]] /= 1 + (factor - 1) * shares[place]


@compiled
def _odds_factor(shares: Array) -> float:
    factor = 1.0
    for _ in range(_ROUNDS):
        uses = _USUAL_USES * _USUAL_SHARE
        for share in shares:
            uses += factor * share / (1 + (factor - 1) * share)
        factor = uses / (len(shares) + _USUAL_USES - uses) * (1 - _USUAL_SHARE) / _USUAL_SHARE
    return factor
