"""These loops fill in the calibrator's features, which `calibration` lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

import cython
import numpy as np
from cython.cimports.libc.math import log, log1p
from cython.cimports.mentionary.kb.aliases import EXACT
from cython.cimports.mentionary.kernels.ordering import find, sum_between
from cython.cimports.mentionary.kernels.views import (
    Bytes,
    Doubles,
    FloatRows,
    Int32s,
    Int64s,
    Marks,
    OutDoubles,
    OutFloatRows,
    UInt32s,
)
from cython.cimports.mentionary.learning.probabilities import SUREST
from cython.cimports.mentionary.scoring.calibration import (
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
    POPULARITY,
    RUNNER_UP,
    SAME_SPELLING,
    SENSES,
    SPANS,
    TOTAL,
)
from cython.cimports.mentionary.scoring.prior import UNLINKED, UNLINKED_TITLE
from cython.cimports.mentionary.text.phrases import LOWER, SHOUTED

if TYPE_CHECKING:
    from mentionary.arrays import Array
    from mentionary.kb.aliases import AliasTable
    from mentionary.kb.knowledge_base import KnowledgeView
    from mentionary.steps.candidate_scores import BestCandidates
    from mentionary.steps.mentions import LookUpForms
    from mentionary.text.phrases import Phrases
    from mentionary.text.spans import Spans


def add_probabilities(x: OutFloatRows, best: BestCandidates, spans: Spans, forms: LookUpForms) -> None:
    """Adds how likely each span's best candidate is beside its others, and how the span is written."""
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
            x[span, CANDIDATES], x[span, SPANS] = log1p(counts[span]), min(log(len(x)), 4.0)
            x[span, IS_CUT], x[span, LENGTH] = cuts[span, 0] > 0 or cuts[span, 1] > 0, min(ends[span] - starts[span], 5)
            x[span, IS_LOWER_CASE], x[span, IS_SHOUTED] = shapes[span] == LOWER, shapes[span] == SHOUTED


def add_knowledge(x: OutFloatRows, rows: Int64s, phrases: Phrases, known: KnowledgeView) -> None:
    """Adds what is known of each span's mention, and of its best candidate."""
    mentions: Int64s = phrases.mentions
    caseless: UInt32s = phrases.caseless
    aliases: Int64s = known.aliases.keys
    sense_offsets: Int64s = known.aliases.sense_offsets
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
            row, alias = rows[span], find(aliases, mentions[span])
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


def priors(aliases: AliasTable, offsets: Int64s, senses: Int64s) -> Array:
    """Returns each shortlisted sense's smoothed share of its use's articles."""
    articles: Int32s = aliases.article_counts
    name_kinds: Bytes = aliases.name_kinds
    shares: OutDoubles = np.empty(len(senses))
    with cython.nogil:
        for use in range(len(offsets) - 1):
            total = 0.0
            for row in range(offsets[use], offsets[use + 1]):
                sense, shares[row] = senses[row], UNLINKED
                if sense >= 0:
                    shares[row] = articles[sense] + (UNLINKED_TITLE if name_kinds[sense] & EXACT else UNLINKED)
                total += shares[row]
            for row in range(offsets[use], offsets[use + 1]):
                shares[row] /= total
    return shares.base
