"""These steps add the spans that coreference needs beside those asked for: surnames alone, and longer names."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, offsets_of, spread
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.steps.state import LinkingState
from mentionary.text import phrases as p
from mentionary.text.analyzer import ALL_CAPITALS, CAPITALISED, CASE, LOWER_CASE, Analysis, Tokens
from mentionary.text.spans import Spans, capitalised_runs, look_like_people, token_spans
from mentionary.text.word_weights import WordWeights


class AddSurnames:
    """Adds words outside any spotted phrase that start or end a name. They are mentions if that name is a person's."""

    def run(self, state: LinkingState) -> None:
        if not state.spotted:
            return
        tokens, spotted, shapes = state.analysis.tokens, state.spans, state.spans.phrases.shapes
        is_name = (spotted.ends - spotted.starts > 1) & ((shapes == p.CAPITAL) | (shapes == p.OPENING))
        is_repeat = tokens.spelt_like(np.append(spotted.starts[is_name], spotted.ends[is_name] - 1))
        is_repeat &= tokens.cases == CAPITALISED
        is_repeat[spread(spotted.starts, spotted.ends)] = False
        starts = np.flatnonzero(is_repeat)
        state.spans = spotted.followed_by(token_spans(tokens, starts, starts + 1))
        state.wanted = len(state.spans.starts)


@dataclass(frozen=True)
class AddAntecedents:
    """Adds the names that are not among the spans, but that one of the spans may be short for."""

    words: WordWeights

    def run(self, state: LinkingState) -> None:
        tokens, spans, count = state.analysis.tokens, state.spans, len(state.spans.starts)
        starts, ends = self._other_long_names(state)
        single_words = spans.starts[spans.ends - spans.starts == 1]
        is_spelt_out = are_spelt_out(
            state.analysis, np.append(spans.starts, starts), np.append(spans.ends, ends), single_words
        )
        is_short = (spans.ends > spans.starts) & (spans.phrases.shapes != p.LOWER)
        is_short_word = tokens.spelt_like(spans.ends[is_short] - 1)
        is_wanted = is_short_word[starts] | is_short_word[ends - 1] | is_spelt_out[count:]
        state.spans = spans.followed_by(token_spans(tokens, starts[is_wanted], ends[is_wanted]))
        state.is_spelt_out = np.append(is_spelt_out[:count], is_spelt_out[count:][is_wanted])

    def _other_long_names(self, state: LinkingState) -> tuple[Array, Array]:
        """Returns the token ranges of people's names and of long phrases with a capital, unless they are spans."""
        tokens, spans = state.analysis.tokens, state.spans
        starts, ends = capitalised_runs(tokens, tokens.cases == CAPITALISED)
        ranges = set((starts << 32 | ends)[look_like_people(tokens, starts, ends, self.words.given_names)].tolist())
        if not state.spotted:  # spotted names are spans already
            starts, ends, _ = state.other_phrases
            ranges.update((starts << 32 | ends)[(ends - starts > 1) & (tokens.cases[starts] != LOWER_CASE)].tolist())
        others = np.array(sorted(ranges.difference((spans.starts << 32 | spans.ends).tolist())), np.int64)
        return others >> 32, others & 0xFFFFFFFF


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


def are_spelt_out(analysis: Analysis, starts: Array, ends: Array, words: Array) -> Array:
    """Marks each token range that has the initials of an acronym among the tokens `words`."""
    cases, is_found = analysis.tokens.cases, np.zeros(len(starts), bool)
    if acronyms := {acronym_at(analysis, token) for token in words[cases[words] == ALL_CAPITALS].tolist()}:
        capitals = offsets_of(cases == CAPITALISED)
        lengths = set(map(len, acronyms))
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
