"""The case model says whether the wiki would give a word a capital. It sees the text, but none of its case."""

from typing import NamedTuple

import numpy as np

from mentionary.arrays import Array, compiled, find_all
from mentionary.artefacts.artefact import Artefact, Base
from mentionary.artefacts.basis import WORD_WEIGHTS
from mentionary.kb.aliases import ALIASES, SURNAME, AliasTable
from mentionary.learning.mlp import MLP, linear_mlp, load_mlp
from mentionary.spotting import word_statistics as w
from mentionary.spotting.lexicon import Lexicon, wiki_lexicon
from mentionary.spotting.link_probability import matches
from mentionary.spotting.word_statistics import WORD_STATISTICS
from mentionary.text import phrases as p
from mentionary.text.analyzer import CASE, CASELESS, NO_CASE, WORD, Tokens
from mentionary.text.term_tables import number_terms
from mentionary.text.tokenizer import OPEN

# fmt: off
# These hold for the word and for each adjacent neighbour. A name is a known phrase of several words that mostly has
# capitals, and a concept one that mostly has none. Each counts by its link probability.
(
    IS_THERE, CAPITAL_LOGIT, IS_GIVEN_NAME, IS_SURNAME, HAS_NO_CASE,
    STARTS_NAME, IN_NAME, ENDS_NAME, IN_CONCEPT, NAME_LENGTH, NAME_ARTICLES,
    AS_CAPITAL, AS_LOWER, AS_SHOUTED, ARTICLES,
    # The most that any use of the word in the text has.
    EVER_STARTS_NAME, EVER_ENDS_NAME, EVER_AFTER_GIVEN_NAME, EVER_BEFORE_NAME, USES,
    FIRST_STATISTIC,
) = range(21)
# fmt: on
_WORD_FEATURES = FIRST_STATISTIC + w.SEEN + 1
FEATURES = 3 * _WORD_FEATURES  # the word's own come first, so `IS_THERE` is the bias
_SUREST = 0.004
_SURE_NAME, _WELL_LINKED, _WELL_KNOWN = 3.0, 2.0, 0.2  # a logit, and logarithms of articles and of uses


def usual_case(bias: float = 0) -> MLP:
    """Returns the model that gives each word the case that is usual for it, unless a name or a concept holds it."""
    weights = np.zeros(FEATURES, np.float32)
    weights[[IS_THERE, CAPITAL_LOGIT, STARTS_NAME, ENDS_NAME, IN_CONCEPT]] = bias, 1, 10, 10, -3
    return linear_mlp(weights)


CASE_MODEL = Artefact("train-mentions", lambda build: build.basis / "case.pack", load_mlp)


class CaseEvidence(NamedTuple):
    """This is what the wiki knows of each token, whatever its case."""

    by_word: Array  # (tokens, features of one word)
    word_rows: Array  # of the alias table, or -1
    name_rows: Array  # of the likeliest name that holds the token, or -1

    def features(self, gaps: Array, places: Array) -> Array:
        """Returns an array of (places, FEATURES)."""
        is_open = np.append(gaps == OPEN, False)[:, None]
        before, after = self.by_word[places - 1], self.by_word[(places + 1) % len(gaps)]
        return np.hstack([self.by_word[places], before * is_open[places], after * is_open[places + 1]])

    def have_capitals(self, model: MLP, gaps: Array, places: Array) -> Array:
        """Marks the places that a model gives a capital.

        An ordinary word beside a name gets none unless that is sure, or `paris tomorrow` would be an unknown name.
        """
        x = self.features(gaps, places).reshape(len(places), 3, _WORD_FEATURES)
        logits, own, beside = model.logits(x.reshape(-1, FEATURES)), x[:, 0], x[:, 1:]
        is_by_a_name = (beside[..., CAPITAL_LOGIT] > _SURE_NAME) & (beside[..., ARTICLES] > _WELL_LINKED)
        is_ordinary = (own[:, CAPITAL_LOGIT] < _SURE_NAME) & (own[:, FIRST_STATISTIC + w.SEEN] > _WELL_KNOWN)
        is_ordinary &= own[:, [IN_NAME, EVER_STARTS_NAME, EVER_ENDS_NAME]].max(axis=1, initial=0) == 0
        return logits > _SURE_NAME * (is_ordinary & is_by_a_name.any(axis=1))


def case_evidence(base: Base, tokens: Tokens) -> CaseEvidence:
    """Returns the evidence of a text's tokens."""
    vocabulary = tokens.vocabulary
    statistics, by_row = base[WORD_STATISTICS].of(vocabulary), np.zeros((len(vocabulary), _WORD_FEATURES), np.float32)
    shares = statistics[:, w.CAPITAL].clip(_SUREST, 1 - _SUREST)
    by_row[:, IS_THERE], by_row[:, CAPITAL_LOGIT], by_row[:, FIRST_STATISTIC:] = (
        1,
        np.log(shares / (1 - shares)),
        statistics,
    )
    by_row[:, IS_GIVEN_NAME] = find_all(base[WORD_WEIGHTS].given_names, vocabulary[:, WORD] & 0xFFFFFFFF) >= 0
    by_row[:, HAS_NO_CASE] = vocabulary[:, CASE] == NO_CASE
    by_word = by_row[tokens.codes]
    rows = _add_phrases(by_word, tokens, wiki_lexicon(base), base[ALIASES])
    _add_other_uses(by_word, tokens.gaps, number_terms(vocabulary[:, CASELESS].astype(np.uint32))[0][tokens.codes])
    return CaseEvidence(by_word, *rows)


@compiled
def _add_phrases(x: Array, tokens: Tokens, lexicon: Lexicon, aliases: AliasTable) -> tuple[Array, Array]:
    """Returns each token's own row of the alias table, and that of the likeliest name that holds it."""
    size = len(tokens.codes)
    offsets, rows = matches(tokens, 0, size, lexicon.keys, lexicon.reach)
    word_rows, name_rows = np.full(size, -1), np.full(size, -1)
    for start in range(size):
        for length in range(1, 1 + offsets[start + 1] - offsets[start]):
            row, last = rows[offsets[start] + length - 1], start + length - 1
            if length > 1 and tokens.gaps[last] != OPEN:
                break
            if row < 0:
                continue
            senses = slice(aliases.sense_offsets[row], aliases.sense_offsets[row + 1])
            articles, by_shape = np.log1p(aliases.article_counts[senses].sum()), lexicon.probabilities[row] / 255
            if length == 1:
                word_rows[start], x[start, IS_SURNAME] = row, (aliases.name_kinds[senses] & SURNAME).any()
                x[start, AS_CAPITAL], x[start, AS_LOWER] = by_shape[p.CAPITAL], by_shape[p.LOWER]
                x[start, AS_SHOUTED], x[start, ARTICLES] = by_shape[p.SHOUTED], articles
            elif lexicon.is_proper[row]:
                weight = by_shape[p.CAPITAL]
                x[start, STARTS_NAME] = max(x[start, STARTS_NAME], weight)
                x[last, ENDS_NAME] = max(x[last, ENDS_NAME], weight)
                for token in range(start, last + 1):
                    if weight > x[token, IN_NAME]:
                        name_rows[token], x[token, IN_NAME] = row, weight
                    x[token, NAME_LENGTH] = max(x[token, NAME_LENGTH], min(length, 5))
                    x[token, NAME_ARTICLES] = max(x[token, NAME_ARTICLES], articles)
            else:
                for token in range(start, last + 1):
                    x[token, IN_CONCEPT] = max(x[token, IN_CONCEPT], by_shape[p.LOWER])
    return word_rows, name_rows


@compiled
def _add_other_uses(x: Array, gaps: Array, words: Array) -> None:
    """`jobs` is a name in a text that has `steve jobs`."""
    most = np.zeros((len(x) and words.max() + 1, USES + 1 - EVER_STARTS_NAME), np.float32)
    for token, word in enumerate(words):
        after_given_name = before_name = 0.0
        if token and gaps[token] == OPEN:
            after_given_name = x[token - 1, IS_GIVEN_NAME] * x[token - 1, FIRST_STATISTIC + w.CAPITAL]
        if token + 1 < len(x) and gaps[token + 1] == OPEN:
            before_name = x[token + 1, FIRST_STATISTIC + w.CAPITAL]
        for column, value in enumerate([x[token, STARTS_NAME], x[token, ENDS_NAME], after_given_name, before_name]):
            most[word, column] = max(most[word, column], value)
        most[word, -1] += 1
    most[:, -1] = np.log(np.maximum(most[:, -1], 1))
    x[:, EVER_STARTS_NAME : USES + 1] = most[words]
