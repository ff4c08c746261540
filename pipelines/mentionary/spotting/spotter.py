"""The spotter finds the mentions of a raw text by its model or else the lexicon. Users' examples outrank both."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from mentionary.arrays import Array, pick
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.kb.aliases import ALIASES
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.registry.rows import Spotting
from mentionary.spotting import link_probability, word_statistics
from mentionary.spotting.learned_spotter import SPOTTER_MODEL, Found, find_mentions
from mentionary.spotting.lexicon import (
    LINK_PROBABILITIES,
    REACH,
    Lexicon,
    catalogue_lexicon,
    taught_lexicon,
    wiki_lexicon,
)
from mentionary.spotting.names import are_names, are_scores
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.steps.mentions import Spotted
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.analyzer import CAPITALISED, Analysis, Analyzer, Tokens
from mentionary.text.spans import (
    Spans,
    are_pieces_of_compounds,
    capitalised_runs,
    enclosing_rows,
    given_spans,
    look_like_people,
    overlap_any,
    token_spans,
)
from mentionary.text.tokenizer import SENTENCE

_FLOOR = int(link_probability.to_byte(0.05))
TAUGHT_PROBABILITY = int(link_probability.to_byte(0.9))

SPOTTER_ARTEFACTS: tuple[Artefact[Any], ...] = REACH, LINK_PROBABILITIES, WORD_STATISTICS, SPOTTER_MODEL


class MentionFinder(Protocol):
    """What the steps ask of a spotter."""

    @property
    def taught(self) -> Lexicon:
        """These are the phrases of the user's examples."""

    def spot(self, analysis: Analysis, wants_names: bool) -> Spotted:
        """Returns mentions that do not overlap, in order."""

    def known_phrases(self, analysis: Analysis) -> Spans:
        """Returns the phrases that can give evidence."""


class Spotter:
    """Finds the mentions of raw text in one release. `phrase_counts` and `spotter_training` build its artefacts."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def spot(self, analysis: Analysis, wants_names: bool) -> Spotted:
        """Returns mentions that do not overlap, in order. `wants_names` lets a wiki with no model find unknown ones."""
        tokens = analysis.tokens
        if model := self._kb.base[SPOTTER_MODEL]:
            found = find_mentions(self._kb.base, model, tokens)
            if np.count_nonzero(is_score := are_scores(analysis, found)):
                found = found.select(~is_score)
            found = self._with_users(tokens, self._listed, found)
            found = self._with_users(tokens, self.taught, found)
        else:
            found = self._with_unknown_names(tokens, _sure(tokens, *self._often_linked(tokens)), wants_names)
            is_taught = self._are_taught(tokens, found)
            found = self._with_users(tokens, self._listed, found.select(is_taught | ~are_scores(analysis, found)))
        if self._kb.build.normaliser.has_compounds:
            is_taught = self._are_taught(tokens, found)
            found = found.select(is_taught | ~are_pieces_of_compounds(analysis, found.starts, found.ends))
        spans = token_spans(tokens, found.starts, found.ends)
        is_name = are_names(self._kb.base, analysis, found)
        if catalogue := self._kb.catalogue:  # what a user has listed is wanted, in lower case too
            is_name |= catalogue.knows(spans.phrases.mentions) & (found.link_probabilities == 1)
        return Spotted(spans, is_name, found.link_probabilities, found.bound_probabilities)

    def known_phrases(self, analysis: Analysis) -> Spans:
        """Returns the leftmost, longest phrases that are often linked. That is cheap, and enough for evidence."""
        return token_spans(analysis.tokens, *self._often_linked(analysis.tokens)[:2])

    @cached_property
    def taught(self) -> Lexicon:
        """These are the phrases of the user's examples."""
        return taught_lexicon(self._kb.overrides)

    @cached_property
    def _listed(self) -> Lexicon | None:
        return catalogue_lexicon(self._kb.catalogue) if self._kb.catalogue else None

    def _are_taught(self, tokens: Tokens, found: Found) -> Array:
        return self._kb.overrides.knows(p.describe(tokens, found.starts, found.ends).mentions)

    def _often_linked(self, tokens: Tokens) -> tuple[Array, Array, Array]:
        return link_probability.spot(tokens, wiki_lexicon(self._kb.base), self.taught, _FLOOR)

    def _with_users(self, tokens: Tokens, lexicon: Lexicon | None, found: Found) -> Found:
        """A user's phrase yields only to a longer one around it: a known one, or any if the wiki has the phrase too."""
        if not (lexicon and len(lexicon.keys)):
            return found
        taught = _sure(tokens, *link_probability.spot(tokens, lexicon, lexicon, TAUGHT_PROBABILITY))
        around = enclosing_rows(*taught[:2], *found[:2])
        starts, ends = pick(found.starts, around), pick(found.ends, around)
        is_known, is_around_known = (
            self._kb.wiki.aliases.rows_of(p.describe(tokens, *bounds).mentions) >= 0
            for bounds in (taught[:2], (starts, ends))
        )
        return _overlaid(found, taught.select(~((around >= 0) & (is_known | is_around_known))))

    def _with_unknown_names(self, tokens: Tokens, found: Found, wants_names: bool) -> Found:
        """A wiki too small to learn from goes by runs of capitals that hold no longer or taught phrase."""
        kb = self._kb
        is_ordinary = kb.base[WORD_STATISTICS].of(tokens.vocabulary)[tokens.codes, word_statistics.CAPITAL] < 0.5
        is_opening = tokens.gaps >= SENTENCE
        starts, ends = capitalised_runs(tokens, (tokens.cases == CAPITALISED) & ~(is_opening & is_ordinary))
        is_wanted = look_like_people(tokens, starts, ends, kb.words.given_names)
        is_wanted |= wants_names & ((ends - starts > 1) | ~is_opening[starts]) & (ends - starts <= p.MAX_MENTION_WORDS)
        mentions = p.describe(tokens, found.starts, found.ends).mentions
        is_new = kb.overrides.knows(mentions) & (kb.wiki.aliases.rows_of(mentions) < 0)
        is_wanted &= ~overlap_any(starts, ends, *found.select((found.ends - found.starts > 1) | is_new)[:2])
        is_wanted &= ~np.isin(starts << 32 | ends, found.starts << 32 | found.ends)
        return _overlaid(found, _sure(tokens, starts[is_wanted], ends[is_wanted], is_wanted[is_wanted]))


@dataclass(frozen=True)
class FindMentions:
    """Takes the spans that the document gives, or else spots them."""

    analyzer: Analyzer
    spotter: MentionFinder

    def run(self, state: LinkingState) -> None:
        document, wants_names = state.document, state.options.spot == "names"
        if document.spans is None:
            spotted = self.spotter.spot(state.analysis, wants_names or state.options.entities)
            state.spotted = spotted.select(spotted.is_name) if wants_names else spotted
            state.spans, state.other_phrases = state.spotted.spans, spotted.spans
        else:
            state.given = np.column_stack(state.plain.from_given(*np.array(document.spans, np.int64).reshape(-1, 2).T))
            state.spans = given_spans(self.analyzer, state.plain.text, state.analysis, state.given)
        state.asked = state.wanted = len(state.spans.starts)


@dataclass(frozen=True)
class FindOtherPhrases:
    """Where spans were given, finds the text's other likely mentions. Spotting has found them already."""

    spotter: MentionFinder

    def run(self, state: LinkingState) -> None:
        if not state.spotted:
            state.other_phrases = self.spotter.known_phrases(state.analysis)


def wiki_spotting(base: Base, mention: int) -> Spotting | None:
    """Returns how the base spots a mention, if it knows it."""
    aliases = base[ALIASES]
    if (row := aliases.row_of(mention)) < 0:
        return None
    lexicon = wiki_lexicon(base)
    head, length = int(aliases.heads[row]), int(aliases.lengths[row])
    return Spotting(head, length, bool(lexicon.is_proper[row]), lexicon.probabilities[row].tolist())


def also_spotted_as(spotting: Spotting, shapes: set[int]) -> Spotting:
    """Returns a mention's row of the lexicon, changed so that it is spotted in some shapes and in those like them."""
    if shapes and (spotting.length > 1 or p.LOWER in shapes):
        shapes = shapes | (set(range(p.SHAPES)) - {p.PUNCTUATED})
    elif shapes - {p.SHOUTED}:
        shapes = shapes | {p.CAPITAL, p.SHOUTED, p.OPENING}
    raised = [
        max(probability, TAUGHT_PROBABILITY) if shape in shapes else probability
        for shape, probability in enumerate(spotting.probabilities)
    ]
    return spotting._replace(probabilities=raised)


def _sure(tokens: Tokens, starts: Array, ends: Array, are_proper: Array) -> Found:
    return Found(starts, ends, p.describe(tokens, starts, ends).shapes, are_proper, *np.ones((2, len(starts))))


def _overlaid(found: Found, winners: Found) -> Found:
    kept = found.select(~overlap_any(*found[:2], *winners[:2]))
    joined = Found(*map(np.concatenate, zip(kept, winners, strict=True)))
    return joined.select(np.argsort(joined.starts))
