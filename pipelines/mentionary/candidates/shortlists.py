"""This module cuts a text into passages, and shortlists the candidates of each use in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import islice
from operator import itemgetter

import numpy as np

from mentionary.arrays import Array, compiled, ranks_in_runs, run_offsets
from mentionary.kb.aliases import EXACT, AliasTable
from mentionary.steps.passage import Passage, Shortlist
from mentionary.steps.state import LinkingState, Step
from mentionary.text.context_features import read_context_features
from mentionary.text.contexts import SIDE_WORDS, Contexts
from mentionary.text.word_weights import WordWeights

# A shortlist takes so many senses, and a mention's model covers as many.
MAX_MODELLED_SENSES = 32
_MAX_UNLINKED_SENSES = 16
_PASSAGE_WORDS, _PASSAGE_USES = 4096, 2048
_DOCUMENT_CANDIDATES = 400_000
_MARGIN = 3 * SIDE_WORDS


@dataclass(frozen=True)
class ByPassage:
    """Runs some steps on each passage in turn, and records the probabilities that they leave in it."""

    words: WordWeights
    steps: Sequence[Step]

    def run(self, state: LinkingState) -> None:
        most = candidates_a_span(state)
        for passage in passages(state, self.words):
            state.passage = passage
            state.through(self.steps)
            pairs = zip(passage.shortlist.entities.tolist(), passage.probabilities.tolist(), strict=True)
            for scores, size in zip(passage.candidate_scores, np.diff(passage.shortlist.offsets).tolist(), strict=True):
                own = islice(pairs, size)
                scores.wiki = dict(own if size <= most else nlargest(most, own, key=itemgetter(1)))


def candidates_a_span(state: LinkingState) -> int:
    """Returns how many candidates each span may keep. Only a text with many thousands of spans loses any."""
    return max(1, _DOCUMENT_CANDIDATES // max(1, len(state.spans.starts)))


def passages(state: LinkingState, words: WordWeights) -> Iterator[Passage]:
    """Yields the passages of a text whose spans have been looked up. They are of even length, and overlap a little."""
    terms, gaps, forms, (aliases, entities) = (
        state.analysis.tokens.terms,
        state.analysis.tokens.gaps,
        state.forms,
        state.known,
    )
    count = max(1, -(-len(terms) // _PASSAGE_WORDS))
    numbers = np.minimum(forms.spans.starts * count // max(1, len(terms)), count - 1)
    order = np.argsort(numbers, kind="stable")
    pieces = ranks_in_runs(numbers[order]) // _PASSAGE_USES  # given spans can be far denser than words
    for rows in np.split(order, run_offsets(numbers[order], pieces)[1:-1]) if len(order) else ():
        spans, number = forms.spans.select(rows), int(numbers[rows[0]])
        first = max(0, number * len(terms) // count - _MARGIN)
        end = max((number + 1) * len(terms) // count, int(spans.ends.max())) + _MARGIN
        contexts = Contexts(terms[first:end], gaps[first:end], spans.starts - first, spans.ends - first)
        features = read_context_features(contexts, spans.phrases.forms, spans.phrases.caseless, words.idf)
        alias_rows = aliases.rows_of(spans.phrases.mentions)
        offsets, senses, keys = _shortlist(aliases, alias_rows, forms.similar[rows])
        shortlist = Shortlist(offsets, senses, keys, entities.rows_of(keys))
        scores = [state.candidate_scores[span] for span in rows.tolist()]
        yield Passage(rows, first, contexts, spans.phrases, features, alias_rows, shortlist, scores)


@compiled
def _shortlist(aliases: AliasTable, alias_rows: Array, similar: Array) -> tuple[Array, Array, Array]:
    """Takes the most used senses, any that has the mention as its title or redirect, and the similar titles."""
    capacity, count = 2 * MAX_MODELLED_SENSES * len(alias_rows) + similar.size, 0
    offsets = np.zeros(len(alias_rows) + 1, np.int64)
    senses, keys = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    for use, row in enumerate(alias_rows):
        if row >= 0:
            unlinked = 0
            for sense in range(aliases.sense_offsets[row], aliases.sense_offsets[row + 1]):
                unlinked += aliases.article_counts[sense] == 0
                if unlinked > _MAX_UNLINKED_SENSES:
                    break
                if count - offsets[use] < MAX_MODELLED_SENSES * (2 if aliases.name_kinds[sense] & EXACT else 1):
                    senses[count], keys[count] = sense, aliases.senses[sense]
                    count += 1
        for key in similar[use]:
            if key and key not in keys[offsets[use] : count]:
                senses[count], keys[count] = -1, key
                count += 1
        offsets[use + 1] = count
    return offsets, senses[:count], keys[:count]
