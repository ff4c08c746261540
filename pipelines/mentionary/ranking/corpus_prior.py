"""The corpus prior says which entities a user's texts are about, and raises those among a name's candidates.

An entity counts for a name by the texts that call it something else. So `Apple Computer` speaks for the firm as a sense
of `Apple`, while what the linker makes of `Apple` itself, right or wrong, is not fed back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mentionary.arrays import Array, find_all, owners, pick, run_offsets, scramble
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.core.passages import Passages
from mentionary.storage.packs import read_pack
from mentionary.tables import Table, concatenate, sort_by, take

_MIN_PROBABILITY = 0.02  # of a candidate that is counted
_POWER = 0.5  # of one plus the count


class CorpusPrior(NamedTuple):
    """Expected numbers of texts, by sorted keys. It is empty for a build that had no usable corpus."""

    entities: Array = np.zeros(0, np.int64)
    texts: Array = np.zeros(0, np.float32)  # that name the entity
    senses: Array = np.zeros(0, np.int64)  # each of a mention and an entity
    own_texts: Array = np.zeros(0, np.float32)  # how many fewer texts would name the entity without the mention

    @classmethod
    def of(cls, named: Table) -> Self:
        """Returns the prior of one batch of texts, from their rows of `names_in`."""
        named = sort_by(named, named["text"], named["entity"], named["mention"], -named["probability"])
        named = take(named, run_offsets(named["text"], named["entity"], named["mention"])[:-1])
        named = sort_by(named, named["text"], named["entity"], -named["probability"])
        offsets = run_offsets(named["text"], named["entity"])
        best, seconds = take(named, offsets[:-1]), offsets[:-1] + 1
        runners_up = pick(named["probability"], np.where(seconds < offsets[1:], seconds, -1))
        return cls(
            *_sums(best["entity"], best["probability"]),
            *_sums(_sense_keys(best["mention"], best["entity"]), best["probability"] - runners_up),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Returns the prior of the texts of all parts."""
        whole = cls(**concatenate([each._asdict() for each in (cls(), *parts)]))
        return cls(*_sums(whole.entities, whole.texts), *_sums(whole.senses, whole.own_texts))

    def texts_by_other_names(self, mentions: Array, entities: Array) -> Array:
        """Returns how many texts name each entity by another phrase than its mention."""
        own = pick(self.own_texts, find_all(self.senses, _sense_keys(mentions, entities)))
        return np.maximum(0, pick(self.texts, find_all(self.entities, entities)) - own)


CORPUS_PRIOR = Artefact(
    "weak-labels", lambda build: build.labels / "corpus-prior.pack", lambda path: CorpusPrior(**read_pack(path))
)


def names_in(passages: Passages) -> Table:
    """Returns a row for each likely candidate of some scored passages. Texts are numbered within their batch."""
    rows = np.flatnonzero(passages.probabilities >= _MIN_PROBABILITY)
    uses = owners(passages.shortlist.offsets)[rows]
    return {
        "text": passages.batch.mentions.documents[passages.mentions[uses]],
        "mention": passages.phrases.mentions[uses],
        "entity": passages.shortlist.keys[rows],
        "probability": passages.probabilities[rows],
    }


@dataclass(frozen=True)
class FavourCorpusEntities:
    """A scorer. It moves probability among a name's candidates, and leaves that of none of them as it is."""

    base: Base

    def __call__(self, passages: Passages) -> None:
        prior, before = self.base[CORPUS_PRIOR], passages.probabilities
        if not (len(prior.entities) and len(before)):
            return
        uses = owners(passages.shortlist.offsets)
        texts = prior.texts_by_other_names(passages.phrases.mentions[uses], passages.shortlist.keys)
        # Only names were counted, so the counts would pull an ordinary word away from its concept.
        raised = before * (1 + texts * passages.batch.mentions.is_name[passages.mentions[uses]]) ** _POWER
        scales = np.bincount(uses, before) / np.maximum(np.bincount(uses, raised), np.finfo(float).tiny)
        passages.probabilities = raised * scales[uses]


def _sense_keys(mentions: Array, entities: Array) -> Array:
    return scramble(mentions) ^ entities


def _sums(keys: Array, values: Array) -> tuple[Array, Array]:
    distinct, numbers = np.unique(keys, return_inverse=True)
    return distinct, np.bincount(numbers, values, len(distinct)).astype(np.float32)
