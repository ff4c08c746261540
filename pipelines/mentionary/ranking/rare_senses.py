"""A mention such as `Washington` has more senses than its shortlist and its model hold. Context can bring one in.

All senses are weighed by their counts and by how well their profiles fit the context. Those past the shortlist that
get a fair share join it, with that share in place of a model's probability. The ranker then decides.
"""

import numpy as np

from mentionary.arrays import offsets_of, owners
from mentionary.core.passages import Passages, Shortlist
from mentionary.ranking.kernels import fit_loops


def add_rare_senses(passages: Passages) -> None:
    """A scorer, which adds to the shortlist once the mentions' models have scored it."""
    (aliases, entities), shortlist, alias_rows = passages.batch.known, passages.shortlist, passages.alias_rows
    # A phrase that lost words may not even mean a common sense of what is left.
    cuts = passages.batch.mentions.forms.cuts[passages.mentions]
    if not len(wanted := fit_loops.uses_with_more_senses(aliases.sense_offsets, alias_rows, shortlist, cuts)):
        return
    fitter = fit_loops.ProfileFitter(entities, passages.context_features)
    uses, senses, probabilities = fitter.likely_senses(
        aliases, alias_rows, wanted[alias_rows[wanted].argsort()], shortlist
    )
    if not len(uses):
        return
    keys, uses = aliases.senses[senses], np.concatenate((owners(shortlist.offsets), uses))
    old, new = (*shortlist[1:], passages.model_probabilities), (senses, keys, entities.rows_of(keys), probabilities)
    columns = list(map(np.concatenate, zip(old, new, strict=True)))
    order = (2 * uses + (columns[0] < 0)).argsort(kind="stable")  # similar titles stay last
    *listed, passages.model_probabilities = (column[order] for column in columns)
    passages.shortlist = Shortlist(offsets_of(np.bincount(uses, minlength=len(alias_rows))), *listed)
