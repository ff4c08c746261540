"""Spans as token ranges, and the known phrase that each is read as."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, offsets_of, pick, run_starts, spread, text_key
from mentionary.candidates import title_search
from mentionary.kb.entities import look_like_people, titled
from mentionary.linking.snapshot import Snapshot
from mentionary.text.analyzer import CASELESS, Analysis, Analyzer, Tokens
from mentionary.text.phrases import MAX_MENTION_WORDS, Phrases, analyze_each, describe

_POSSESSIVE = text_key("s")
MAX_SUFFIXES = 2


class Spans(NamedTuple):
    starts: Array
    ends: Array
    phrases: Phrases

    def select(self, rows: Array) -> "Spans":
        return Spans(self.starts[rows], self.ends[rows], Phrases(*(column[rows] for column in self.phrases)))

    def followed_by(self, others: "Spans") -> "Spans":
        phrases = Phrases(*map(np.concatenate, zip(self.phrases, others.phrases, strict=True)))
        return Spans(np.append(self.starts, others.starts), np.append(self.ends, others.ends), phrases)


class Readings(NamedTuple):
    """Each span, or the part of it that is looked up."""

    spans: Spans
    cuts: Array  # for each: whether words were cut on the left, on the right, and their highest idf
    similar: Array  # for each unknown phrase, by rank: the key of an entity with a similar title, or 0
    shares: Array  # for each of those, the shares of the phrase and of the title that are in both


def token_spans(tokens: Tokens, starts: Array, ends: Array) -> Spans:
    return Spans(starts, ends, describe(tokens, starts, ends))


def given_spans(analyzer: Analyzer, text: str, analysis: Analysis, offsets: Sequence[tuple[int, int]]) -> Spans:
    """A span that cuts through a token is the mention that its own characters spell."""
    firsts, lasts = np.array(offsets, np.int64).reshape(-1, 2).T
    spans = token_spans(analysis.tokens, *analysis.covering(firsts, lasts))
    rows = np.flatnonzero(spans.ends > spans.starts)
    is_cut = (analysis.starts[spans.starts[rows]] < firsts[rows]) | (analysis.ends[spans.ends[rows] - 1] > lasts[rows])
    if len(rows := rows[is_cut]):
        pieces = [text[firsts[row] : lasts[row]] for row in rows]
        _replace(spans.phrases, rows, describe(*analyze_each(analyzer, pieces, [0] * len(pieces))[:3]))
    return spans


def read_whole(spans: Spans) -> Readings:
    size, width = len(spans.starts), title_search.SIMILAR
    cuts, shares = np.zeros((size, 3), np.float32), np.zeros((size, width, 2), np.float32)
    return Readings(spans, cuts, np.zeros((size, width), np.int64), shares)


def read_backing_off(
    snapshot: Snapshot, tokens: Tokens, spans: Spans, searches: bool = True, may_be_people: bool = False
) -> Readings:
    """Search the titles for an unknown phrase, and read it as its most telling known part: `Acme Corp` as `Acme`.

    A person's name is not cut: `Jane Washington` has nothing to do with `Washington`.
    """
    lengths = spans.ends - spans.starts
    rows = np.flatnonzero(~snapshot.knows(spans.phrases.mentions) & (lengths > 0) & (lengths <= MAX_MENTION_WORDS))
    if not len(rows):
        return read_whole(spans)
    readings = read_whole(spans.select(np.arange(len(lengths))))
    starts, ends = spans.starts[rows], spans.ends[rows]
    ends -= (tokens.vocabulary[tokens.codes[ends - 1], CASELESS] == _POSSESSIVE) & (ends - starts > 1)
    if snapshot.build.reads_raw_text:
        is_read = _without_suffixes(snapshot, tokens, readings.spans, rows, ends)
        rows, starts, ends = rows[~is_read], starts[~is_read], ends[~is_read]
    is_person = look_like_people(tokens, starts, ends, snapshot.words.given_names) | may_be_people
    if searches and snapshot.build.searches_titles:
        entities = snapshot.entities
        similar, readings.shares[rows] = title_search.search(
            snapshot.title_index, titled(entities), snapshot.words.idf, tokens.terms, starts, ends, is_person
        )
        readings.similar[rows] = pick(entities["key"], similar.ravel()).reshape(similar.shape)
    ways = np.where(is_person, 1, ends - starts)
    owner, cut = np.tile(np.repeat(np.arange(len(rows)), ways), 2), spread(np.zeros_like(ways), ways)
    lefts, rights = np.append(cut, 0 * cut), np.append(0 * cut, cut)
    parts = token_spans(tokens, starts[owner] + lefts, ends[owner] - rights)

    idf = snapshot.words.idf[tokens.terms & (len(snapshot.words.idf) - 1)]
    totals = offsets_of(np.rint(100 * idf + 1).astype(np.int64))
    found = np.flatnonzero(snapshot.knows(parts.phrases.mentions))
    found = found[np.lexsort((totals[parts.starts[found]] - totals[parts.ends[found]], owner[found]))]
    found = found[run_starts(owner[found])]
    for part, row in zip(found.tolist(), owner[found].tolist(), strict=True):
        lost = np.append(idf[starts[row] : parts.starts[part]], idf[parts.ends[part] : ends[row]])
        readings.cuts[rows[row]] = lefts[part] > 0, rights[part] > 0, lost.max(initial=0)
    best, places = parts.select(found), rows[owner[found]]
    readings.spans.starts[places], readings.spans.ends[places] = best.starts, best.ends
    _replace(readings.spans.phrases, places, best.phrases)
    return readings


def _without_suffixes(snapshot: Snapshot, tokens: Tokens, spans: Spans, rows: Array, ends: Array) -> Array:
    """Reads `Boeing Co` as `Boeing`, with no doubt on that account. Gives which of the rows were read so."""
    starts, is_read, is_open = spans.starts[rows], np.zeros(len(rows), bool), np.ones(len(rows), bool)
    for cut in range(1, MAX_SUFFIXES + 1):
        is_open &= ~is_read & (ends - cut > starts)
        is_open[is_open] = snapshot.basis.habits.are_suffixes(tokens, ends[is_open] - cut)
        if not is_open.any():
            break
        shorter = token_spans(tokens, starts, ends - cut)
        found = np.flatnonzero(is_open & snapshot.knows(shorter.phrases.mentions))
        is_read[found], spans.ends[rows[found]] = True, shorter.ends[found]
        _replace(spans.phrases, rows[found], shorter.select(found).phrases)
    return is_read


def _replace(phrases: Phrases, rows: Array, others: Phrases) -> None:
    for column, values in zip(phrases, others, strict=True):
        column[rows] = values
