"""What is looked up for a mention: all of it, or where that is unknown, a part and the titles that are like it."""

from dataclasses import dataclass

import numpy as np

from mentionary.arrays import Array, offsets_of, owners, run_starts, spread, text_key
from mentionary.candidates import title_search
from mentionary.candidates.kernels import candidate_loops
from mentionary.candidates.title_weights import SIMILAR
from mentionary.core.batch import Batch, LookUpForms
from mentionary.kb.knowledge_base import KnowledgeBase
from mentionary.spotting.learned_spotter import SPOTTER_MODEL
from mentionary.spotting.word_columns import CAPITAL
from mentionary.spotting.word_statistics import MAX_SUFFIXES, WORD_STATISTICS
from mentionary.text.analyzer import Tokens
from mentionary.text.codes import CASELESS
from mentionary.text.phrases import MAX_MENTION_WORDS
from mentionary.text.spans import Spans, look_like_people, overwrite_phrases, token_spans

_POSSESSIVE = text_key("s")
_SMALL_WORD = 0.1  # has a capital at most so often
_FAR_MORE = 10


def whole_forms(batch: Batch) -> LookUpForms:
    """Looks each mention up as it is written."""
    size, width = len(batch.mentions.roles), SIMILAR
    cuts, shares = np.zeros((size, 3), np.float32), np.zeros((size, width, 2), np.float32)
    return LookUpForms(batch.mentions.spans, cuts, np.zeros((size, width), np.int64), shares)


@dataclass(frozen=True)
class BackOff:
    """Reads an unknown phrase as its most telling known part: `Acme Corp` as `Acme`. It may also search the titles.

    A person's name is not cut: `Jane Washington` has nothing to do with `Washington`.
    """

    kb: KnowledgeBase
    searches_titles: bool

    def __call__(self, batch: Batch) -> LookUpForms:
        forms, spans = whole_forms(batch), batch.mentions.spans
        if len(rows := (~self.kb.knows(spans.phrases.mentions)).nonzero()[0]):
            lengths = spans.ends[rows] - spans.starts[rows]
            forms = forms._replace(spans=spans.select(np.arange(len(spans.starts))))
            self._read_parts(batch, forms, rows[(lengths > 0) & (lengths <= MAX_MENTION_WORDS)])
        return forms._replace(spans=self._without_articles(batch.tokens.analysis.tokens, forms.spans))

    def _read_parts(self, batch: Batch, forms: LookUpForms, rows: Array) -> None:
        tokens, terms, spans = batch.tokens.analysis.tokens, batch.tokens.terms, forms.spans
        starts, ends = spans.starts[rows], spans.ends[rows]
        ends -= (tokens.vocabulary[tokens.codes[ends - 1], CASELESS] == _POSSESSIVE) & (ends - starts > 1)
        is_read = self._drop_suffixes(tokens, forms.spans, rows, ends)
        rows, starts, ends = rows[~is_read], starts[~is_read], ends[~is_read]
        is_person = look_like_people(tokens, starts, ends, self.kb.words.given_names)
        # A wiki too small for the spotter's model also knows too few given names to tell people by.
        if batch.is_raw and not self.kb.base[SPOTTER_MODEL]:
            is_person[:] = True
        if self.searches_titles:
            forms.similar[rows], forms.shares[rows] = title_search.similar_titles(
                self.kb, terms, starts, ends, is_person
            )
        self._cut_to_known_parts(tokens, terms, forms, rows, ends, is_person)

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

    def _cut_to_known_parts(
        self, tokens: Tokens, terms: Array, forms: LookUpForms, rows: Array, ends: Array, is_person: Array
    ) -> None:
        """Tries each number of words off either end, and keeps the known part whose words weigh most."""
        starts = forms.spans.starts[rows]
        ways = np.where(is_person, 1, ends - starts)
        owner, cut = np.tile(np.repeat(np.arange(len(rows)), ways), 2), spread(np.zeros_like(ways), ways)
        lefts, rights = np.append(cut, 0 * cut), np.append(0 * cut, cut)
        parts = token_spans(tokens, starts[owner] + lefts, ends[owner] - rights)
        if not len(found := np.flatnonzero(self.kb.knows(parts.phrases.mentions))):
            return
        # The words of each phrase that has a known part, once for each part.
        phrases = owner[found]
        bounds, words = offsets_of((ends - starts)[phrases]), spread(starts[phrases], ends[phrases])
        idf, own = self.kb.words.idf_of(terms[words]), found[owners(bounds)]
        is_kept = (parts.starts[own] <= words) & (words < parts.ends[own])
        weights = np.add.reduceat(np.rint(100 * idf + 1) * is_kept, bounds[:-1])
        order = np.lexsort((-weights, phrases))
        order = order[run_starts(phrases[order])]
        best, places, found = parts.select(found[order]), rows[phrases[order]], found[order]
        lost = np.maximum.reduceat(np.where(is_kept, 0, idf).clip(0), bounds[:-1])[order]
        forms.cuts[places] = np.column_stack([lefts[found] > 0, rights[found] > 0, lost])
        forms.spans.starts[places], forms.spans.ends[places] = best.starts, best.ends
        overwrite_phrases(forms.spans.phrases, places, best.phrases)

    def _without_articles(self, tokens: Tokens, spans: Spans) -> Spans:
        """Reads `the United States` as `United States`, since the wiki links that far more often. `The Hague` stays."""
        if not len(rows := candidate_loops.led_by_small_words(tokens, spans.starts, spans.ends, self.kb.words.idf)):
            return spans
        whole, rest = spans.select(rows), token_spans(tokens, spans.starts[rows] + 1, spans.ends[rows])
        shares = self.kb.base[WORD_STATISTICS].of(tokens.vocabulary[tokens.codes[whole.starts]])[:, CAPITAL]
        aliases = self.kb.wiki.aliases_for(np.append(rest.phrases.mentions, whole.phrases.mentions))
        of_rest, of_whole = (aliases.articles_of(aliases.rows_of(each.phrases.mentions)) for each in (rest, whole))
        is_dropped = (
            (shares < _SMALL_WORD) & (of_rest > _FAR_MORE * of_whole) & ~self.kb.users_know(whole.phrases.mentions)
        )
        spans = spans.select(np.arange(len(spans.starts)))
        spans.starts[rows[is_dropped]] += 1
        overwrite_phrases(spans.phrases, rows[is_dropped], rest.select(is_dropped).phrases)
        return spans
