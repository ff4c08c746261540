"""The prior is how often the wiki uses a mention for each of its senses, whatever the context."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, lengths_of, offsets_of, spread
from mentionary.core.passages import Claims, Passages
from mentionary.core.precedence import CATALOGUE
from mentionary.kb.catalogue.name_index import NameIndex
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.learning.probabilities import sigmoid
from mentionary.ranking.kernels import prior_loops


def count_links(passages: Passages) -> None:
    """A scorer, which gives each sense its share of the mention's links."""
    aliases = passages.batch.known.aliases
    passages.probabilities = prior_loops.link_shares(aliases, passages.alias_rows, *passages.shortlist[:2])


def count_articles(passages: Passages) -> None:
    """A scorer, which gives each candidate its prior."""
    passages.probabilities = priors_of(passages)


def priors_of(passages: Passages) -> Array:
    """Returns, for each row of the shortlist, its share of the articles that link the mention. That is p_wiki."""
    return prior_loops.article_shares(passages.batch.known.aliases, *passages.shortlist[:2])


def logits_of_being_names(passages: Passages) -> Array:
    """Returns, for each use, the logit that it is meant as the catalogue's name that it is spelt like, if any."""
    batch, logits = passages.batch, np.full(len(passages.mentions), np.inf)
    if batch.name_uses:
        is_defined = batch.mentions.is_spelt_out[passages.mentions]
        logits = np.where(is_defined, logits, batch.name_uses.logits_at(*passages.contexts[2:]))
    return logits


@dataclass(frozen=True)
class CountPopularity:
    """A scorer. The entities that have a mention as a name share it by their popularity, unless the wiki has it."""

    kb: KnowledgeBase
    index: NameIndex

    def __call__(self, passages: Passages) -> None:
        mentions, numbers = np.unique(passages.phrases.mentions, return_inverse=True)
        named, keys, shares = self.index.by_popularity(np.where(self.kb.wiki_knows(mentions), -1, mentions))
        offsets = offsets_of(np.bincount(named, minlength=len(mentions)))
        pairs, uses = (
            spread(offsets[numbers], offsets[numbers + 1]),
            np.arange(len(numbers)).repeat(lengths_of(offsets)[numbers]),
        )
        probabilities = shares[pairs] * sigmoid(logits_of_being_names(passages))[uses]
        passages.claims.append(Claims(CATALOGUE, uses, keys[pairs], probabilities))
