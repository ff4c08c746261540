"""This module cuts a text into passages, and shortlists the candidates of each use in them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import compress, islice, zip_longest
from operator import itemgetter

import numpy as np

from mentionary.arrays import Array, lengths_of, ranks_in_runs, run_offsets
from mentionary.candidates.kernels import candidate_loops
from mentionary.steps.passage import Passage, Shortlist
from mentionary.steps.state import LinkingState, Step, run_together
from mentionary.text.context_features import read_context_features
from mentionary.text.contexts import SIDE_WORDS, Contexts
from mentionary.text.spans import Spans
from mentionary.text.word_weights import WordWeights

# A shortlist takes so many senses, and a mention's model covers as many.
MAX_MODELLED_SENSES = 32
_PASSAGE_WORDS, _PASSAGE_USES = 4096, 2048
_DOCUMENT_CANDIDATES = 400_000
_MARGIN = 3 * SIDE_WORDS


@dataclass(frozen=True)
class ByPassage:
    """Runs some steps on each passage in turn, and records the probabilities that they leave in it."""

    words: WordWeights
    steps: Sequence[Step]

    def run(self, state: LinkingState) -> None:
        for passage in passages(state, self.words):
            state.passage = passage
            _record(state.through(self.steps))

    def run_many(self, states: Sequence[LinkingState]) -> None:
        """Takes the first passages of all documents together, then the second ones, and so on."""
        for turn in zip_longest(*(passages(state, self.words) for state in states)):
            in_hand = list(compress(states, turn))
            for state, passage in zip(in_hand, filter(None, turn), strict=True):
                state.passage = passage
            run_together(in_hand, self.steps)
            for state in in_hand:
                _record(state)


def _record(state: LinkingState) -> None:
    passage, most = state.passage, candidates_a_span(state)
    pairs = zip(passage.shortlist.entities.tolist(), passage.probabilities.tolist(), strict=True)
    for scores, size in zip(passage.candidate_scores, lengths_of(passage.shortlist.offsets).tolist(), strict=True):
        own = islice(pairs, size)
        scores.wiki = dict(own if size <= most else nlargest(most, own, key=itemgetter(1)))


def candidates_a_span(state: LinkingState) -> int:
    """Returns how many candidates each span may keep. Only a text with many thousands of spans loses any."""
    return max(1, _DOCUMENT_CANDIDATES // max(1, len(state.spans.starts)))


def passages(state: LinkingState, words: WordWeights) -> Iterator[Passage]:
    """Yields the passages of a text whose spans have been looked up. They are of even length, and overlap a little."""
    tokens, forms, (aliases, entities) = state.analysis.tokens, state.forms, state.known
    terms, gaps = tokens.terms, tokens.gaps
    for rows, spans, first, end in _cuts(forms.spans, len(terms)):
        contexts = Contexts(terms[first:end], gaps[first:end], spans.starts - first, spans.ends - first)
        features = read_context_features(contexts, spans.phrases.forms, spans.phrases.caseless, words.idf)
        alias_rows = aliases.rows_of(spans.phrases.mentions)
        offsets, senses, keys = candidate_loops.shortlist(aliases, alias_rows, forms.similar.take(rows, axis=0))
        shortlist = Shortlist(offsets, senses, keys, entities.rows_of(keys))
        scores = [state.candidate_scores[span] for span in rows.tolist()]
        yield Passage(rows, first, contexts, spans.phrases, features, alias_rows, shortlist, scores)


def _cuts(all_spans: Spans, words: int) -> Iterator[tuple[Array, Spans, int, int]]:
    """Yields the rows and the spans of each passage, and the bounds of its tokens."""
    if not (uses := len(all_spans.starts)):
        return
    if words <= _PASSAGE_WORDS and uses <= _PASSAGE_USES:
        yield np.arange(uses), all_spans, 0, words
        return
    count = max(1, -(-words // _PASSAGE_WORDS))
    numbers = np.minimum(all_spans.starts * count // max(1, words), count - 1)
    order = np.argsort(numbers, kind="stable")
    pieces = ranks_in_runs(numbers[order]) // _PASSAGE_USES  # given spans can be far denser than words
    for rows in np.split(order, run_offsets(numbers[order], pieces)[1:-1]):
        spans, number = all_spans.select(rows), int(numbers[rows[0]])
        end = max((number + 1) * words // count, int(spans.ends.max())) + _MARGIN
        yield rows, spans, max(0, number * words // count - _MARGIN), end
