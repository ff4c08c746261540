"""The spans that coreference needs beside those asked for: surnames alone, and the longer names of short forms."""

import numpy as np

from mentionary.arrays import Array, spread
from mentionary.candidates.look_up_forms import Spans, token_spans
from mentionary.kb.entities import look_like_people
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring.coreference import are_spelt_out
from mentionary.text import phrases as p
from mentionary.text.analyzer import CAPITALISED, LOWER_CASE, Analysis, Tokens
from mentionary.text.tokenizer import OPEN


def possible_surnames(tokens: Tokens, spotted: Spans) -> Spans:
    """Words outside any spotted phrase that end a spotted name. They are mentions if that name is a person's."""
    shapes = spotted.phrases.shapes
    is_name = (spotted.ends - spotted.starts > 1) & ((shapes == p.CAPITAL) | (shapes == p.OPENING))
    is_repeat = tokens.spelt_like(spotted.ends[is_name] - 1) & (tokens.cases == CAPITALISED)
    is_repeat[spread(spotted.starts, spotted.ends)] = False
    starts = np.flatnonzero(is_repeat)
    return token_spans(tokens, starts, starts + 1)


def longer_names(snapshot: Snapshot, analysis: Analysis, spans: Spans, spotted: Spans) -> Spans:
    """Names that are not among the spans, but that one of the spans may be short for."""
    tokens = analysis.tokens
    is_short = (spans.ends > spans.starts) & (spans.phrases.shapes != p.LOWER)
    is_short_word = tokens.spelt_like(spans.ends[is_short] - 1)
    starts, ends = capitalised_runs(tokens, tokens.cases == CAPITALISED)
    is_person = look_like_people(tokens, starts, ends, snapshot.words.given_names)
    is_long = (spotted.ends - spotted.starts > 1) & (tokens.cases[spotted.starts] != LOWER_CASE)
    starts, ends = (
        np.append(starts[is_person], spotted.starts[is_long]),
        np.append(ends[is_person], spotted.ends[is_long]),
    )
    is_wanted = is_short_word[starts] | is_short_word[ends - 1]
    is_wanted |= are_spelt_out(analysis, starts, ends, spans.starts[spans.ends - spans.starts == 1])
    wanted, given = (starts << 32 | ends)[is_wanted], spans.starts << 32 | spans.ends
    ranges = np.array(sorted(set(wanted.tolist()).difference(given.tolist())), np.int64)
    return token_spans(tokens, ranges >> 32, ranges & 0xFFFFFFFF)


def capitalised_runs(tokens: Tokens, is_capitalised: Array) -> tuple[Array, Array]:
    continues = np.zeros(len(is_capitalised) + 1, bool)
    continues[1:-1] = is_capitalised[1:] & is_capitalised[:-1] & (tokens.gaps[1:] == OPEN)
    return np.flatnonzero(is_capitalised & ~continues[:-1]), np.flatnonzero(is_capitalised & ~continues[1:]) + 1
