from collections import Counter
from math import log, sqrt

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

from mentionary.arrays import scramble
from mentionary.learning.conditional_logit import fit_weights
from mentionary.mention_models import default_model as m
from mentionary.mention_models import linear_model
from mentionary.mention_models.sense_features import COSINE, SHARE
from mentionary.mention_models.training_data import Caps, choose_annotations
from mentionary.tables import take
from mentionary.text.codes import FIRST_WORD
from mentionary.text.context_features import read_context_features
from support.training_data import IDF, random_uses


def cue_lists(uses):
    cues = read_context_features(uses.contexts, uses.forms, uses.caseless, IDF)
    pairs = list(zip(cues.terms.tolist(), cues.values.tolist(), strict=True))
    return cues, [pairs[cues.offsets[use] : cues.offsets[use + 1]] for use in range(len(uses.labels))]


def plain_features(query, uses, lists, without=None):
    """The features of one use for each sense, summed afresh from all articles but one."""
    sums, masses = [Counter() for _ in uses.senses], [0.0] * len(uses.senses)
    words = [Counter() for _ in uses.senses]
    for cues, article, label in zip(lists, uses.articles, uses.labels, strict=True):
        if article != without:
            share = 1 / np.sum(uses.articles == article)
            masses[label] += share
            sums[label].update({term: share for term, _ in cues[:FIRST_WORD]})
            words[label].update({term: share * value for term, value in cues[FIRST_WORD:]})
    rows = []
    for seen, bag, mass in zip(sums, words, masses, strict=True):
        row = []
        for term, value in query[:2]:
            total = sum(each[term] for each in sums)
            row.append(value * log((seen[term] * sum(masses) / total + 0.5) / (mass + 0.5)) if total else 0)
        row += [value * sqrt(seen[term] / (mass + 1)) for term, value in query[2:FIRST_WORD]]
        cosine = sum(value * bag[term] for term, value in query[FIRST_WORD:]) / sqrt(sum(v * v for v in bag.values()))
        share = sum(value * bag[term] / (sum(each[term] for each in words) + 0.2) for term, value in query[FIRST_WORD:])
        rows.append([*row, cosine, cosine * log(mass), share, log(mass), 1 / mass])
    return np.array(rows)


@pytest.mark.parametrize("seed", range(3))
def test_each_article_is_left_out_of_its_own_features(seed):
    uses = random_uses(seed)
    lists = cue_lists(uses)[1]
    expected = [
        plain_features(query, uses, lists, article) for query, article in zip(lists, uses.articles, strict=True)
    ]
    np.testing.assert_allclose(m.left_out_choices(uses, IDF).features, np.concatenate(expected), atol=1e-5)


def test_the_stored_model_is_the_weighted_features():
    uses, unseen = random_uses(0), random_uses(1)
    model, (cues, queries) = m.train(uses, IDF, m.BUILT_IN_WEIGHTS, adapt=False).model, cue_lists(unseen)
    expected = [plain_features(query, uses, cue_lists(uses)[1]) @ m.BUILT_IN_WEIGHTS for query in queries]
    scores = linear_model.score(model, cues, np.arange(len(queries)))
    # Only the differences between senses are stored, and not the smallest of those.
    assert np.ptp(scores - expected, axis=1).max() < 0.1


def test_newton_finds_the_optimum():
    choices = m.left_out_choices(random_uses(0), IDF)

    def loss(weights):
        logits = choices.features @ weights
        losses = logsumexp(logits.reshape(-1, 3), axis=1) - logits[choices.chosen]
        return losses @ choices.weights + m.STIFFNESS @ (weights - m.BUILT_IN_WEIGHTS) ** 2 / 2

    assert loss(fit_weights(choices, m.BUILT_IN_WEIGHTS, m.STIFFNESS)) < minimize(loss, m.BUILT_IN_WEIGHTS).fun + 1e-3


def test_own_weights_mend_shared_ones_that_do_not_suit_the_mention():
    uses, unseen, shared = random_uses(0, articles=300), random_uses(1, articles=300), m.BUILT_IN_WEIGHTS.copy()
    shared[COSINE : SHARE + 1] = 0
    cues, every = cue_lists(unseen)[0], np.arange(len(unseen.labels))
    fixed, own = (linear_model.score(m.train(uses, IDF, shared, adapt).model, cues, every) for adapt in (False, True))
    assert np.mean(fixed.argmax(axis=1) == unseen.labels) + 0.2 < np.mean(own.argmax(axis=1) == unseen.labels)


def test_capped_examples_are_those_of_lowest_hash_in_any_order():
    articles = scramble(np.arange(50))
    rows = {"mention": np.full(50, 7), "entity": np.arange(50) % 2, "article": articles}
    rows |= {"flag": np.zeros(50, int), "start": np.zeros(50, int)}
    expected = {
        a for sense in (0, 1) for a in sorted(articles[sense::2], key=lambda a: scramble(np.array([a ^ 7]))[0])[:5]
    }
    for seed in range(3):
        chosen = choose_annotations(take(rows, np.random.default_rng(seed).permutation(50)), Caps(5, 1, 5), 2)
        assert set(chosen["article"]) == expected
        assert set(chosen["articles"]) == {25}
