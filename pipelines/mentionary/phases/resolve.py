"""The phase `resolve` lets short forms take after their antecedents, and a name's uses after its surest one."""

import numpy as np

from mentionary.arrays import text_keys
from mentionary.core.batch import INHERITED, Batch
from mentionary.core.phase import Phase, columns
from mentionary.deciding.kernels import coreference_loops
from mentionary.entity_types.seeds import honorifics_of
from mentionary.kb.knowledge_base import KnowledgeBase


class Resolve(Phase):
    """A method in which no mention `inherits` still learns which names belong together."""

    name = "resolve"
    reads = columns(
        batch="known",
        tokens="analysis terms letters definitions",
        mentions="documents spans roles is_name long_forms is_spelt_out",
        candidates="offsets entities sources probabilities answers",
    )
    writes = columns(mentions="namesakes full_names antecedents own_shares inherited inherited_probabilities")

    def __init__(self, kb: KnowledgeBase, inherits: bool) -> None:
        self._kb, self._inherits = kb, inherits
        self._honorifics = np.sort(text_keys(list(honorifics_of(kb.build.site.language))))

    def run(self, batch: Batch) -> int:
        mentions, size = batch.mentions, len(batch.mentions.roles)
        mentions.namesakes, mentions.own_shares = coreference_loops.namesakes(mentions), np.ones(size)
        mentions.full_names, mentions.antecedents = np.full((2, size), -1)
        mentions.inherited, mentions.inherited_probabilities = (
            np.full((size, INHERITED), -1),
            np.zeros((size, INHERITED)),
        )
        if size < 2:
            return 0
        is_known = self._kb.knows(mentions.spans.phrases.mentions)
        coreference = coreference_loops.Coreference(batch, is_known, self._kb.words, self._honorifics, self._inherits)
        coreference.follow_names()
        if batch.tokens.definitions:
            coreference.follow_definitions(batch)
        return int(np.count_nonzero(mentions.antecedents >= 0))
