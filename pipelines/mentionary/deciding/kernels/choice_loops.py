"""The calibrator's features, and the scores that follow from its verdicts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p
from cython.cimports.mentionary.core.batch import EVIDENCE
from cython.cimports.mentionary.core.precedence import CATALOGUE, FIRST_OF_USERS, RULE
from cython.cimports.mentionary.deciding.choice_features import (
    ALL_ARTICLES,
    ARTICLES,
    BEST,
    BIAS,
    CANDIDATES,
    HAS_PAGE,
    IS_CUT,
    IS_EXACT,
    IS_KNOWN,
    IS_LOWER_CASE,
    IS_PERSON,
    IS_SHOUTED,
    LENGTH,
    LOGIT,
    MENTIONS,
    POPULARITY,
    RUNNER_UP,
    SAME_SPELLING,
    SENSES,
    TOTAL,
)
from cython.cimports.mentionary.kb.aliases import EXACT
from cython.cimports.mentionary.kernels.ordering import sum_between
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    FloatRows,
    Index,
    Int32s,
    Int64s,
    Marks,
    OutDoubleRows,
    OutDoubles,
    OutFloatRows,
    OutInt64s,
    OutMarks,
    UInt32s,
)
from cython.cimports.mentionary.learning.probabilities import SUREST
from cython.cimports.mentionary.text.codes import LOWER, SHOUTED

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.core.batch import MentionTable
    from mentionary.kb.base_segment import KnowledgeView


def add_probabilities(x: OutFloatRows, mentions: MentionTable) -> None:
    """Adds how likely each mention's best candidate is beside its others, and how the mention is written."""
    best, spans, forms = mentions.best, mentions.spans, mentions.forms
    offsets: Int64s = mentions.offsets
    roles: Bytes = mentions.roles
    probabilities: Doubles = best.probabilities
    runners_up: Doubles = best.runners_up
    totals: Doubles = best.totals
    counts: Doubles = best.candidate_counts
    starts: Int64s = spans.starts
    ends: Int64s = spans.ends
    shapes: Bytes = forms.spans.phrases.shapes
    cuts: FloatRows = forms.cuts
    with cython.nogil:
        for span in range(len(x)):
            clipped = min(max(probabilities[span], 1 - SUREST), SUREST)
            x[span, BIAS], x[span, LOGIT] = 1, log(clipped / (1 - clipped))
            x[span, BEST], x[span, RUNNER_UP], x[span, TOTAL] = probabilities[span], runners_up[span], totals[span]
            x[span, CANDIDATES] = log1p(counts[span])
            x[span, IS_CUT], x[span, LENGTH] = cuts[span, 0] > 0 or cuts[span, 1] > 0, min(ends[span] - starts[span], 5)
            x[span, IS_LOWER_CASE], x[span, IS_SHOUTED] = shapes[span] == LOWER, shapes[span] == SHOUTED
        for document in range(len(offsets) - 1):
            count: Index = 0
            for span in range(offsets[document], offsets[document + 1]):
                count += roles[span] != EVIDENCE
            for span in range(offsets[document], offsets[document + 1]):
                x[span, MENTIONS] = min(log(count), 4.0)


def add_knowledge(x: OutFloatRows, mentions: MentionTable, known: KnowledgeView) -> None:
    """Adds what is known of each mention, and of its best candidate."""
    rows: Int64s = mentions.best.rows
    alias_rows: Int64s = mentions.alias_rows
    caseless: UInt32s = mentions.forms.spans.phrases.caseless
    sense_offsets: Int32s = known.aliases.sense_offsets
    senses: Int64s = known.aliases.senses
    articles: Int32s = known.aliases.article_counts
    name_kinds: Bytes = known.aliases.name_kinds
    keys: Int64s = known.entities.keys
    name_caseless: UInt32s = known.entities.name_caseless
    popularity: Int32s = known.entities.popularity
    page_ids: Int64s = known.entities.page_ids
    is_person: Marks = known.entities.is_person
    with cython.nogil:
        for span in range(len(x)):
            row, alias = rows[span], alias_rows[span]
            x[span, SAME_SPELLING] = (name_caseless[row] if row >= 0 else 0) == caseless[span]
            if row >= 0:
                x[span, POPULARITY], x[span, HAS_PAGE] = log1p(popularity[row]), page_ids[row] > 0
                x[span, IS_PERSON] = is_person[row]
            if alias < 0:
                continue
            first, end = sense_offsets[alias], sense_offsets[alias + 1]
            x[span, IS_KNOWN], x[span, SENSES] = 1, log1p(end - first)
            x[span, ALL_ARTICLES] = log1p(sum_between(articles, first, end))
            for sense in range(first, end):
                if senses[sense] == (keys[row] if row >= 0 else 0):
                    x[span, ARTICLES], x[span, IS_EXACT] = log1p(articles[sense]), name_kinds[sense] & EXACT > 0


def settle_scores(scores: OutDoubles, mentions: MentionTable) -> Array:
    """Turns calibrated probabilities into scores. Returns the mention that each one's score comes from.

    Held-out articles say nothing of a catalogue's or a user's answer, and hardly ever link a short form. So the former
    keep their probabilities, and the latter has the score of its antecedent. Any other is lowered by the doubt about
    its bounds. The uses of one name share their score.
    """
    answers: Int64s = mentions.best.answers
    probabilities: Doubles = mentions.best.probabilities
    deciders: Int64s = mentions.best.deciders
    bounds: Doubles = mentions.bound_probabilities
    antecedents: Int64s = mentions.antecedents
    namesakes: Int64s = mentions.namesakes
    is_name: Marks = mentions.is_name
    origins: OutInt64s = np.empty(len(scores), np.int64)
    is_pooled: OutMarks = np.empty(len(scores), bool)
    surest: OutInt64s = np.empty(len(scores), np.int64)
    sums: OutDoubleRows = np.empty((len(scores), 2))
    with cython.nogil:
        for span in range(len(scores)):
            if deciders[span] == CATALOGUE or deciders[span] >= FIRST_OF_USERS:
                scores[span] = probabilities[span]
            origin: Index = span
            while (
                antecedents[origin] >= 0
                and answers[antecedents[origin]] == answers[span]
                and deciders[origin] < FIRST_OF_USERS
            ):
                origin = antecedents[origin]
            origins[span] = origin
            is_pooled[span] = (
                is_name[span] and answers[span] >= 0 and deciders[span] < FIRST_OF_USERS and origin == span
            )
        _pool(scores, is_pooled, namesakes, answers, surest, sums)
        for span in range(len(scores)):
            origin = origins[span]
            if origin != span:
                scores[span] = scores[origin] * min(1.0, probabilities[span] / max(probabilities[origin], 1e-9))
                is_pooled[span] = is_name[span] and answers[span] >= 0 and deciders[origin] < FIRST_OF_USERS
        for span in range(len(scores)):
            if origins[span] == span and deciders[span] < RULE:
                scores[span] *= bounds[span]
        _pool(scores, is_pooled, namesakes, answers, surest, sums)
    return origins.base


@cython.cfunc
@cython.nogil
def _pool(
    scores: OutDoubles, is_pooled: OutMarks, namesakes: Int64s, answers: Int64s, surest: OutInt64s, sums: OutDoubleRows
) -> cython.void:
    """Gives their mean score to the uses of a name that have the answer of its surest one."""
    surest[:], sums[:, :] = -1, 0
    for span in range(len(scores)):
        first = namesakes[span]
        if is_pooled[span] and (surest[first] < 0 or scores[span] > scores[surest[first]]):
            surest[first] = span
    for span in range(len(scores)):
        if is_pooled[span] and answers[span] == answers[surest[namesakes[span]]]:
            sums[namesakes[span], 0] += scores[span]
            sums[namesakes[span], 1] += 1
    for span in range(len(scores)):
        if is_pooled[span] and answers[span] == answers[surest[namesakes[span]]]:
            scores[span] = sums[namesakes[span], 0] / sums[namesakes[span], 1]
