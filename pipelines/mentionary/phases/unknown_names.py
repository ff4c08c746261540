"""Names that have no entity are grouped, so that `Andy Robinson` and `Mr Robinson` are one, with one type."""

from collections.abc import Sequence

import numpy as np

from mentionary.arrays import Array
from mentionary.core.batch import Batch, MentionTable
from mentionary.entity_types.seeds import CONCEPT, PERSON, honorifics_of
from mentionary.entity_types.type_model import (
    NAMED_TYPES,
    TypeModel,
    are_ordinary,
    as_in_any_text,
    type_logits,
    type_model_of,
    use_features,
)
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.records import TYPES
from mentionary.text.codes import LOWER, SECTION

# As logits. An unknown name is often of the type of its best candidate, even if it is not that one.
_CANDIDATE_WEIGHT, _HONORIFIC_WEIGHT = 3.0, 6.0


def group_names(mentions: MentionTable, rows: Array) -> Array:
    """Returns, for each of some mentions that are not linked, the first use of its name in full."""
    while (goes_on := ((longer := mentions.full_names[rows]) >= 0) & ~mentions.is_linked[longer]).any():
        rows = np.where(goes_on, longer, rows)
    return mentions.namesakes[rows]


def are_ruled_out(kb: KnowledgeBase, batch: Batch, rows: Array, groups: Array) -> Array:
    """Marks the mentions that name nothing, by a `never` for their whole phrase or for their name in full."""
    if not kb.rules:
        return np.zeros(len(rows), bool)
    has_never = kb.rules.are_never(batch.tokens.as_written, batch.mentions.spans)
    return has_never[rows] | has_never[groups]


def types_of_unknown(
    kb: KnowledgeBase, batch: Batch, rows: Array, groups: Array, guesses: Sequence[str | None]
) -> list[str | None]:
    """Returns a type for each of some mentions, given those of their best candidates. A group shares its evidence."""
    spans = batch.mentions.spans
    if (model := type_model_of(kb.base)) is None:
        by_case = np.where(spans.phrases.shapes[rows] == LOWER, "concept", "other").tolist()
        return [None] * len(rows) if kb.has_wiki else by_case
    places = (spans.ends[rows] > spans.starts[rows]).nonzero()[0]
    own = rows[places]
    places = places[~are_ordinary(kb.base, batch.tokens.analysis.tokens, spans.starts[own], spans.ends[own])]
    logits = _logits(kb, model, batch, rows[places]).astype(np.float64)
    kinds = np.array([NAMED_TYPES.index(each) if each in NAMED_TYPES else -1 for each in guesses], np.int64)[places]
    logits[kinds >= 0, kinds[kinds >= 0]] += (
        _CANDIDATE_WEIGHT * batch.mentions.best.probabilities[rows[places[kinds >= 0]]] ** 0.5
    )
    leaders, numbers = np.unique(groups, return_inverse=True)
    sums, types = np.zeros((len(leaders), len(NAMED_TYPES))), np.full(len(leaders), CONCEPT)
    np.add.at(sums, numbers[places], logits)
    types[numbers[places]] = sums[numbers[places]].argmax(axis=1)
    return list(map(TYPES.__getitem__, types[numbers].tolist()))


def _logits(kb: KnowledgeBase, model: TypeModel, batch: Batch, rows: Array) -> Array:
    analysis, starts, ends = batch.tokens.analysis, batch.mentions.spans.starts[rows], batch.mentions.spans.ends[rows]
    codes, gaps, _ = tokens = analysis.tokens
    last_words = list(map(analysis.spellings.__getitem__, codes[ends - 1].tolist()))
    logits = type_logits(model, as_in_any_text(use_features(kb.base, tokens, starts, ends, last_words)))
    honorifics = honorifics_of(kb.build.site.language)
    for places in starts, starts - (gaps[starts] != SECTION):
        words = map(str.lower, map(analysis.spellings.__getitem__, codes[places].tolist()))
        logits[[word in honorifics for word in words], PERSON] += _HONORIFIC_WEIGHT
    return logits
