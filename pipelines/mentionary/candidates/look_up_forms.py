"""These steps decide what is looked up for each span, and look it up."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, offsets_of, pick, run_starts, spread, text_key
from mentionary.candidates import title_search
from mentionary.candidates.kernels import candidate_loops
from mentionary.candidates.title_search import TITLE_INDEX
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.word_statistics import CAPITAL, MAX_SUFFIXES, WORD_STATISTICS
from mentionary.steps.candidate_scores import CandidateScores
from mentionary.steps.mentions import LookUpForms
from mentionary.steps.state import LinkingState
from mentionary.text.analyzer import CASELESS, Tokens
from mentionary.text.phrases import MAX_MENTION_WORDS
from mentionary.text.spans import Spans, look_like_people, overwrite_phrases, token_spans

_POSSESSIVE = text_key("s")
_SMALL_WORD = 0.1  # has a capital at most so often
_FAR_MORE = 10


class ReadWhole:
    """Looks each span up as it is written."""

    def run(self, state: LinkingState) -> None:
        state.forms = _whole(state.spans)


@dataclass(frozen=True)
class BackOff:
    """Reads an unknown phrase as its most telling known part: `Acme Corp` as `Acme`. It may also search the titles.

    A person's name is not cut: `Jane Washington` has nothing to do with `Washington`.
    """

    kb: KnowledgeBase
    searches_titles: bool

    def run(self, state: LinkingState) -> None:
        tokens, spans = state.analysis.tokens, state.spans
        rows, lengths = (~self.kb.knows(spans.phrases.mentions)).nonzero()[0], spans.ends - spans.starts
        if len(rows):
            rows = rows[(lengths[rows] > 0) & (lengths[rows] <= MAX_MENTION_WORDS)]
        if not len(rows):
            state.forms = _whole(spans)
            return
        state.forms = forms = _whole(spans.select(np.arange(len(lengths))))
        starts, ends = spans.starts[rows], spans.ends[rows]
        ends -= (tokens.vocabulary[tokens.codes[ends - 1], CASELESS] == _POSSESSIVE) & (ends - starts > 1)
        is_read = self._drop_suffixes(tokens, forms.spans, rows, ends)
        rows, starts, ends = rows[~is_read], starts[~is_read], ends[~is_read]
        is_person = look_like_people(tokens, starts, ends, self.kb.words.given_names)
        # A wiki too small for the spotter's model also knows too few given names to tell people by.
        if state.spotted and not self.kb.base[SPOTTER_MODEL]:
            is_person[:] = True
        if self.searches_titles:
            forms.similar[rows], forms.shares[rows] = self._similar_titles(tokens, starts, ends, is_person)
        self._cut_to_known_parts(tokens, forms, rows, ends, is_person)

    def _drop_suffixes(self, tokens: Tokens, spans: Spans, rows: Array, ends: Array) -> Array:
        """Reads `Boeing Co` as `Boeing`, with no doubt on that account. Marks the rows that were read so."""
        starts, is_read, is_open = spans.starts[rows], np.zeros(len(rows), bool), np.ones(len(rows), bool)
        for cut in range(1, MAX_SUFFIXES + 1):
            is_open &= ~is_read & (ends - cut > starts)
            is_open[is_open] = self.kb.base[WORD_STATISTICS].are_suffixes(tokens, ends[is_open] - cut)
            if not is_open.any():
                break
            shorter = token_spans(tokens, starts, ends - cut)
            found = np.flatnonzero(is_open & self.kb.knows(shorter.phrases.mentions))
            is_read[found], spans.ends[rows[found]] = True, shorter.ends[found]
            overwrite_phrases(spans.phrases, rows[found], shorter.select(found).phrases)
        return is_read

    def _similar_titles(self, tokens: Tokens, starts: Array, ends: Array, is_person: Array) -> tuple[Array, Array]:
        index, entities = self.kb.base[TITLE_INDEX], self.kb.wiki.entities
        rows, shares = title_search.search(index, entities, self.kb.words.idf, tokens.terms, starts, ends, is_person)
        return pick(entities.keys, rows.ravel()).reshape(rows.shape), shares

    def _cut_to_known_parts(
        self, tokens: Tokens, forms: LookUpForms, rows: Array, ends: Array, is_person: Array
    ) -> None:
        """Tries each number of words off either end, and keeps the known part whose words weigh most."""
        starts = forms.spans.starts[rows]
        ways = np.where(is_person, 1, ends - starts)
        owner, cut = np.tile(np.repeat(np.arange(len(rows)), ways), 2), spread(np.zeros_like(ways), ways)
        lefts, rights = np.append(cut, 0 * cut), np.append(0 * cut, cut)
        parts = token_spans(tokens, starts[owner] + lefts, ends[owner] - rights)
        idf = self.kb.words.idf_of(tokens.terms)
        totals = offsets_of(np.rint(100 * idf + 1).astype(np.int64))
        found = np.flatnonzero(self.kb.knows(parts.phrases.mentions))
        found = found[np.lexsort((totals[parts.starts[found]] - totals[parts.ends[found]], owner[found]))]
        found = found[run_starts(owner[found])]
        for part, row in zip(found.tolist(), owner[found].tolist(), strict=True):
            lost = np.append(idf[starts[row] : parts.starts[part]], idf[parts.ends[part] : ends[row]])
            forms.cuts[rows[row]] = lefts[part] > 0, rights[part] > 0, lost.max(initial=0)
        best, places = parts.select(found), rows[owner[found]]
        forms.spans.starts[places], forms.spans.ends[places] = best.starts, best.ends
        overwrite_phrases(forms.spans.phrases, places, best.phrases)


@dataclass(frozen=True)
class DropArticles:
    """Reads `the United States` as `United States`, since the wiki links that far more often. `The Hague` stays."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        tokens, spans = state.analysis.tokens, state.forms.spans
        if not len(rows := candidate_loops.led_by_small_words(tokens, spans.starts, spans.ends, self.kb.words.idf)):
            return
        whole, rest = spans.select(rows), token_spans(tokens, spans.starts[rows] + 1, spans.ends[rows])
        shares = self.kb.base[WORD_STATISTICS].of(tokens.vocabulary[tokens.codes[whole.starts]])[:, CAPITAL]
        is_dropped = (shares < _SMALL_WORD) & (self._articles(rest) > _FAR_MORE * self._articles(whole))
        for layer in self.kb.layers:
            is_dropped &= ~layer.knows(whole.phrases.mentions)
        state.forms = state.forms._replace(spans=(spans := spans.select(np.arange(len(spans.starts)))))
        spans.starts[rows[is_dropped]] += 1
        overwrite_phrases(spans.phrases, rows[is_dropped], rest.select(is_dropped).phrases)

    def _articles(self, spans: Spans) -> Array:
        senses = map(self.kb.wiki.aliases.senses_of, spans.phrases.mentions.tolist())
        return np.array([sum(sense.articles for sense in own) for own in senses])


@dataclass(frozen=True)
class LookUp:
    """Asks the knowledge base for the candidates of all the look-up forms at once."""

    kb: KnowledgeBase

    def run(self, state: LinkingState) -> None:
        mentions, more = state.forms.spans.phrases.mentions, state.forms.similar
        if self.kb.catalogue and state.name_matches:
            more = np.append(more, self.kb.catalogue.entities.keys[state.name_matches.rows])
        if state.symbol_names:
            more = np.append(more, [name.entity for name in state.symbol_names.values()])
        state.known, state.overrides = self.kb.look_up(mentions, more), self.kb.overrides.among(mentions)
        state.candidate_scores = [CandidateScores() for _ in range(len(mentions))]


def _whole(spans: Spans) -> LookUpForms:
    size, width = len(spans.starts), title_search.SIMILAR
    cuts, shares = np.zeros((size, 3), np.float32), np.zeros((size, width, 2), np.float32)
    return LookUpForms(spans, cuts, np.zeros((size, width), np.int64), shares)
