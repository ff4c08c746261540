"""The mentions of a raw text: by the learned spotter or else the dictionary, with a user's examples above both."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import KEY_MASK, Array, find_all, pick, text_keys
from mentionary.candidates.look_up_forms import Spans, token_spans
from mentionary.kb.entities import look_like_people
from mentionary.linking.snapshot import Snapshot
from mentionary.scoring.short_forms import capitalised_runs
from mentionary.spotting import learned_spotter, link_probability, word_statistics
from mentionary.spotting.learned_spotter import Found
from mentionary.text import phrases as p
from mentionary.text.analyzer import CAPITALISED, NO_CASE, WORD, Analysis, Tokens
from mentionary.text.tokenizer import SENTENCE

_FLOOR = int(link_probability.to_byte(0.05))
TAUGHT_CHANCE = int(link_probability.to_byte(0.9))
_HAS_CAPITALS = np.isin(np.arange(p.SHAPES), (p.CAPITAL, p.CAPITAL_THEN_LOWER, p.LOWER_THEN_CAPITAL))
_LAST_DAYS, _NO_DAYS = text_keys(["27", "28", "29"]), text_keys(["33", "34", "37"])


class Spotted(NamedTuple):
    spans: Spans
    is_name: Array
    chances: Array  # that an editor would link it
    shares: Array  # that these are its bounds

    def select(self, rows: Array) -> "Spotted":
        return Spotted(self.spans.select(rows), *(column[rows] for column in self[1:]))


def known_phrases(snapshot: Snapshot, tokens: Tokens) -> Spans:
    """The leftmost, longest phrases that are often linked. Enough for evidence about given spans, and cheap."""
    return token_spans(tokens, *link_probability.spot(tokens, snapshot.lexicon, snapshot.override_lexicon, _FLOOR)[:2])


def spot(snapshot: Snapshot, analysis: Analysis, wants_names: bool) -> Spotted:
    tokens, spotter = analysis.tokens, snapshot.basis.spotter if snapshot.build.reads_raw_text else None
    if spotter:
        found = _with_taught(snapshot, tokens, learned_spotter.find(snapshot, spotter, tokens))
    else:
        found = _sure(tokens, *link_probability.spot(tokens, snapshot.lexicon, snapshot.override_lexicon, _FLOOR))
        if snapshot.build.reads_raw_text:
            found = _with_unknown_names(snapshot, tokens, found, wants_names)
    spans = token_spans(tokens, found.starts, found.ends)
    spans.phrases.shapes[:] = found.shapes
    return Spotted(spans, _are_names(snapshot, analysis, found), found.chances, found.shares)


def _sure(tokens: Tokens, starts: Array, ends: Array, are_proper: Array) -> Found:
    return Found(starts, ends, p.describe(tokens, starts, ends).shapes, are_proper, *np.ones((2, len(starts))))


def _with_taught(snapshot: Snapshot, tokens: Tokens, found: Found) -> Found:
    """A taught phrase yields only to a longer one around it: a known one, or any if the wiki has the phrase too."""
    overrides = snapshot.override_lexicon
    if not len(overrides.keys):
        return found
    taught = _sure(tokens, *link_probability.spot(tokens, overrides, overrides, TAUGHT_CHANCE))
    around = np.searchsorted(found.starts, taught.starts, side="right") - 1
    starts, ends = pick(found.starts, around), pick(found.ends, around)
    is_inside = (ends >= taught.ends) & (ends - starts > taught.ends - taught.starts)
    is_known, is_around_known = (
        find_all(snapshot.dictionary["key"], p.describe(tokens, *bounds).mentions) >= 0
        for bounds in (taught[:2], (starts, ends))
    )
    return _overlaid(found, taught.select(~(is_inside & (is_known | is_around_known))))


def _with_unknown_names(snapshot: Snapshot, tokens: Tokens, found: Found, wants_names: bool) -> Found:
    """For a wiki too small to learn from: runs of capitals that hold no longer or taught phrase."""
    is_ordinary = snapshot.basis.habits.of(tokens.vocabulary)[tokens.codes, word_statistics.CAPITAL] < 0.5
    is_opening = tokens.gaps >= SENTENCE
    starts, ends = capitalised_runs(tokens, (tokens.cases == CAPITALISED) & ~(is_opening & is_ordinary))
    is_wanted = look_like_people(tokens, starts, ends, snapshot.words.given_names)
    is_wanted |= wants_names & ((ends - starts > 1) | ~is_opening[starts]) & (ends - starts <= p.MAX_MENTION_WORDS)
    mentions = p.describe(tokens, found.starts, found.ends).mentions
    is_new = snapshot.is_overridden(mentions) & (find_all(snapshot.dictionary["key"], mentions) < 0)
    is_wanted &= ~_overlaps(starts, ends, found.select((found.ends - found.starts > 1) | is_new))
    is_wanted &= ~np.isin(starts << 32 | ends, found.starts << 32 | found.ends)
    return _overlaid(found, _sure(tokens, starts[is_wanted], ends[is_wanted], is_wanted[is_wanted]))


def _overlaid(found: Found, winners: Found) -> Found:
    kept = found.select(~_overlaps(found.starts, found.ends, winners))
    joined = Found(*map(np.concatenate, zip(kept, winners, strict=True)))
    return joined.select(np.argsort(joined.starts))


def _overlaps(starts: Array, ends: Array, others: Found) -> Array:
    return np.searchsorted(others.starts, ends) > np.searchsorted(others.ends, starts, side="right")


def _are_names(snapshot: Snapshot, analysis: Analysis, found: Found) -> Array:
    tokens, is_single = analysis.tokens, found.ends - found.starts == 1
    # A number has no case, and neither has a word of some scripts: there, only numbers can be told from names.
    is_number = tokens.cases == NO_CASE
    is_number[is_number] = [not analysis.spellings[code][0].isalpha() for code in tokens.codes[is_number].tolist()]
    has_capitals = _HAS_CAPITALS[found.shapes]
    is_name = has_capitals | (found.are_proper & ~(is_single & (found.shapes == p.LOWER)))
    numbers = np.diff(np.append(0, np.cumsum(is_number))[[found.starts, found.ends]], axis=0)[0]
    words = found.ends - found.starts - numbers
    maybe_dates = np.flatnonzero(is_name & (words == 1))
    first_words = found.starts[maybe_dates] + is_number[found.starts[maybe_dates]]
    is_name[maybe_dates] = ~_are_months(snapshot, tokens.vocabulary[tokens.codes[first_words], WORD])
    return is_name & (words > 0)


def _are_months(snapshot: Snapshot, words: Array) -> Array:
    """In any language, a month is a word that the wiki links with the last days, but with no number beyond them."""
    days, words = np.append(_LAST_DAYS, _NO_DAYS), words[:, None]
    keys = np.stack([words * p.MULTIPLIER + days, days * p.MULTIPLIER + words]) & KEY_MASK
    is_known = (find_all(snapshot.dictionary["key"], keys.ravel()) >= 0).reshape(keys.shape).max(axis=0)
    return is_known[:, : len(_LAST_DAYS)].min(axis=1) & ~is_known[:, len(_LAST_DAYS) :].max(axis=1)
