"""A mention such as `Washington` has more senses than its shortlist and its model hold. Context can bring one in.

All senses are weighed by their counts and by how well their profiles fit the context. Those past the shortlist that
get a fair share join it, with that share in place of a model's probability. The ranker then decides.
"""

import numpy as np

from mentionary.arrays import offsets_of, owners
from mentionary.scoring.kernels import fit_loops
from mentionary.steps.passage import Shortlist
from mentionary.steps.state import LinkingState


class AddRareSenses:
    """Adds to the shortlist of the passage in hand, once the mentions' models have scored it."""

    def run(self, state: LinkingState) -> None:
        passage, (aliases, entities) = state.passage, state.known
        shortlist, modelled = passage.shortlist, passage.model_probabilities
        # A phrase that lost words may not even mean a common sense of what is left.
        cuts, alias_rows = state.forms.cuts[passage.spans], passage.alias_rows
        if not len(wanted := fit_loops.uses_with_more_senses(aliases.sense_offsets, alias_rows, shortlist, cuts)):
            return
        fitter = fit_loops.ProfileFitter(entities, passage.context_features)
        wanted = wanted[alias_rows[wanted].argsort()]
        uses, senses, probabilities = fitter.likely_senses(aliases, alias_rows, wanted, shortlist)
        if not len(uses):
            return
        old_uses, count = owners(shortlist.offsets), len(passage.spans)
        uses, keys = np.append(old_uses, uses), np.append(shortlist.keys, aliases.senses[senses])
        senses = np.append(shortlist.senses, senses)
        order = np.lexsort((senses < 0, uses))  # similar titles stay last
        offsets = offsets_of(np.bincount(uses, minlength=count))
        passage.shortlist = Shortlist(offsets, senses[order], keys[order], entities.rows_of(keys[order]))
        passage.model_probabilities = np.append(modelled, probabilities)[order]
