"""These steps add the spans that coreference needs beside those asked for: surnames alone, and longer names."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, offsets_of
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.scoring.kernels import short_form_loops
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, CASE, LOWER_CASE, Analysis, Tokens
from mentionary.text.spans import Spans, token_spans
from mentionary.text.word_weights import WordWeights


class AddSurnames:
    """Adds words outside any spotted phrase that start or end a name. They are mentions if that name is a person's."""

    def run(self, state: LinkingState) -> None:
        if not state.spotted:
            return
        tokens = state.analysis.tokens
        if len(starts := short_form_loops.repeated_name_words(tokens, state.spans)):
            state.spans = state.spans.followed_by(token_spans(tokens, starts, starts + 1))
        state.wanted = len(state.spans.starts)


@dataclass(frozen=True)
class AddAntecedents:
    """Adds the names that are not among the spans, but that one of the spans may be short for."""

    words: WordWeights

    def run(self, state: LinkingState) -> None:
        tokens, spans = state.analysis.tokens, state.spans
        shouted = short_form_loops.shouted_words(tokens, spans.starts, spans.ends)
        state.is_spelt_out = are_spelt_out(state.analysis, spans.starts, spans.ends, shouted)
        if not (others := self._other_long_names(state)):
            return
        starts, ends = np.array(others, np.int64).T
        is_spelt_out = are_spelt_out(state.analysis, starts, ends, shouted)
        is_short = (spans.ends > spans.starts) & (spans.phrases.shapes != p.LOWER)
        is_short_word = tokens.spelt_like(spans.ends[is_short] - 1)
        is_wanted = is_short_word[starts] | is_short_word[ends - 1] | is_spelt_out
        state.spans = spans.followed_by(token_spans(tokens, starts[is_wanted], ends[is_wanted]))
        state.is_spelt_out = np.concatenate((state.is_spelt_out, is_spelt_out[is_wanted]))

    def _other_long_names(self, state: LinkingState) -> list[tuple[int, int]]:
        """Returns the token ranges of people's names and of long phrases with a capital, unless they are spans."""
        tokens, spans = state.analysis.tokens, state.spans
        ranges = set(short_form_loops.runs_like_people(tokens, self.words.given_names))
        if not state.spotted:  # spotted names are spans already
            starts, ends, _ = state.other_phrases
            is_long_name = (ends - starts > 1) & (tokens.cases[starts] != LOWER_CASE)
            ranges.update(zip(starts[is_long_name].tolist(), ends[is_long_name].tolist(), strict=True))
        return sorted(ranges.difference(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)))


def as_full_names(kb: KnowledgeBase, tokens: Tokens, spans: Spans) -> Spans:
    """Returns some known spans, with each word of a person's name standing for the whole name."""
    (aliases, entities), terms = kb.wiki, tokens.terms.tolist()
    usual = aliases.usual_senses(aliases.rows_of(spans.phrases.mentions))
    lengths, sources = spans.ends - spans.starts, np.arange(len(usual))
    people = np.flatnonzero(entities.is_person[entities.rows_of(usual)] & (lengths > 1))
    names = {term: span for span in people for term in terms[spans.starts[span] : spans.ends[span]]}
    for span in np.flatnonzero(lengths == 1):
        sources[span] = names.get(terms[spans.starts[span]], span)
    return spans._replace(phrases=spans.select(sources).phrases)


def are_spelt_out(analysis: Analysis, starts: Array, ends: Array, shouted: list[int]) -> Array:
    """Marks each token range that has the initials of one of some tokens, which are all in capitals."""
    is_found = np.zeros(len(starts), bool)
    if acronyms := {acronym_at(analysis, token) for token in shouted}:
        capitals, lengths = offsets_of(analysis.tokens.cases == CAPITALISED), set(map(len, acronyms))
        for name, length in enumerate((capitals[ends] - capitals[starts]).tolist()):
            if length in lengths:
                is_found[name] = initials_of(analysis, starts[name], ends[name]) in acronyms
    return is_found


def acronym_at(analysis: Analysis, token: int) -> str:
    """Returns the letters of a token that is all in capitals, or else nothing."""
    code = analysis.tokens.codes[token]
    return analysis.spellings[code].replace(".", "") if analysis.tokens.vocabulary[code, CASE] == ALL_CAPITALS else ""


def initials_of(analysis: Analysis, start: int, end: int) -> str:
    """Returns the first letters of the capitalised words of a token range."""
    codes, vocabulary = analysis.tokens.codes[start:end].tolist(), analysis.tokens.vocabulary
    return "".join(analysis.spellings[code][0] for code in codes if vocabulary[code, CASE] == CAPITALISED)
